//! Paths as git stores them: bytes.

use std::path::PathBuf;

/// The entries of a listing made with `-z`.
pub(crate) fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing
        .split_inclusive(|&byte| byte == 0)
        .map(|record| &record[..record.len() - 1])
}

/// The path as the platform spells it.
pub(crate) fn native(path: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(path).into_owned().into();
}

/// The path in git's C-style quotes.
pub(crate) fn quoted(path: &[u8]) -> String {
    const NAMED_ESCAPES: &[u8] = b"abtnvfr";
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", byte as char),
        7..=13 => format!("\\{}", NAMED_ESCAPES[usize::from(byte) - 7] as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.iter().map(escape).collect::<String>())
}

/// The path as tools show it: as it is, or quoted if it is not UTF-8.
pub(crate) fn shown(path: &[u8]) -> String {
    str::from_utf8(path).map_or_else(|_| quoted(path), str::to_owned)
}
