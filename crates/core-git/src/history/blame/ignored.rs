//! The commits that `blame.ignoreRevsFile` lists, such as those that only reformat.

use foldhash::HashSet;
use gix::ObjectId;
use gix::bstr::ByteSlice;

use crate::history::listing::read_listing;
use crate::{Error, Repo, Result};

impl Repo {
    /// A list that is missing or outside the allowed folders is empty: people set the name once for
    /// all their repositories, and only some of those have the file.
    pub(super) fn ignored_commits(&self) -> Result<HashSet<ObjectId>> {
        let files = self.config.paths("blame.ignoreRevsFile").into_iter();
        let lists = (files.map(|file| self.location.top().join(file)))
            .filter(|file| self.fence().encloses(file))
            .filter_map(|file| read_listing(&file));
        let mut ignored = HashSet::default();
        for list in lists {
            for (line, text) in (1..).zip(list.lines()) {
                let comment = text.find_byte(b'#').unwrap_or(text.len());
                let hex = text[..comment].trim_ascii();
                if hex.is_empty() {
                    continue;
                }
                let id = ObjectId::from_hex(hex).map_err(|_| Error::BadIgnoreList { line })?;
                // A list may name commits that this clone lacks.
                ignored.extend(self.objects.peel_tags(id).ok().map(|(id, _)| id));
            }
        }
        Ok(ignored)
    }
}
