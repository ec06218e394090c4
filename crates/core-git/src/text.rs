//! Showing a repository's bytes as text.

use std::borrow::Cow;

/// Decodes `bytes` as UTF-8, and sets `lossy` if anything had to be replaced.
pub(crate) fn decode(bytes: &[u8], lossy: &mut bool) -> String {
    let text = String::from_utf8_lossy(bytes);
    *lossy |= matches!(text, Cow::Owned(_));
    text.into_owned()
}

/// For `skip_serializing_if`: flags are left out of results until they are set.
pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}
