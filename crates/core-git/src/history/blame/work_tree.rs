//! Blaming the file on disk, which acts as one more commit on top of `HEAD` and whatever is being
//! merged.

use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::spans::Span;
use super::trace::{Forebears, Trace};
use super::{Blame, BlameRequest, wanted_lines};
use crate::diff::is_same_type;
use crate::history::version::{Version, check_size};
use crate::objects::{Blob, Mode};
use crate::state_folder::StateFolder;
use crate::worktree::{Index, blob_id};
use crate::{Error, Repo, RepoPath, Result};

impl Repo {
    pub(super) fn blame_work_tree(&self, path: &RepoPath, request: &BlameRequest) -> Result<Blame> {
        let not_found = |place: &str| Error::PathNotFound {
            path: path.clone(),
            place: place.to_owned(),
        };
        let content = (self.committable(path)?).ok_or_else(|| not_found("the work tree"))?;
        let forebears = self.committed_versions(path)?;
        let is_committed = forebears.iter().any(|(_, version)| version.is_some());
        if !is_committed && self.index()?.stages(path).is_empty() {
            return Err(not_found("the index"));
        }
        let lines: Vec<_> = content.0.lines_with_terminator().collect();
        let wanted = wanted_lines(request, lines.len())?;
        let id = blob_id(self.config.hash, &content.0)?;
        let mut trace = Trace::new(self)?;
        trace.hand_over(Span::whole(&wanted), id, &forebears, || Ok(content.clone()))?;
        self.present(&lines, wanted, trace)
    }

    /// The file as a commit would hold it. A filter program is never run, but its output for an
    /// untouched file is in the index.
    fn committable(&self, path: &RepoPath) -> Result<Option<Arc<Blob>>> {
        let on_disk = path.on_disk(self.root()?).symlink_metadata();
        check_size(on_disk.map_or(0, |found| found.len()))?;
        let Some(file) = self.read_worktree_file(path)? else {
            return Ok(None);
        };
        if file.filtered
            && let Some(staged) = self.index()?.find(path).map(Index::tree_entry)
        {
            let changes = self.diff_index_to_worktree(path)?;
            if changes.deltas.is_empty() && changes.maybe_modified.is_empty() {
                return self.objects.blob(staged.id).map(Some);
            }
        }
        Ok(Some(Arc::new(Blob(file.content))))
    }

    fn committed_versions(&self, path: &RepoPath) -> Result<Forebears> {
        let merging = StateFolder::new(&self.location.git_dir).ids("MERGE_HEAD");
        let staged = self.index()?.find(path).map(Index::tree_entry);
        let mode = staged.map_or(Mode::Blob, |entry| entry.mode);
        let mut forebears = Forebears::new();
        for parent in self.refs().head()?.id.into_iter().chain(merging) {
            let version = match self.version_in(parent, path)? {
                Some(version) if is_same_type(version.entry.mode, mode) => Some(version),
                _ => self.before_staged_rename(parent, path)?,
            };
            forebears.push((self.objects.graph.number(parent), version));
        }
        Ok(forebears)
    }

    fn before_staged_rename(&self, parent: ObjectId, path: &RepoPath) -> Result<Option<Version>> {
        let tree = self.objects.commit(parent)?.tree;
        let source = self.rename_source_in_index(tree, path)?;
        Ok(source.and_then(|(path, entry)| Version::new(path, entry)))
    }
}
