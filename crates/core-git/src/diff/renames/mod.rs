//! Telling which added files are deleted ones under a new name, with the same verdicts as git.

mod matcher;
mod similarity;

use gix::ObjectId;

pub(crate) use similarity::Similarity;

use super::change::{Pair, Rename};
use super::content::{Contents, Place, Version};
use crate::objects::{Delta, Entry};
use crate::repo::Config;
use crate::{Repo, RepoPath, Result};

/// Whether, and how hard, to look for renames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Renames {
    pub enabled: bool,
    /// Past this many pairs of files, only those with the same content or name are tried.
    most_pairs: u64,
}

impl Renames {
    pub const ALWAYS: Self = Self {
        enabled: true,
        most_pairs: u64::MAX,
    };

    /// As `git diff`, `git show` and `git log` are configured.
    pub fn for_diff(config: &Config) -> Self {
        Self::configured(config, &["diff"], 1000)
    }

    /// As `git status` is configured.
    pub fn for_status(config: &Config) -> Self {
        Self::configured(config, &["status", "diff"], 1000)
    }

    /// As `git merge` is configured. In git 2.47 no setting turns its rename detection off.
    pub fn for_merge(config: &Config) -> Self {
        Self {
            enabled: true,
            ..Self::configured(config, &["merge", "diff"], 7000)
        }
    }

    fn configured(config: &Config, sections: &[&str], usual_limit: u64) -> Self {
        let enabled = sections.iter().find_map(|section| {
            let key = format!("{section}.renames");
            // The other values, `copy` and `copies`, find renames too.
            config.boolean(&key).or(config.string(&key).map(|_| true))
        });
        let limit = (sections.iter())
            .find_map(|section| config.integer(&format!("{section}.renameLimit")))
            .and_then(|limit| u64::try_from(limit).ok());
        Self {
            enabled: enabled.unwrap_or(true),
            most_pairs: match limit.unwrap_or(usual_limit) {
                0 => u64::MAX,
                limit => limit.saturating_mul(limit),
            },
        }
    }
}

impl Repo {
    /// Joins each renamed file's deletion and addition, in the addition's position.
    pub(crate) fn pair_renames(
        &self,
        deltas: Vec<Delta>,
        renames: Renames,
        new_side: Place,
    ) -> Result<Vec<Pair>> {
        let contents = || Contents::new(self, new_side);
        Self::pair_some_renames(deltas, renames, new_side, contents, |_| true)
    }

    /// The same, but a deleted file that does not `matter` is followed only if it is unchanged.
    pub(crate) fn pair_some_renames<'a>(
        deltas: Vec<Delta>,
        renames: Renames,
        new_side: Place,
        contents: impl FnOnce() -> Result<Contents<'a>>,
        matters: impl Fn(&RepoPath) -> bool,
    ) -> Result<Vec<Pair>> {
        let (mut deleted_at, mut deleted) = (Vec::new(), Vec::new());
        let (mut added_at, mut added) = (Vec::new(), Vec::new());
        for (at, Delta { path, old, new }) in deltas.iter().enumerate() {
            let (positions, versions, entry, place) = match (*old, *new) {
                (Some(old), None) => (&mut deleted_at, &mut deleted, old, Place::Stored),
                (None, Some(new)) => (&mut added_at, &mut added, new, new_side),
                _ => continue,
            };
            positions.push(at);
            versions.push(Version { path, entry, place });
        }
        let links = match renames.enabled && !deleted.is_empty() && !added.is_empty() {
            true => matcher::link(&contents()?, &deleted, &added, renames.most_pairs, matters)?,
            false => Vec::new(),
        };
        let mut pairs: Vec<_> = deltas.into_iter().map(Pair::from).map(Some).collect();
        for link in links {
            let source = pairs[deleted_at[link.source]].take();
            if let (Some(source), Some(target)) = (source, &mut pairs[added_at[link.target]]) {
                target.old = source.old;
                target.renamed = Some(Rename {
                    from: source.path,
                    similarity: link.similarity,
                });
            }
        }
        Ok(pairs.into_iter().flatten().collect())
    }

    /// The file of `old_tree` that became `path`, which only `new_tree` has. As in blame and
    /// `log -L`, no other added file competes for it, and no limit applies.
    pub(crate) fn rename_source(
        &self,
        old_tree: ObjectId,
        new_tree: ObjectId,
        path: &RepoPath,
    ) -> Result<Option<(RepoPath, Entry)>> {
        let deltas = (self.objects).diff_trees(old_tree, new_tree, &RepoPath::default())?;
        self.rename_source_among(deltas, path, Place::Stored)
    }

    /// The same for blaming the work tree: the index is the new side, with `path` as it is on disk.
    pub(crate) fn rename_source_in_index(
        &self,
        old_tree: ObjectId,
        path: &RepoPath,
    ) -> Result<Option<(RepoPath, Entry)>> {
        let mut deltas = self
            .diff_tree_to_index(old_tree, &RepoPath::default())?
            .deltas;
        deltas.retain(|delta| delta.path != *path);
        let on_disk = self.diff_tree_to_worktree(old_tree, path)?.deltas;
        deltas.extend(on_disk.into_iter().filter(|delta| delta.path == *path));
        self.rename_source_among(deltas, path, Place::Worktree)
    }

    /// The same for any list of changes that adds `path`.
    fn rename_source_among(
        &self,
        mut deltas: Vec<Delta>,
        path: &RepoPath,
        new_side: Place,
    ) -> Result<Option<(RepoPath, Entry)>> {
        deltas.retain(|delta| delta.new.is_none() || delta.path == *path);
        let pairs = self.pair_renames(deltas, Renames::ALWAYS, new_side)?;
        Ok((pairs.into_iter()).find_map(|pair| Some((pair.renamed?.from, pair.old?))))
    }
}
