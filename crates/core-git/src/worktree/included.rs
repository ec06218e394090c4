//! The ignored files that `.worktreeinclude` asks to have in every new worktree.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::glob::pattern::Case;

use super::disk::{Folder, Kind, is_denied};
use super::ignore::{IgnoreFile, IgnoreStack};
use super::rule_files::{Rules, Subject};
use super::{Index, Settings, map_each};
use crate::cache::read_if_file;
use crate::{Error, Repo, RepoPath, Result};

const INCLUDE_FILE: &str = ".worktreeinclude";

/// Something to be copied into a new worktree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Included {
    /// A file or symlink.
    File(RepoPath),
    /// A folder, with those of its contents that are to be copied.
    Folder(RepoPath, Vec<Included>),
}

/// What holds for a path. Once true of a folder, each is true of everything in it.
#[derive(Clone, Copy, Default)]
struct Verdict {
    ignored: bool,
    matched: bool,
}

struct Search<'a> {
    repo: &'a Repo,
    root: &'a Path,
    rules: IgnoreFile,
    case: Case,
    index: Arc<Index>,
    destination_index: Arc<Index>,
    left_out: Vec<PathBuf>,
}

impl Repo {
    /// What git ignores here and `.worktreeinclude` matches, apart from what `destination` tracks.
    /// The folders in `left_out`, other worktrees, submodules and `.git` are not entered.
    pub fn included_files(
        &self,
        destination: &Path,
        left_out: &[PathBuf],
    ) -> Result<Vec<Included>> {
        let Some(root) = &self.location.root else {
            return Ok(Vec::new());
        };
        let Some(rules) = self.include_rules(&root.join(INCLUDE_FILE))? else {
            return Ok(Vec::new());
        };
        let worktrees = self.worktrees()?.into_iter().map(|other| other.path);
        let search = Search {
            repo: self,
            root,
            rules,
            case: Settings::of(&self.config).case(),
            index: self.index()?,
            destination_index: self.engine.open(destination)?.index()?,
            left_out: (worktrees.chain(left_out.iter().cloned()))
                .chain([self.location.common_dir.clone()])
                .collect(),
        };
        let outer = IgnoreStack {
            files: &self.outer_ignore_files()?,
            prefix_len: 0,
            outer: None,
        };
        let folder = Folder::at(root, b"").map_err(|error| Error::io(root, error))?;
        folder.map_or(Ok(Vec::new()), |folder| {
            search.within(&folder, b"", Verdict::default(), &outer)
        })
    }

    /// Unlike git's own files of rules, this one may be UTF-16, as PowerShell writes it.
    fn include_rules(&self, file: &Path) -> Result<Option<IgnoreFile>> {
        Ok(read_if_file(file)?.map(|content| {
            let (text, ..) = encoding_rs::UTF_8.decode(&content);
            IgnoreFile::parse(self.config.hash.null(), text.replace('\r', "\n").as_bytes())
        }))
    }
}

impl Search<'_> {
    /// `prefix` is the folder's path, with a final slash unless it is the root.
    fn within(
        &self,
        folder: &Folder,
        prefix: &[u8],
        above: Verdict,
        outer: &IgnoreStack<'_>,
    ) -> Result<Vec<Included>> {
        self.repo.check_cancelled()?;
        let names = names_in(folder).map_err(|error| self.unreadable(prefix, error))?;
        let has = |wanted: &[u8]| names.iter().any(|(name, _)| name == wanted);
        let mut own_rules = None;
        if !above.ignored {
            if !prefix.is_empty() && has(b".git") {
                return Ok(Vec::new());
            } else if has(b".gitignore") {
                own_rules = self.repo.rules_in(folder.open(b".gitignore"))?;
            }
        }
        let ignores = IgnoreStack {
            files: own_rules.as_slice(),
            prefix_len: prefix.len(),
            outer: Some(outer),
        };
        let has_folders = names.iter().any(|(_, kind)| *kind == Kind::Folder);
        let found = map_each(names, has_folders, |(name, kind)| {
            let (path, is_folder) = ([prefix, &name].concat(), kind == Kind::Folder);
            if kind == Kind::Special || name.eq_ignore_ascii_case(b".git") {
                return Ok(None);
            }
            let subject = Subject::new(&path, is_folder, self.case);
            let matched = above.matched || self.rules.ignores(&subject) == Some(true);
            if !(matched || is_folder) || self.is_tracked(&path) {
                return Ok(None);
            }
            let ignored = above.ignored || ignores.ignores(&path, is_folder, self.case);
            let path = RepoPath::from_git(path);
            if is_folder {
                return self.enter(folder, &name, path, Verdict { ignored, matched }, &ignores);
            }
            Ok(ignored.then_some(Included::File(path)))
        })?;
        Ok(found.into_iter().flatten().collect())
    }

    fn enter(
        &self,
        parent: &Folder,
        name: &[u8],
        path: RepoPath,
        verdict: Verdict,
        ignores: &IgnoreStack<'_>,
    ) -> Result<Option<Included>> {
        if self.left_out.contains(&path.on_disk(self.root)) {
            return Ok(None);
        }
        let prefix = [path.as_ref(), b"/"].concat();
        let contents = match parent.child(name) {
            Ok(Some(folder)) => self.within(&folder, &prefix, verdict, ignores)?,
            // Such as a container's data. Whoever copies a wanted one will find it unreadable.
            Err(error) if is_denied(&error) => Vec::new(),
            Err(error) => return Err(self.unreadable(&prefix, error)),
            Ok(None) => return Ok(None),
        };
        let is_wanted = !contents.is_empty() || (verdict.ignored && verdict.matched);
        Ok(is_wanted.then_some(Included::Folder(path, contents)))
    }

    fn is_tracked(&self, path: &[u8]) -> bool {
        !self.index.stages(path).is_empty() || !self.destination_index.stages(path).is_empty()
    }

    fn unreadable(&self, path: &[u8], error: std::io::Error) -> Error {
        Error::io(&RepoPath::from_git(path).on_disk(self.root), error)
    }
}

fn names_in(folder: &Folder) -> std::io::Result<Vec<(Vec<u8>, Kind)>> {
    let mut names = Vec::new();
    folder.list(|name, kind| names.push((name.to_vec(), kind)))?;
    Ok(names)
}
