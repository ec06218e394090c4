//! Comparing two texts, and remembering the result where the same two are likely to meet again.

use gix::ObjectId;

use super::headings::Headings;
use super::lines::{self, Style, Versions};
use super::patch::write_hunks;
use crate::Result;
use crate::cache::Fact;
use crate::objects::Objects;

/// Everything besides the texts that decides the result.
pub(super) struct Method {
    pub style: Style,
    /// `None` if lines are only counted.
    pub context: Option<u32>,
    pub headings: Headings,
}

/// How two texts differ.
#[derive(Clone)]
pub(super) struct TextDiff {
    pub added: usize,
    pub deleted: usize,
    /// As they stand in a patch.
    pub hunks: Vec<u8>,
}

impl Fact for TextDiff {
    fn weight(&self) -> usize {
        self.hunks.capacity()
    }
}

impl Method {
    pub fn compare(&self, old: &[u8], new: &[u8]) -> TextDiff {
        let versions = Versions::new(old, new);
        let hunks = lines::hunks_of(&versions, self.style);
        let mut text = Vec::new();
        if let Some(context) = self.context {
            write_hunks(&mut text, &versions, &hunks, context, &self.headings);
        }
        TextDiff {
            added: hunks.iter().map(|hunk| hunk.new.len()).sum(),
            deleted: hunks.iter().map(|hunk| hunk.old.len()).sum(),
            hunks: text,
        }
    }

    /// Like [`compare`](Self::compare), but once for each method and pair of `ids`, the texts' own.
    pub fn recall(
        &self,
        objects: &Objects,
        ids: [ObjectId; 2],
        old: &[u8],
        new: &[u8],
    ) -> Result<TextDiff> {
        let Self {
            style,
            context,
            headings,
        } = self;
        let method = format!("{style:?} {context:?} {}", headings.spelled_out());
        let key = objects.key_of(&[ids[0].as_slice(), ids[1].as_slice(), method.as_bytes()]);
        let known = objects.fact(key, || Ok(self.compare(old, new)))?;
        Ok(TextDiff::clone(&known))
    }
}
