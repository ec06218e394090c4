//! Filling in a plan's preview from a list of changed files.

use gix::bstr::ByteSlice;

use super::{Plan, Result};
use crate::diff::{Place, Unstored, is_regular};
use crate::objects::Delta;
use crate::worktree::Index;
use crate::{Error, Repo, RepoPath};

/// Nobody reads more than this before deciding.
pub(super) const PATCH_BYTES: usize = 512 << 10;

/// The settings of a filter that name what runs as a file is stored, or as it is checked out.
pub(super) const STORING: &[&str] = &["process", "clean"];
pub(super) const CHECKING_OUT: &[&str] = &["process", "smudge"];

impl Plan {
    /// Shows these changes, and depends on the content of both sides.
    pub(super) fn show_deltas(&mut self, repo: &Repo, deltas: &[Delta], new: Place) -> Result<()> {
        self.show_unstored(repo, deltas, new, &Unstored::default())
    }

    /// Like [`show_deltas`](Self::show_deltas), where either side may be `unstored`.
    pub(super) fn show_unstored(
        &mut self,
        repo: &Repo,
        deltas: &[Delta],
        new: Place,
        unstored: &Unstored,
    ) -> Result<()> {
        self.depends_on(deltas);
        match repo.diff_listed(deltas.to_vec(), new, unstored, PATCH_BYTES) {
            // In a partial clone, git fetches what it needs.
            Err(Error::MissingObject(_)) => self.preview.files.extend(
                (deltas.iter()).map(|delta| format!("changed {} (not all fetched)", delta.path)),
            ),
            diff => self.show(diff?),
        }
        Ok(())
    }

    /// Depends on what the index has at `path`, every side of a conflict included.
    pub(super) fn depends_on_entries(&mut self, index: &Index, path: &RepoPath) {
        for entry in index.stages(path) {
            self.depends_on((path, entry.stage_raw(), Index::tree_entry(entry)));
        }
    }

    /// Names the filter programs that these files pass through. Returns the changes that have one.
    pub(super) fn runs_filters<'a>(
        &mut self,
        repo: &Repo,
        deltas: &'a [Delta],
        settings: &[&str],
    ) -> Result<Vec<&'a Delta>> {
        let (attributes, mut filtered) = (repo.attributes()?, Vec::new());
        let is_file = |delta: &&Delta| delta.new.is_some_and(|entry| is_regular(entry.mode));
        for delta in deltas.iter().filter(is_file) {
            let attributes = attributes.of(&delta.path)?;
            let Some(name) = attributes.value("filter").map(ByteSlice::as_bstr) else {
                continue;
            };
            let command = |key| repo.config.file().string_by("filter", Some(name), key);
            if let Some(command) = settings.iter().filter_map(command).find(|c| !c.is_empty()) {
                self.runs(format!("{name} filter ({command})"));
                filtered.push(delta);
            }
        }
        Ok(filtered)
    }
}

/// Such as `1 file` or `2 files`.
pub(super) fn count_files(count: usize) -> String {
    format!("{count} file{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub(super) fn name_some(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let first: Vec<_> = (items.by_ref().take(5).map(|item| item.to_string())).collect();
    match items.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// Like [`name_some`], but `None` if there are no items.
pub(super) fn some_of(items: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    Some(name_some(items)).filter(|names| !names.is_empty())
}
