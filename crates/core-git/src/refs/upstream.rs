//! Which ref a branch follows.

use gix::bstr::{BStr, BString, ByteSlice};

use super::Refs;

impl Refs<'_> {
    /// The full name of the local ref that the branch `full_name` follows, whether it exists or not.
    pub fn upstream(&self, full_name: &[u8]) -> Option<BString> {
        let branch = full_name.strip_prefix(b"refs/heads/")?.as_bstr();
        let config = self.config.file();
        let quotable = |file: &_| self.fence.may_quote(file);
        let remote = config.string_filter_by("branch", Some(branch), "remote", quotable)?;
        let merged = config.strings_filter_by("branch", Some(branch), "merge", quotable)?;
        let merged = merged.into_iter().next()?;
        if remote == "." {
            let found = self.search(merged.as_bstr()).ok().flatten();
            return Some(found.map_or(merged, |(name, _)| name));
        }
        let refspecs =
            config.strings_filter_by("remote", Some(remote.as_bstr()), "fetch", quotable)?;
        (refspecs.iter()).find_map(|refspec| destination(refspec, merged.as_bstr()))
    }

    /// What a remote calls the ref that is fetched into `full_name`, if exactly one remote does that.
    pub(crate) fn remote_source(&self, full_name: &[u8]) -> Option<BString> {
        let remotes = self.config.file().sections_by_name("remote")?;
        let mut sources = remotes.filter_map(|remote| {
            remote.values("fetch").iter().find_map(|refspec| {
                let (from, to) = sides(refspec)?;
                translate(to, from, full_name.as_bstr())
            })
        });
        sources.next().filter(|_| sources.next().is_none())
    }
}

/// Where a fetch refspec such as `+refs/heads/*:refs/remotes/origin/*` stores the remote's `name`.
fn destination(refspec: &[u8], name: &BStr) -> Option<BString> {
    let (from, to) = sides(refspec)?;
    translate(from, to, name)
}

fn sides(refspec: &[u8]) -> Option<(&[u8], &[u8])> {
    (refspec.strip_prefix(b"+").unwrap_or(refspec)).split_once_str(":")
}

fn translate(from: &[u8], to: &[u8], name: &BStr) -> Option<BString> {
    let Some((before, after)) = from.split_once_str("*") else {
        return (from == name).then(|| to.into());
    };
    let matched = name.strip_prefix(before)?.strip_suffix(after)?;
    Some(to.replacen("*", matched, 1).into())
}
