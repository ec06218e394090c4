//! Recovering the base of a conflict whose markers leave it out, as git's default style does.

use foldhash::HashMap;
use gix::bstr::ByteSlice;

use super::markers::{self, comparable};
use crate::libgit2::merge_with_base_sections;

/// Longer than any line that text would hold by chance.
const MARKER_SIZE: u16 = 61;

/// The base of each conflict between three versions of a file, by the conflict's two sides.
///
/// git's default style trims and joins conflicts, and what is left then has no base of its own. So
/// a base is given only for a block whose sides are exactly those of one untrimmed conflict.
pub(super) struct Bases(HashMap<[Vec<u8>; 2], Option<Vec<u8>>>);

impl Bases {
    pub fn of(base: &[u8], ours: &[u8], theirs: &[u8]) -> Self {
        let merged =
            merge_with_base_sections([base, ours, theirs], MARKER_SIZE).unwrap_or_default();
        let mut bases = HashMap::default();
        for block in markers::of_size(&merged, MARKER_SIZE.into(), [base, ours, theirs]) {
            (bases.entry([block.ours, block.theirs].map(comparable)))
                .and_modify(|known: &mut Option<Vec<u8>>| {
                    known.take_if(|known| Some(&known[..]) != block.base);
                })
                .or_insert(block.base.map(Vec::from));
        }
        Self(bases)
    }

    /// The base of `block`, with the line endings that the block has on disk.
    pub fn find(&self, block: &markers::Block<'_>) -> Option<Vec<u8>> {
        let sides = [block.ours, block.theirs].map(comparable);
        let base = self.0.get(&sides)?.as_ref()?;
        let is_crlf = |text: &[u8]| text.ends_with(b"\r\n");
        let is_converted = (is_crlf(block.ours) || is_crlf(block.theirs)) && !base.contains(&b'\r');
        Some(base.replace("\n", if is_converted { "\r\n" } else { "\n" }))
    }
}
