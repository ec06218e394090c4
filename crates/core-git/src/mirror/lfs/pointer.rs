//! The small text file that stands in git for LFS content.

use std::ops::Range;

use gix::bstr::ByteSlice;

use crate::lfs;

/// A pointer has room for its three fields.
pub(super) const SIZES: Range<u64> = 100..lfs::POINTER_LIMIT;
/// The current version, and the earlier ones that git-lfs still reads.
const VERSIONS: [&str; 3] = [
    lfs::VERSION,
    "https://hawser.github.com/spec/v1",
    "http://git-media.io/v/2",
];

/// File content that Git LFS keeps outside the repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LfsObject {
    /// Known to be 64 hex digits, so it is safe in a path or an argument.
    oid: String,
    pub(super) size: u64,
}

impl LfsObject {
    /// Its SHA-256, in hex.
    pub fn oid(&self) -> &str {
        &self.oid
    }

    /// What `blob` points to, if it is a pointer. Empty content is never stored, so needs nothing.
    pub(super) fn parse(blob: &[u8]) -> Option<Self> {
        let text = blob.trim_ascii().strip_prefix(b"version ")?.to_str().ok()?;
        let version = text.lines().next()?;
        let field = |key| text.lines().find_map(|line| line.strip_prefix(key));
        let (oid, size) = (field("oid sha256:")?, field("size ")?.parse().ok()?);
        let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        let is_sound = VERSIONS.contains(&version) && oid.len() == 64 && oid.bytes().all(is_digit);
        (is_sound && size > 0).then(|| Self {
            oid: oid.to_owned(),
            size,
        })
    }

    pub(super) fn pointer(&self) -> String {
        lfs::pointer(&self.oid, self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_read_with_either_line_ending_and_never_names_a_path() {
        let oid = "ab".repeat(32);
        let object = LfsObject { oid, size: 9 };
        let parse = |text: String| LfsObject::parse(text.as_bytes());
        let text = object.pointer();
        assert_eq!(parse(text.replace('\n', "\r\n")), Some(object));
        assert_eq!(parse(text.replacen("aba", "../", 1)), None);
        assert_eq!(parse(format!("An example:\n{text}")), None);
    }
}
