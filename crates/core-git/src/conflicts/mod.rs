//! The files that a merge could not combine, and what each side wants in them.

mod base;
mod file;
pub(crate) mod markers;
mod sides;

use std::collections::BTreeMap;

use gix::ObjectId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::file::Describer;
pub use self::file::{ConflictBlock, ConflictKind, ConflictRename, ConflictedFile};
use self::sides::Evidence;
use crate::diff::{Place, Renames};
use crate::objects::Entry;
use crate::text::is_false;
use crate::worktree::Index;
use crate::{Error, Operation, Repo, RepoPath, Result};

/// Which conflicts to show.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConflictsRequest {
    /// Only this file or folder.
    pub path: Option<String>,
}

/// The unresolved conflicts of a worktree.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Conflicts {
    /// What is under way. Null if nothing is, as after a `git stash pop`.
    pub operation: Option<Operation>,
    /// Whose work "ours" is, in words. Null if nothing is being combined.
    pub ours: Option<String>,
    /// Whose work "theirs" is. In a rebase it is the user's own commit.
    pub theirs: Option<String>,
    /// The conflicted files, in git's order.
    pub files: Vec<ConflictedFile>,
    /// Set if some text was not UTF-8.
    #[serde(skip_serializing_if = "is_false")]
    pub lossy: bool,
}

/// The index's three stages of a conflicted path. A side that lacks the file is `None`.
pub(crate) struct Unmerged {
    pub path: RepoPath,
    pub base: Option<Entry>,
    pub ours: Option<Entry>,
    pub theirs: Option<Entry>,
}

impl Unmerged {
    pub fn of(index: &Index, path: RepoPath) -> Self {
        let [base, ours, theirs] = [1, 2, 3].map(|stage| {
            let mut entries = index.stages(&path).iter();
            (entries.find(|entry| entry.stage_raw() == stage)).map(Index::tree_entry)
        });
        Self {
            path,
            base,
            ours,
            theirs,
        }
    }
}

impl Repo {
    /// Lists the conflicted files with the blocks that are still marked in them.
    pub fn conflicts(&self, request: &ConflictsRequest) -> Result<Conflicts> {
        self.read_steadily(|| self.conflicts_now(request))
    }

    fn conflicts_now(&self, request: &ConflictsRequest) -> Result<Conflicts> {
        let scope = self.scope(request.path.as_deref())?;
        let mut describer = Describer::new(self)?;
        let index = self.index()?;
        let paths = index.conflicted(&scope).into_iter();
        let unmerged: Vec<_> = paths.map(|path| Unmerged::of(&index, path)).collect();
        let files = unmerged.iter().map(|file| describer.describe(file));
        let mut files = files.collect::<Result<Vec<_>>>()?;

        let operation = self.operation()?;
        let sides = self.sides(&Evidence {
            operation: operation.as_ref(),
            unmerged: &unmerged,
            their_label: describer.their_label.as_deref(),
        })?;
        if let Some((base, theirs)) = sides.as_ref().and_then(|sides| sides.base_and_theirs)
            && (files.iter()).any(|file| file.kind != ConflictKind::BothModified)
        {
            match self.add_renames(&mut files, base, theirs) {
                // A partial clone may lack the blobs that renames are told by.
                Ok(()) | Err(Error::MissingObject(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let (ours, theirs) = sides.map(|sides| (sides.ours, sides.theirs)).unzip();
        Ok(Conflicts {
            operation,
            ours,
            theirs,
            files,
            lossy: describer.lossy,
        })
    }

    /// The index shows a rename only as files that one side lacks, so each side is compared with
    /// the base to tell which they are.
    fn add_renames(
        &self,
        files: &mut [ConflictedFile],
        base: ObjectId,
        theirs: ObjectId,
    ) -> Result<()> {
        let Some(ours) = self.refs().head()?.id else {
            return Ok(());
        };
        let tree = |commit| self.objects.commit(commit).map(|commit| commit.tree);
        let mut by_path: BTreeMap<_, _> = (files.iter_mut())
            .filter(|file| file.kind != ConflictKind::BothModified)
            .map(|file| (&file.path, &mut file.renames))
            .collect();
        for (side, commit) in [("ours", ours), ("theirs", theirs)] {
            let deltas =
                (self.objects).diff_trees(tree(base)?, tree(commit)?, &RepoPath::default())?;
            for pair in self.pair_renames(deltas, Renames::ALWAYS, Place::Stored)? {
                let Some(renamed) = pair.renamed else {
                    continue;
                };
                let (from, to) = (renamed.from, pair.path);
                let rename = ConflictRename { side, from, to };
                for end in [&rename.from, &rename.to] {
                    if let Some(renames) = by_path.get_mut(end) {
                        renames.push(rename.clone());
                    }
                }
            }
        }
        Ok(())
    }
}
