//! The text of a cursor: hexadecimal numbers joined by dots, the last being a check on the others.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

/// A path into the answer: a field, then an item or a byte of text, then a field of that item, and
/// so on. It does not depend on the size of the pages.
pub(super) type Position = Vec<usize>;

#[derive(Clone)]
pub(super) struct Cursor {
    /// Covers the tool, its arguments and the complete answer.
    pub(super) digest: u64,
    /// The first page decides which fields are too big to repeat, and later ones must agree.
    pub(super) first_page_bytes: usize,
    pub(super) position: Position,
}

impl Cursor {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (body, check) = text.rsplit_once('.')?;
        if check != check_of(body) {
            return None;
        }
        let (digest, numbers) = body.split_once('.')?;
        let mut numbers = (numbers.split('.')).map(|hex| usize::from_str_radix(hex, 16).ok());
        Some(Self {
            digest: u64::from_str_radix(digest, 16).ok()?,
            first_page_bytes: numbers.next()??,
            position: numbers.collect::<Option<_>>()?,
        })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut body = format!("{:x}.{:x}", self.digest, self.first_page_bytes);
        body.extend(self.position.iter().map(|step| format!(".{step:x}")));
        write!(f, "{body}.{}", check_of(&body))
    }
}

/// Tells a miscopied cursor from one whose content has changed.
fn check_of(body: &str) -> String {
    format!("{:06x}", xxh3_64(body.as_bytes()) >> 40)
}
