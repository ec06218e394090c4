//! The recovery copy of a worktree that goes to the trash.
//!
//! Its files and its git folder are moved whole, so all that is left to save is the objects that
//! they name: git no longer sees those names, and would collect them.

use std::collections::BTreeSet;
use std::path::Path;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::index::SavedIndex;
use super::manifest::Id;
use super::operation::SavedOperation;
use super::refs::{SavedRefs, anchors};
use super::vault::Vault;
use super::{ChangeError, Result};
use crate::Repo;

const PER_WORKTREE: [&str; 2] = ["refs/bisect/", "refs/worktree/"];

/// What a worktree's git folder names. The content is in a vault of its own, which goes with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Keepsake {
    needed: Vec<Id>,
    /// What only a reflog, a cache or a leftover names.
    wanted: Vec<Id>,
}

impl Keepsake {
    /// Saves into `folder` what `repo`, on `branch`, has beyond the history that is there to stay.
    pub fn take(repo: &Repo, branch: Option<(&str, ObjectId)>, folder: &Path) -> Result<Self> {
        let vault = Vault::at(repo, folder.to_owned())?;
        let mut tips: Vec<_> = SavedOperation::take(repo, None)?.tips().collect();
        tips.extend(SavedRefs::take(repo, [])?.tips().map(|id| (id, true)));
        tips.extend(branch.map(|(_, tip)| (tip, true)));
        for prefix in PER_WORKTREE {
            let own = repo.refs().list(prefix, &mut Default::default())?;
            tips.extend(own.iter().map(|it| (it.id, true)));
        }
        let visited = repo.refs().log("HEAD".into())?;
        let visited = visited.iter().flat_map(|entry| [entry.old, entry.new]);
        tips.extend(visited.filter(|id| !id.is_null()).map(|id| (id, false)));
        let commits = tips.iter().map(|(id, _)| *id).collect();
        keep_history(repo, &vault, commits, branch.map(|(name, _)| name))?;

        let staged = SavedIndex::take(repo, &vault)?.objects();
        tips.extend(staged.into_iter().map(|id| (id, true)));
        let trees = trees_noted_in_index(repo)?;
        vault.keep_blobs(repo, trees.iter().copied())?;
        tips.extend(trees.into_iter().map(|id| (id, false)));

        let those = |needed| {
            let ids = tips.iter().filter(|tip| tip.1 == needed).map(|tip| tip.0);
            BTreeSet::from_iter(ids).into_iter().map(Id).collect()
        };
        Ok(Self {
            needed: those(true),
            wanted: those(false),
        })
    }

    /// Puts back into the repository what has been collected since.
    pub fn revive(&self, repo: &Repo, folder: &Path) -> Result<()> {
        let vault = Vault::at(repo, folder.to_owned())?;
        if let Some(missing) = (vault.revive(repo, self.needed.iter().map(|id| id.0))?).first() {
            return Err(ChangeError::refused(
                "history_gone",
                format!(
                    "the worktree builds on history that has been pruned: {missing} is missing"
                ),
                "Fetch that history again, or copy the files out of the trash by hand.",
            ));
        }
        vault.revive(repo, self.wanted.iter().map(|id| id.0))?;
        Ok(())
    }
}

/// Other local branches are as short-lived as this one, and so is its namesake on a remote. Only
/// the default branch, tags and the other remote branches are relied on.
fn keep_history(
    repo: &Repo,
    vault: &Vault,
    mut tips: BTreeSet<ObjectId>,
    branch: Option<&str>,
) -> Result<()> {
    let default = repo.default_branch()?.map(|(_, id)| id);
    if let Some(default) = default {
        tips.retain(|tip| *tip != default && !repo.is_ancestor(*tip, default).unwrap_or(false));
    }
    if tips.is_empty() {
        return Ok(());
    }
    let namesake = branch.map(|name| format!("/{name}"));
    let mut lasting = anchors(repo, |name| {
        name.starts_with(b"refs/heads/") || namesake.iter().any(|end| name.ends_with_str(end))
    })?;
    lasting.extend(default);
    vault.keep_history(repo, &Vec::from_iter(tips), &lasting)?;
    Ok(())
}

/// The trees that the index remembers and `HEAD` lacks, as after a commit that a hook stopped.
fn trees_noted_in_index(repo: &Repo) -> Result<Vec<ObjectId>> {
    let (index, objects) = (repo.index()?, &repo.objects);
    let committed = objects.tree_or_empty(repo.refs().head()?.id)?;
    let mut pending = Vec::from_iter(index.cache_tree().map(|root| (root, Vec::new())));
    let mut trees = Vec::new();
    while let Some((node, path)) = pending.pop() {
        let in_head = match path.strip_suffix(b"/") {
            Some(path) => (objects.entry_at(committed, &crate::RepoPath::from_git(path))?)
                .map(|entry| entry.id),
            None => Some(committed),
        };
        let noted = node.num_entries.map(|_| node.id);
        if noted.is_none() || noted != in_head {
            trees.extend(noted);
            let below = |name: &[u8]| [&path[..], name, b"/"].concat();
            pending.extend(node.children.iter().map(|it| (it, below(&it.name))));
        }
    }
    Ok(trees)
}
