//! Finding literal text in tracked files, as `git grep -F -n` does.
//!
//! `files` lists what to search and opens each file, unless its `sketch` rules it out. `scan` reads
//! it in blocks, looking for the `needle`, and `lines` picks out what to report. `warm_up`
//! decides when files on disk are sketched.

mod files;
mod lines;
mod needle;
mod scan;
mod sketch;
mod warm_up;

use std::sync::Arc;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::files::{Searcher, Tracked};
use self::lines::Allowance;
use self::needle::Needle;
use self::scan::{Found, Scanner};
use self::sketch::Probe;
pub(crate) use self::warm_up::Cache;
use self::warm_up::Turn;
use crate::diff::Drivers;
use crate::text::{decode, is_false};
use crate::{Error, Repo, RepoPath, Result};

const MOST_CONTEXT_LINES: u32 = 1000;
/// Few enough to share out evenly when some files are far larger than the rest.
const FILES_PER_TASK: usize = 32;

/// What to look for, and where.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GrepRequest {
    /// Literal text, within one line.
    pub text: String,
    /// Commit to search. Default: the work tree.
    #[serde(rename = "ref")]
    pub revision: Option<String>,
    /// Only this file or folder.
    pub path: Option<String>,
    /// Default false.
    #[serde(default)]
    pub ignore_case: bool,
    /// Lines around each match.
    pub context_lines: Option<u32>,
}

/// Where the text occurs.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Grep {
    /// In git's order: by path, then by line.
    pub matches: Vec<GrepMatch>,
    /// Files that this user may not read, and stored files of over 256 MiB.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_searched: Vec<RepoPath>,
    /// Set if some text was not UTF-8.
    #[serde(skip_serializing_if = "is_false")]
    pub lossy: bool,
}

/// A line that holds the text, a line near one, or a binary file that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct GrepMatch {
    /// The file.
    pub path: Arc<RepoPath>,
    /// The line's number, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The line, without its final newline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Set if the line is only near a match.
    #[serde(skip_serializing_if = "is_false")]
    pub context: bool,
    /// Set if the file is binary, or has a line of over 16 MiB. It is then only named.
    #[serde(skip_serializing_if = "is_false")]
    pub binary: bool,
}

impl Repo {
    /// Searches the tracked files, on disk or at a commit.
    ///
    /// An answer of over 64 MiB, counting 96 bytes for each line besides its text, is refused.
    pub fn grep(&self, request: &GrepRequest) -> Result<Grep> {
        let needle = Needle::new(&request.text, request.ignore_case)?;
        let context = request.context_lines.unwrap_or(0);
        if context > MOST_CONTEXT_LINES {
            let problem = format!("must be at most {MOST_CONTEXT_LINES}");
            return Err(Error::invalid("context_lines", problem));
        }
        let scope = self.scope(request.path.as_deref())?;
        let files = match &request.revision {
            Some(revision) => self.files_at(revision, &scope)?,
            None => self.files_in_worktree(&scope)?,
        };
        let probe = Probe::new(&request.text, request.ignore_case);
        let allowance = Allowance::default();
        let drivers = match request.revision {
            Some(_) => Drivers::for_commits(self)?,
            None => Drivers::new(self)?,
        };
        let new_searcher = || {
            let scanner = Scanner::new(self, needle.clone(), context, &allowance, &drivers);
            Searcher::new(self, &probe, scanner)
        };
        let turn = (request.revision.is_none()).then(|| self.resident.grep.next_turn());
        let found = (files.par_chunks(FILES_PER_TASK).enumerate())
            .map_init(new_searcher, |searcher, (task, files)| {
                let may_sketch = turn.is_some_and(|turn| turn.sketches(task));
                let search = |file| searcher.search(file, may_sketch);
                files.iter().map(search).collect()
            })
            .collect::<Result<Vec<Vec<Found>>>>()?;
        if turn.is_some_and(Turn::is_first) {
            self.start_sketching(needle);
        }

        let mut answer = Grep::default();
        for (Tracked { path, .. }, found) in files.into_iter().zip(found.into_iter().flatten()) {
            answer.add(path, found);
        }
        Ok(answer)
    }
}

impl Grep {
    fn add(&mut self, path: RepoPath, found: Found) {
        match found {
            Found::Nothing => {}
            Found::NotSearched => self.not_searched.push(path),
            Found::Binary => self.matches.push(GrepMatch {
                path: path.into(),
                line: None,
                text: None,
                context: false,
                binary: true,
            }),
            Found::Lines(lines) => {
                let path = Arc::new(path);
                self.matches.extend(lines.into_iter().map(|line| GrepMatch {
                    path: Arc::clone(&path),
                    line: Some(line.number),
                    text: Some(decode(&line.text, &mut self.lossy)),
                    context: line.is_context,
                    binary: false,
                }));
            }
        }
    }
}
