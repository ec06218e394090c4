//! The work that exists only in one worktree.

use std::collections::{BTreeSet, HashSet};

use gix::index::entry::Flags;

use super::Result;
use crate::git_program::{GitProgram, run};
use crate::objects::Mode;
use crate::worktree::{Index, blob_id};
use crate::{Operation, Repo, RepoPath};

/// What would be lost with a worktree, apart from its ignored files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UnsavedWork {
    /// Staged, edited, conflicted and untracked files, those of submodules included. No setting
    /// or index flag hides one.
    pub files: BTreeSet<RepoPath>,
    /// The merge, rebase or the like that is under way.
    pub operation: Option<Operation>,
    /// How many commits only its detached `HEAD` has.
    pub detached_commits: usize,
    /// The submodules with commits or stashes that exist nowhere else.
    pub unpublished_submodules: Vec<String>,
}

impl Repo {
    /// Looks for all that is not safely in the repository. It starts git only for files that need
    /// a filter program.
    pub fn unsaved_work(&self, git: &GitProgram) -> Result<UnsavedWork> {
        let head = self.refs().head()?;
        let detached = head.id.filter(|_| head.branch.is_none());
        let lasting = |name: &[u8]| crate::refs::short_name(name).len() < name.len();
        Ok(UnsavedWork {
            files: self.uncommitted_files(git)?,
            operation: self.operation()?,
            detached_commits: match detached {
                Some(tip) => self.count_beyond(tip, self.commits_of_refs(lasting)?)?,
                None => 0,
            },
            unpublished_submodules: self.unpublished_submodules()?,
        })
    }

    fn uncommitted_files(&self, git: &GitProgram) -> Result<BTreeSet<RepoPath>> {
        let pending = self.pending(self.refs().head()?.id, true)?;
        let changed = pending.staged.into_iter().chain(pending.unstaged);
        let mut files: BTreeSet<_> = changed.map(|delta| delta.path).collect();
        files.extend(pending.conflicted.into_iter().chain(pending.untracked));
        files.extend(self.modified_according_to_git(pending.maybe_modified, git)?);
        files.extend(self.hidden_edits(&pending.index)?);
        // Status can be told to overlook submodules.
        for (path, staged) in super::submodules::gitlinks(&pending.index) {
            let Some(inner) = self.submodule_at(&path)? else {
                let listing = path.on_disk(self.root()?).read_dir();
                files.extend(
                    listing
                        .is_ok_and(|mut all| all.next().is_some())
                        .then_some(path),
                );
                continue;
            };
            let inside = inner.uncommitted_files(git)?;
            files.extend(inside.iter().map(|file| path.join(file)));
            if inner.refs().head()?.id != Some(staged) || inner.operation()?.is_some() {
                files.insert(path);
            }
        }
        Ok(files)
    }

    fn modified_according_to_git(
        &self,
        mut unsure: Vec<RepoPath>,
        git: &GitProgram,
    ) -> Result<Vec<RepoPath>> {
        if !unsure.is_empty() {
            let listed =
                run(git
                    .without_hooks(self.root()?)?
                    .args(["ls-files", "--modified", "-z"]))?;
            let modified: HashSet<_> = listed.stdout.bytes().split(|byte| *byte == 0).collect();
            unsure.retain(|path| listed.stdout.is_truncated() || modified.contains(path.as_ref()));
        }
        Ok(unsure)
    }

    /// The files under assume-unchanged or skip-worktree that differ from the index.
    fn hidden_edits(&self, index: &Index) -> Result<Vec<RepoPath>> {
        let hiding = Flags::ASSUME_VALID | Flags::SKIP_WORKTREE;
        let runs = (index.flag_runs().iter()).filter(|(_, flags)| flags.intersects(hiding));
        let mut entries = (runs.flat_map(|(run, _)| &index.entries()[run.clone()]))
            .filter(|entry| Index::tree_entry(entry).mode != Mode::Commit)
            .peekable();
        let mut edited = Vec::new();
        if entries.peek().is_none() {
            return Ok(edited);
        }
        let reader = self.worktree_reader()?;
        for entry in entries {
            let path = RepoPath::from_git(index.path(entry));
            let differs = match reader.converted(&path)? {
                Some(file) => blob_id(self.config.hash, &file.content)? != entry.id,
                // A sparse checkout leaves files out.
                None => !entry.flags.contains(Flags::SKIP_WORKTREE),
            };
            edited.extend(differs.then_some(path));
        }
        Ok(edited)
    }
}
