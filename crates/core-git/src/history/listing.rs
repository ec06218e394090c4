//! The optional text files that adjust how history is shown.

use std::io::Read;
use std::path::Path;

/// No more than this is read of one.
const LARGEST_LISTING: u64 = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The text without a byte order mark, if there is a regular file that can be read.
pub(super) fn read_listing(path: &Path) -> Option<Vec<u8>> {
    let size = path.metadata().ok().filter(|found| found.is_file())?.len();
    let mut content = Vec::with_capacity(size.min(LARGEST_LISTING) as usize);
    let file = std::fs::File::open(path).ok()?;
    file.take(LARGEST_LISTING).read_to_end(&mut content).ok()?;
    Some(without_mark(&content).to_vec())
}

pub(super) fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}
