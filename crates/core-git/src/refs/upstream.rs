//! Which ref a branch follows.

use gix::bstr::{BStr, BString, ByteSlice};

use super::Refs;

impl Refs<'_> {
    /// The full name of the local ref that the branch `full_name` follows, whether it exists or not.
    pub fn upstream(&self, full_name: &[u8]) -> Option<BString> {
        let branch = full_name.strip_prefix(b"refs/heads/")?.as_bstr();
        let config = self.config.file();
        let remote = config.string_by("branch", Some(branch), "remote")?;
        let merged = config.strings_by("branch", Some(branch), "merge")?;
        let merged = merged.into_iter().next()?;
        if remote == "." {
            let found = self.search(merged.as_bstr()).ok().flatten();
            return Some(found.map_or(merged, |(name, _)| name));
        }
        let refspecs = config.strings_by("remote", Some(remote.as_bstr()), "fetch")?;
        (refspecs.iter()).find_map(|refspec| destination(refspec, merged.as_bstr()))
    }
}

/// Where a fetch refspec such as `+refs/heads/*:refs/remotes/origin/*` stores the remote's `name`.
fn destination(refspec: &[u8], name: &BStr) -> Option<BString> {
    let (from, to) = (refspec.strip_prefix(b"+").unwrap_or(refspec)).split_once_str(":")?;
    let Some((before, after)) = from.split_once_str("*") else {
        return (from == name).then(|| to.into());
    };
    let matched = name.strip_prefix(before)?.strip_suffix(after)?;
    Some(to.replacen("*", matched, 1).into())
}
