//! The names in a folder.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use gix::bstr::ByteSlice;

use crate::worktree::disk::{Folder, Kind, Stat};

/// A folder's names, sorted.
#[derive(Default)]
pub(super) struct Listing {
    /// The folder's own metadata, if it is sure to change along with the names.
    stamp: Option<Stat>,
    text: Vec<u8>,
    names: Vec<(Range<u32>, Kind)>,
}

impl Listing {
    /// Lists `folder`, unless `previous` is certainly still right.
    pub fn of(
        folder: &Folder,
        previous: Option<&Arc<Self>>,
        precompose: bool,
        now: SystemTime,
    ) -> io::Result<Arc<Self>> {
        let stat = folder.own_stat()?;
        if let Some(same) = previous.filter(|listing| listing.stamp == Some(stat)) {
            return Ok(Arc::clone(same));
        }
        let (mut text, mut names) = (Vec::new(), Vec::new());
        folder.list(|name, kind| {
            let start = text.len() as u32;
            if precompose {
                text.extend_from_slice(&gix::utils::str::precompose_bstr(name.as_bstr().into()));
            } else {
                text.extend_from_slice(name);
            }
            names.push((start..text.len() as u32, kind));
        })?;
        names.sort_unstable_by_key(|(range, _)| slice(&text, range));
        // Not every Windows file system stamps a folder when its names change.
        let stamp = (cfg!(unix) && stat.has_settled(now)).then_some(stat);
        Ok(Arc::new(Self { stamp, text, names }))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], Kind)> {
        (self.names.iter()).map(|(range, kind)| (slice(&self.text, range), *kind))
    }

    /// Where `name` comes in the listing, and what it is.
    pub fn find(&self, name: &[u8]) -> Option<(usize, Kind)> {
        let found = (self.names).binary_search_by_key(&name, |(range, _)| slice(&self.text, range));
        found
            .ok()
            .map(|position| (position, self.names[position].1))
    }

    pub fn weight(&self) -> usize {
        self.text.capacity() + self.names.capacity() * size_of::<(Range<u32>, Kind)>()
    }
}

fn slice<'a>(text: &'a [u8], range: &Range<u32>) -> &'a [u8] {
    &text[range.start as usize..range.end as usize]
}
