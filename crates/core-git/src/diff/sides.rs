//! The two sides that a request names.

use gix::ObjectId;
use gix::objs::Kind;

use super::{DiffRequest, Place};
use crate::worktree::Differences;
use crate::{Error, Repo, RepoPath, Result};

/// An old side and a new one. The ids are those of trees.
#[derive(Clone, Copy)]
pub(super) enum Sides {
    Trees(ObjectId, ObjectId),
    TreeToIndex(ObjectId),
    TreeToWorktree(ObjectId),
    IndexToWorktree,
}

impl Sides {
    pub fn resolve(repo: &Repo, request: &DiffRequest) -> Result<Self> {
        let (staged, to) = (request.staged, request.to.as_deref());
        if staged && to.is_some() {
            return Err(Error::invalid("to", "cannot be combined with `staged`"));
        }
        let from = match request.from.as_deref() {
            Some(from) => from,
            None if to.is_some() => return Err(Error::invalid("to", "needs `from`")),
            None if staged => "HEAD",
            None => return Ok(Self::IndexToWorktree),
        };
        match (tree_of(repo, from), to) {
            (Ok(old), Some(to)) => Ok(Self::Trees(old, tree_of(repo, to)?)),
            (Ok(old), None) if staged => Ok(Self::TreeToIndex(old)),
            (Ok(old), None) => Ok(Self::TreeToWorktree(old)),
            (Err(Error::UnknownRevision { .. }), _) => {
                let range = Self::range(repo, from)?;
                if staged || to.is_some() {
                    let problem = "is a range, which leaves no place for `to` or `staged`";
                    return Err(Error::invalid("from", problem));
                }
                Ok(range)
            }
            (Err(other), _) => Err(other),
        }
    }

    /// `a..b` compares `b` with `a`, and `a...b` compares it with where the two parted.
    fn range(repo: &Repo, revision: &str) -> Result<Self> {
        let range = repo.resolve_range(revision)?;
        let tree = |commit: &ObjectId| repo.objects.commit(*commit).map(|commit| commit.tree);
        match (range.exclude.first(), range.include.last()) {
            (Some(old), Some(new)) => Ok(Self::Trees(tree(old)?, tree(new)?)),
            _ => Err(Error::invalid(
                "from",
                "is a range without two related ends",
            )),
        }
    }

    pub fn new_side(self) -> Place {
        match self {
            Self::Trees(..) => Place::Committed,
            Self::TreeToIndex(_) => Place::Stored,
            Self::TreeToWorktree(_) | Self::IndexToWorktree => Place::Worktree,
        }
    }

    pub fn differences(self, repo: &Repo, scope: &RepoPath) -> Result<Differences> {
        match self {
            Self::Trees(old, new) => Ok(Differences {
                deltas: repo.objects.diff_trees(old, new, scope)?,
                ..Differences::default()
            }),
            // A bare repository's missing index would pass for one with every file deleted.
            Self::TreeToIndex(old) => repo
                .root()
                .and_then(|_| repo.diff_tree_to_index(old, scope)),
            Self::TreeToWorktree(old) => repo.diff_tree_to_worktree(old, scope),
            Self::IndexToWorktree => repo.diff_index_to_worktree(scope),
        }
    }
}

/// The tree that `revision` leads to. Before the first commit, that of `HEAD` is empty.
pub(super) fn tree_of(repo: &Repo, revision: &str) -> Result<ObjectId> {
    if revision == "HEAD" && repo.refs().head()?.id.is_none() {
        return Ok(repo.objects.empty_tree());
    }
    repo.resolve_as(revision, Kind::Tree)
}
