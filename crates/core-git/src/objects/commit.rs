//! Decoding commits, as leniently as git does.

use std::ops::Range;
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::Kind;

use super::{Objects, damaged};
use crate::Result;
use crate::cache::Fact;

/// A commit, with its text in UTF-8 if it declares another encoding.
pub(crate) struct Commit {
    pub tree: ObjectId,
    /// After grafts and the shallow boundary.
    pub parents: Vec<ObjectId>,
    data: Vec<u8>,
    author: Range<usize>,
    committer: Range<usize>,
    message: usize,
}

/// Who did something, and when. Real histories hold malformed ones, so every part may be empty.
pub(crate) struct Signature<'a> {
    pub name: &'a [u8],
    pub email: &'a [u8],
    pub seconds: i64,
    /// East of UTC.
    pub offset_minutes: i32,
}

impl Objects {
    /// A commit, remembered for later calls.
    pub fn commit(&self, id: ObjectId) -> Result<Arc<Commit>> {
        self.fact(id, || self.read_commit(id))
    }

    /// A commit, not remembered. For one-off scans.
    pub fn read_commit(&self, id: ObjectId) -> Result<Commit> {
        let data = Arc::unwrap_or_clone(self.read(id, Kind::Commit)?).0;
        let mut commit = Commit::parse(in_utf8(data)).ok_or_else(|| damaged(id, "bad header"))?;
        if let Some(grafted) = self.rewrites.parents.get(&id) {
            commit.parents.clone_from(grafted);
        }
        Ok(commit)
    }
}

impl Commit {
    pub fn parse(data: Vec<u8>) -> Option<Self> {
        let mut tree = None;
        let mut parents = Vec::new();
        let (mut author, mut committer) = (0..0, 0..0);
        let mut start = 0;
        for line in headers(&data) {
            let end = start + line.len();
            let (name, value) = line.split_once_str(" ").unwrap_or((line, b""));
            match name {
                b"tree" if start == 0 => tree = ObjectId::from_hex(value).ok(),
                b"parent" if author.is_empty() => parents.push(ObjectId::from_hex(value).ok()?),
                b"author" => author = end - value.len()..end,
                b"committer" => committer = end - value.len()..end,
                _ => {}
            }
            start = end + 1;
        }
        Some(Self {
            tree: tree?,
            parents,
            author,
            committer,
            message: data.len().min(start + 1),
            data,
        })
    }

    pub fn author(&self) -> Signature<'_> {
        Signature::parse(&self.data[self.author.clone()])
    }

    pub fn committer(&self) -> Signature<'_> {
        Signature::parse(&self.data[self.committer.clone()])
    }

    pub fn message(&self) -> &[u8] {
        &self.data[self.message..]
    }

    /// The first paragraph on one line, as git's `%s`.
    pub fn subject(&self) -> Vec<u8> {
        let lines = (self.message().split_str("\n"))
            .map(|line| line.trim_end_with(|end| matches!(end, ' ' | '\t' | '\r')))
            .skip_while(|line| line.is_empty())
            .take_while(|line| !line.is_empty());
        gix::bstr::join(" ", lines)
    }
}

impl Fact for Commit {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.data.capacity() + size_of_val(&self.parents[..])
    }
}

fn headers(commit: &[u8]) -> impl Iterator<Item = &[u8]> {
    (commit.lines_with_terminator())
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
        .take_while(|line| !line.is_empty())
}

/// Like git, keeps the bytes as they are if the declared encoding is unknown or wrong.
fn in_utf8(commit: Vec<u8>) -> Vec<u8> {
    use gix::filter::plumbing::worktree::{encode_to_git, encoding};
    let mut converted = Vec::new();
    let is_converted = headers(&commit)
        .find_map(|line| line.strip_prefix(b"encoding "))
        .and_then(|label| encoding::for_label(label.as_bstr()).ok())
        .is_some_and(|from| {
            let unchecked = encode_to_git::RoundTripCheck::Skip;
            encode_to_git(&commit, from, &mut converted, unchecked).is_ok()
        });
    if is_converted { converted } else { commit }
}

impl<'a> Signature<'a> {
    fn parse(line: &'a [u8]) -> Self {
        let (name, rest) = line.split_once_str("<").unwrap_or_default();
        let (email, _) = rest.split_once_str(">").unwrap_or_default();
        let (_, time) = rest.rsplit_once_str(">").unwrap_or_default();
        let mut numbers = (time.split(|byte| *byte == b' '))
            .filter(|field| !field.is_empty())
            .map(|field| field.to_str().ok()?.parse::<i64>().ok());
        let seconds = numbers.next().flatten().unwrap_or_default();
        let hhmm = numbers.next().flatten().unwrap_or_default();
        Self {
            name: name.trim_ascii_end(),
            email,
            seconds,
            offset_minutes: (hhmm / 100 * 60 + hhmm % 100)
                .try_into()
                .unwrap_or_default(),
        }
    }

    /// The date in ISO 8601, with the offset that it was recorded in.
    pub fn iso_date(&self) -> String {
        let local = self
            .seconds
            .saturating_add(i64::from(self.offset_minutes) * 60);
        let local = jiff::Timestamp::from_second(local).unwrap_or_default();
        let sign = if self.offset_minutes < 0 { '-' } else { '+' };
        let minutes = self.offset_minutes.unsigned_abs();
        let clock = jiff::tz::Offset::UTC.to_datetime(local);
        format!("{clock}{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    }
}
