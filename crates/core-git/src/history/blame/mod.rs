//! Which commit last changed each line of a file.

mod ignored;
mod likeness;
mod lookalikes;
mod spans;
mod trace;
mod work_tree;

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use gix::ObjectId;
use gix::bstr::ByteSlice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::spans::Span;
use self::trace::Trace;
use super::{CommitSummary, line_range};
use crate::text::{decode, is_false};
use crate::{Error, Repo, RepoPath, Result};

const MOST_LINES: u32 = 2000;
const SHORT_ID_DIGITS: usize = 12;

/// Which lines to blame.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BlameRequest {
    /// The file.
    pub path: String,
    /// Revision. Default: the work tree.
    #[serde(rename = "ref")]
    pub revision: Option<String>,
    /// First line, from 1.
    pub start_line: Option<u32>,
    /// Last line. At most 2000 lines per call.
    pub end_line: Option<u32>,
}

/// Lines, grouped by the commit that last changed them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Blame {
    /// In the file's order.
    pub hunks: Vec<BlameHunk>,
    /// The commits that the hunks name, by short id.
    pub commits: BTreeMap<String, CommitSummary>,
    /// How many lines the whole file has.
    pub total_lines: usize,
    /// Set if some text was not UTF-8.
    #[serde(skip_serializing_if = "is_false")]
    pub lossy: bool,
}

/// Neighbouring lines from one commit.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BlameHunk {
    /// The first line, counted from 1.
    pub start_line: u32,
    /// The last line.
    pub end_line: u32,
    /// A key of `commits`; null if the lines are not committed.
    pub commit: Option<String>,
    /// The lines, with their line ends.
    pub text: String,
}

impl Repo {
    /// Blames lines as `git blame` does, following the file across renames and passing over the
    /// commits in `blame.ignoreRevsFile`.
    pub fn blame(&self, request: &BlameRequest) -> Result<Blame> {
        let path = self.path(&request.path)?;
        let revision = match (request.revision.as_deref(), &self.location.root) {
            (None, None) => Some("HEAD"),
            (revision, _) => revision,
        };
        match revision {
            Some(revision) => self.blame_commit(self.resolve_commit(revision)?, &path, request),
            None => self.read_steadily(|| self.blame_work_tree(&path, request)),
        }
    }

    fn blame_commit(&self, id: ObjectId, path: &RepoPath, request: &BlameRequest) -> Result<Blame> {
        let version = self.required_version(id, path)?;
        let content = self.objects.blob(version.entry.id)?;
        let lines: Vec<_> = content.0.lines_with_terminator().collect();
        let wanted = wanted_lines(request, lines.len())?;
        let mut trace = Trace::new(self)?;
        let commit = self.objects.graph.number(id);
        trace.suspect(commit, version, Span::whole(&wanted))?;
        self.present(&lines, wanted, trace)
    }

    fn present(&self, lines: &[&[u8]], wanted: Range<u32>, trace: Trace<'_>) -> Result<Blame> {
        self.start_warm_up();
        let mut authors = vec![None; wanted.len()];
        for (commit, span) in trace.finish()? {
            let first = (span.shown_at - wanted.start) as usize;
            authors[first..first + span.len as usize].fill(Some(self.objects.graph.id(commit)));
        }
        let mut blame = Blame {
            hunks: Vec::new(),
            commits: BTreeMap::new(),
            total_lines: lines.len(),
            lossy: false,
        };
        let mailmap = self.mailmap()?;
        let mut keys = HashMap::default();
        let mut start = wanted.start as usize;
        for run in authors.chunk_by(PartialEq::eq) {
            if let Some(id) = run[0].filter(|id| !keys.contains_key(id)) {
                let commit = self.summarize(id, &mailmap, &mut blame.lossy)?;
                let short = &commit.id[..SHORT_ID_DIGITS];
                let is_taken = blame.commits.contains_key(short);
                let key = if is_taken { &commit.id } else { short }.to_owned();
                keys.insert(id, key.clone());
                blame.commits.insert(key, commit);
            }
            let end = start + run.len();
            blame.hunks.push(BlameHunk {
                start_line: start as u32 + 1,
                end_line: end as u32,
                commit: run[0].and_then(|id| keys.get(&id).cloned()),
                text: decode(&lines[start..end].concat(), &mut blame.lossy),
            });
            start = end;
        }
        Ok(blame)
    }
}

fn wanted_lines(request: &BlameRequest, total: usize) -> Result<Range<u32>> {
    if total == 0 && request.start_line.is_none() {
        return Ok(0..0);
    }
    let start = request.start_line.unwrap_or(1);
    let furthest = start.saturating_add(MOST_LINES - 1);
    let end = request.end_line.unwrap_or(furthest);
    if end > furthest {
        let problem = format!("must be {furthest} or less: a call covers {MOST_LINES} lines");
        return Err(Error::invalid("end_line", problem));
    }
    line_range::checked(start, end, total)
}
