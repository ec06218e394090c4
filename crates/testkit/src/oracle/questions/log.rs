//! Lists of commits.

use std::ffi::OsString;

use serde_json::{Value, json};

use super::{ALL_REFS, Topic, date, fields, git, option, pathspec, text, words};
use crate::TestRepo;
use crate::history::lines;
use crate::path::{native, shown};

/// What [`commit`] reads.
pub(super) const COMMIT_FORMAT: &str = "%H%x00%aN%x00%aI%x00%s";

pub(super) fn commit(line: &[u8]) -> Value {
    let [id, author, authored, subject] = fields(line.strip_suffix(b"\n").unwrap_or(line), 0);
    json!({"id": text(id), "author": text(author), "date": date(authored), "subject": text(subject)})
}

#[derive(Default)]
pub struct Log {
    pub revisions: Option<String>,
    pub message: Option<String>,
    pub author: Option<String>,
    /// A commit, and how many digits of its id to search for.
    pub hash: Option<(String, usize)>,
    pub path: Option<Vec<u8>>,
    pub code: Option<String>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub limit: Option<usize>,
}

impl Log {
    fn prefix(&self) -> Option<&str> {
        self.hash.as_ref().map(|(id, digits)| &id[..*digits])
    }

    fn limit(&self) -> usize {
        self.limit.unwrap_or(50)
    }

    /// The command without its limit, and without the search by hash, which git lacks.
    fn walk(&self) -> Vec<OsString> {
        let mut command = words!["log", format!("--format={COMMIT_FORMAT}")];
        // `-i` would make `-S` ignore case too, so the case is spelled out when both are present.
        let (mode, pattern): (_, fn(&String) -> String) = match self.code {
            Some(_) => (words!["--basic-regexp"], |text| either_case(text)),
            None => (words!["-F", "-i"], String::clone),
        };
        command.extend(mode);
        let options = [
            option("--grep=", self.message.as_ref().map(pattern)),
            option("--author=", self.author.as_ref().map(pattern)),
            option("-S", self.code.as_ref()),
            option("--since=", at(&self.since, "00:00:00")),
            option("--until=", at(&self.until, "23:59:59")),
        ];
        command.extend(options.into_iter().flatten());
        match &self.revisions {
            Some(revisions) => command.push(revisions.into()),
            None => command.extend(ALL_REFS.map(OsString::from)),
        }
        command.extend(pathspec(self.path.as_deref()));
        command
    }
}

/// A basic regular expression for `text` in any ASCII case.
fn either_case(text: &str) -> String {
    let pattern = |letter: char| match letter {
        'a'..='z' | 'A'..='Z' => format!("[{}{}]", letter.to_lowercase(), letter.to_uppercase()),
        '.' | '[' | '\\' | '*' | '^' | '$' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(pattern).collect()
}

/// Gives a bare date a time, since git would take the present one. A sandbox's zone is UTC.
fn at(date: &Option<String>, time: &str) -> Option<String> {
    date.as_ref().map(|date| match date.contains('T') {
        true => date.clone(),
        false => format!("{date}T{time}Z"),
    })
}

impl Topic for Log {
    fn tool(&self) -> &'static str {
        "ffgit_log"
    }

    fn arguments(&self) -> Value {
        json!({
            "ref": self.revisions, "message": self.message, "author": self.author,
            "hash": self.prefix(), "path": self.path.as_deref().map(shown), "code": self.code,
            "since": self.since, "until": self.until, "limit": self.limit,
        })
    }

    fn git_arguments(&self) -> Vec<OsString> {
        if let Some((id, _)) = &self.hash {
            return words!["log", "-1", format!("--format={COMMIT_FORMAT}"), id];
        }
        let mut command = self.walk();
        command.insert(1, format!("-{}", self.limit()).into());
        command
    }

    fn expected(&self, output: &[u8], repo: &TestRepo) -> Value {
        let whole_log = self.hash.as_ref().map(|_| git(repo, self.walk()));
        let commits: Vec<_> = lines(whole_log.as_deref().unwrap_or(output))
            .into_iter()
            .filter(|line| line.starts_with(self.prefix().unwrap_or("").as_bytes()))
            .take(self.limit())
            .map(commit)
            .collect();
        json!({"commits": commits})
    }
}

pub struct LineHistory {
    pub commit: Option<String>,
    pub path: Vec<u8>,
    pub range: (usize, usize),
}

impl LineHistory {
    /// Starts a commit's line; no line of a patch starts this way.
    const MARKER: &str = "commit ";
}

impl Topic for LineHistory {
    fn tool(&self) -> &'static str {
        "ffgit_line_history"
    }

    fn arguments(&self) -> Value {
        let (start, end) = self.range;
        json!({"path": shown(&self.path), "start_line": start, "end_line": end, "ref": self.commit})
    }

    fn git_arguments(&self) -> Vec<OsString> {
        let (start, end) = self.range;
        let lines = native(&[format!("-L{start},{end}:").as_bytes(), &self.path].concat());
        let format = format!("--format={}{COMMIT_FORMAT}", Self::MARKER);
        words![
            "log",
            "-20",
            format,
            lines,
            self.commit.as_deref().unwrap_or("HEAD")
        ]
    }

    fn expected(&self, output: &[u8], _: &TestRepo) -> Value {
        let lines = lines(output);
        let commits: Vec<_> = lines
            .chunk_by(|_, next| !next.starts_with(Self::MARKER.as_bytes()))
            .map(|entry| {
                let mut commit = commit(&entry[0][Self::MARKER.len()..]);
                commit["patch"] = text(entry[1..].concat().trim_ascii_start()).into();
                commit
            })
            .collect();
        json!({"commits": commits})
    }
}
