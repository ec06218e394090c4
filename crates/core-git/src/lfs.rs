//! The pointers that Git LFS stores in place of content, for reads and for mirroring alike.

use std::io::{self, BufReader, Read};

use gix::bstr::ByteSlice;

/// The version that git-lfs writes.
pub(crate) const VERSION: &str = "https://git-lfs.github.com/spec/v1";
/// The specification keeps pointers below this size.
pub(crate) const POINTER_LIMIT: u64 = 1024;

/// The text that points to content with this SHA-256 and size.
pub(crate) fn pointer(oid: &str, size: u64) -> String {
    format!("version {VERSION}\noid sha256:{oid}\nsize {size}\n")
}

/// Whether `content` has a pointer's fields, whatever their values.
pub(crate) fn looks_like_pointer(content: &[u8]) -> bool {
    let version = content.strip_prefix(b"version ");
    (content.len() as u64) < POINTER_LIMIT
        && version.is_some_and(|version| version.starts_with_str(VERSION))
        && content.contains_str("\noid sha256:")
        && content.contains_str("\nsize ")
}

/// What git stores for `content`. A pointer, or an empty file, stands for itself.
pub(crate) fn pointer_for(mut content: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    (content.by_ref().take(POINTER_LIMIT)).read_to_end(&mut start)?;
    if start.is_empty() || looks_like_pointer(&start) {
        return Ok(start);
    }
    let (oid, size) = oid_and_size(start.chain(content))?;
    Ok(pointer(&oid, size).into_bytes())
}

/// The SHA-256 of `content` in hex, and its length.
pub(crate) fn oid_and_size(content: impl Read) -> io::Result<(String, u64)> {
    let mut hashed = gix::hash::io::Write::new(io::sink(), gix::hash::Kind::Sha256);
    let size = io::copy(&mut BufReader::with_capacity(1 << 16, content), &mut hashed)?;
    let oid = hashed.hash.try_finalize().map_err(io::Error::other)?;
    Ok((oid.to_string(), size))
}
