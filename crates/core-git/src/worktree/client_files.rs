//! Keeping the configuration files of MCP clients out of git.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gitward_client_config::{Git, GitFault};
use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;

use super::Settings;
use super::disk::Folder;
use super::ignore::IgnoreStack;
use crate::{Engine, EngineOptions, Error, Repo, RepoPath, Result};

/// Tells `gitward-client-config` what git tracks, and has git ignore the files that hold a secret.
#[derive(Clone)]
pub struct GitFacts(pub Engine);

impl Default for GitFacts {
    fn default() -> Self {
        Self(Engine::new(EngineOptions {
            warm_up: false,
            ..EngineOptions::default()
        }))
    }
}

impl GitFacts {
    /// The root of the worktree that holds `folder`; outside any, `folder` itself.
    pub fn project_around(&self, folder: &Path) -> PathBuf {
        let repo = self.0.open(folder).ok();
        (repo.and_then(|repo| repo.location.root.clone())).unwrap_or_else(|| folder.to_owned())
    }

    /// The worktree that `file` is in, or would be in, and its path there.
    fn locate(&self, file: &Path) -> Result<Option<(Repo, RepoPath)>> {
        let folder = file.ancestors().skip(1).find(|folder| folder.is_dir());
        let repo = match self.0.open(folder.unwrap_or(file)) {
            Err(Error::NotARepository(_)) => return Ok(None),
            opened => opened?,
        };
        let inside = (repo.location.root.as_ref()).and_then(|root| file.strip_prefix(root).ok());
        Ok(inside.map(|inside| (repo, RepoPath::from_disk(inside))))
    }
}

impl Git for GitFacts {
    fn tracks(&self, file: &Path) -> Result<bool, GitFault> {
        let Some((repo, path)) = self.locate(file)? else {
            return Ok(false);
        };
        let index = repo.index()?;
        let folds_case = Settings::of(&repo.config).case() == Case::Fold;
        Ok(!index.stages(&path).is_empty()
            || (folds_case && index.find_ignoring_case(path.as_ref()).is_some()))
    }

    fn exclude(&self, file: &Path) -> Result<(), GitFault> {
        let Some((repo, path)) = self.locate(file)? else {
            return Ok(());
        };
        // Even if a `.gitignore` has it already: that one may be gone on the next branch.
        let list = repo.location.common_dir.join("info/exclude");
        // A draft that a kill leaves behind holds the same secret.
        let drafts = format!("{}*", gitward_host::DRAFT_PREFIX).into_bytes();
        for line in [drafts, only_pattern_for(&path)] {
            add_line(&list, &line).map_err(|error| Error::io(&list, error))?;
        }
        let outer = IgnoreStack {
            files: &repo.outer_ignore_files()?,
            prefix_len: 0,
            outer: None,
        };
        if !is_ignored(&repo, path.as_ref(), 0, &outer)? {
            return Err(
                "a `!` line in .gitignore or .git/info/exclude stops git from ignoring it".into(),
            );
        }
        Ok(())
    }
}

/// A line for an ignore file that matches `path` and nothing else.
fn only_pattern_for(path: &RepoPath) -> Vec<u8> {
    let mut pattern = vec![b'/'];
    for &byte in path.as_bstr().iter() {
        match byte {
            b'\n' | b'\r' => pattern.push(b'?'),
            b'\\' | b'*' | b'?' | b'[' | b' ' => pattern.extend([b'\\', byte]),
            _ => pattern.push(byte),
        }
    }
    pattern
}

fn add_line(file: &Path, line: &[u8]) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let old = match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    if old.lines().any(|present| present == line) {
        return Ok(());
    }
    let gap: &[u8] = if old.is_empty() || old.ends_with(b"\n") {
        b""
    } else {
        b"\n"
    };
    let mut list = OpenOptions::new().append(true).create(true).open(file)?;
    list.write_all(&[gap, line, b"\n"].concat())
}

/// Whether the file `path` is ignored, given that the folder in its first `prefix_len` bytes is not.
fn is_ignored(
    repo: &Repo,
    path: &[u8],
    prefix_len: usize,
    outer: &IgnoreStack<'_>,
) -> Result<bool> {
    let own_path = [&path[..prefix_len], b".gitignore"].concat();
    let own = repo.rules_in(Folder::open_below(repo.root()?, &own_path))?;
    let rules = IgnoreStack {
        files: own.as_slice(),
        prefix_len,
        outer: Some(outer),
    };
    let case = Settings::of(&repo.config).case();
    Ok(
        match path[prefix_len..].find_byte(b'/').map(|at| prefix_len + at) {
            Some(end) => {
                rules.ignores(&path[..end], true, case) || is_ignored(repo, path, end + 1, &rules)?
            }
            None => rules.ignores(path, false, case),
        },
    )
}
