//! Ignore rules: git's own, `.ffignore`, and those of a sparse checkout.

use std::sync::Arc;

use gix::ObjectId;
use gix::glob::Pattern;
use gix::glob::pattern::Case;

use super::disk::Folder;
use super::rule_files::{Rules, Subject};
use super::settings::Settings;
use crate::cache::Fact;
use crate::objects::{Delta, Mode};
use crate::path::folders_above;
use crate::{Repo, RepoPath, Result};

/// One file in gitignore syntax.
pub(super) struct IgnoreFile {
    pub id: ObjectId,
    patterns: Vec<Pattern>,
}

impl Rules for IgnoreFile {
    fn parse(id: ObjectId, content: &[u8]) -> Self {
        let lines = gix::ignore::parse(content, false);
        let patterns = lines.map(|(pattern, ..)| pattern).collect();
        Self { id, patterns }
    }
}

impl Fact for IgnoreFile {
    fn weight(&self) -> usize {
        let weigh = |pattern: &Pattern| size_of::<Pattern>() + pattern.text.len();
        self.patterns.iter().map(weigh).sum()
    }
}

impl IgnoreFile {
    /// What the last matching line says, if there is one.
    pub fn ignores(&self, subject: &Subject<'_>) -> Option<bool> {
        let last = self.patterns.iter().rfind(|line| subject.matches(line));
        last.map(|pattern| !pattern.is_negative())
    }
}

/// The rules in force in one folder: its own, and then those further out.
#[derive(Clone, Copy)]
pub(super) struct IgnoreStack<'a> {
    pub files: &'a [Arc<IgnoreFile>],
    /// The length of the path of the folder that `files` apply to.
    pub prefix_len: usize,
    pub outer: Option<&'a IgnoreStack<'a>>,
}

impl IgnoreStack<'_> {
    /// Whether `path` is ignored, given that the folder it is in is not.
    pub fn ignores(&self, path: &[u8], is_folder: bool, case: Case) -> bool {
        let mut levels = std::iter::successors(Some(self), |level| level.outer);
        let verdict = levels.find_map(|level| {
            let subject = Subject::new(&path[level.prefix_len..], is_folder, case);
            level.files.iter().find_map(|file| file.ignores(&subject))
        });
        verdict.unwrap_or(false)
    }
}

/// The paths whose changes are expected, and are kept apart from the others.
pub(crate) struct FfIgnore {
    file: Option<Arc<IgnoreFile>>,
    case: Case,
}

impl FfIgnore {
    /// Whether the path, or a folder above it, is matched. A folder's path may end in a slash.
    pub fn matches(&self, path: impl AsRef<[u8]>) -> bool {
        let (Some(file), path) = (&self.file, path.as_ref()) else {
            return false;
        };
        let ignores =
            |path, is_folder| file.ignores(&Subject::new(path, is_folder, self.case)) == Some(true);
        folders_above(path).any(|folder| ignores(folder, true))
            || (!path.ends_with(b"/") && ignores(path, false))
    }

    /// Like [`matches`](Self::matches) for a changed path. A submodule counts as a folder.
    pub fn matches_delta(&self, delta: &Delta) -> bool {
        match delta.new.or(delta.old) {
            Some(entry) if entry.mode == Mode::Commit => {
                self.matches([delta.path.as_ref(), b"/"].concat())
            }
            _ => self.matches(&delta.path),
        }
    }
}

/// Which files belong in the worktree.
pub(crate) struct SparseCheckout {
    /// `None` if all do.
    file: Option<Arc<IgnoreFile>>,
    case: Case,
}

impl SparseCheckout {
    /// The rule that matches the file itself decides, or else that for the nearest folder.
    pub fn includes(&self, path: &RepoPath) -> bool {
        self.file.as_ref().is_none_or(|file| {
            let verdict = |path: &RepoPath, is_folder| {
                file.ignores(&Subject::new(path.as_ref(), is_folder, self.case))
            };
            let mut folders = path.inner_folders();
            verdict(path, false).or_else(|| folders.find_map(|at| verdict(&at, true))) == Some(true)
        })
    }
}

impl Repo {
    pub(crate) fn sparse_checkout(&self) -> Result<SparseCheckout> {
        let file = match self.config.boolean("core.sparseCheckout") {
            Some(true) => self.info_rules(&self.location.git_dir, "sparse-checkout")?,
            _ => None,
        };
        let case = Settings::of(&self.config).case();
        Ok(SparseCheckout { file, case })
    }

    /// The worktree's `.ffignore`, as it is now. It matches nothing if there is none.
    pub(crate) fn ffignore(&self) -> Result<FfIgnore> {
        let file = match &self.location.root {
            Some(root) => self.rules_in(Folder::open_below(root, b".ffignore"))?,
            None => None,
        };
        let case = Settings::of(&self.config).case();
        Ok(FfIgnore { file, case })
    }

    /// The ignore files that are not in the worktree, strongest first.
    pub(super) fn outer_ignore_files(&self) -> Result<Vec<Arc<IgnoreFile>>> {
        let own = self.info_rules(&self.location.common_dir, "exclude")?;
        let users = self.user_rules_path("core.excludesFile", "ignore");
        let users = users.map(|path| self.rules_at(&path)).transpose()?;
        Ok(own.into_iter().chain(users.flatten()).collect())
    }
}
