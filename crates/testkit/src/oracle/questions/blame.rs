//! Who last changed each line.

use std::collections::BTreeSet;
use std::ffi::OsString;

use serde_json::{Map, Value, json};

use super::log::{COMMIT_FORMAT, commit};
use super::{Topic, fields, git, number, option, pathspec, text, words};
use crate::TestRepo;
use crate::history::lines;
use crate::path::shown;

/// How many lines the tool gives when no range is asked for.
const MOST_LINES: usize = 2_000;

pub struct Blame {
    pub commit: Option<String>,
    pub path: Vec<u8>,
    pub range: Option<(usize, usize)>,
    pub line_count: usize,
}

impl Topic for Blame {
    fn tool(&self) -> &'static str {
        "ffgit_blame"
    }

    fn arguments(&self) -> Value {
        let (start, end) = self.range.unzip();
        json!({"path": shown(&self.path), "ref": self.commit, "start_line": start, "end_line": end})
    }

    fn git_arguments(&self) -> Vec<OsString> {
        let range = (self.range).or((self.line_count > MOST_LINES).then_some((1, MOST_LINES)));
        let mut command = words!["blame", "--porcelain"];
        command.extend(option(
            "-L",
            range.map(|(start, end)| format!("{start},{end}")),
        ));
        command.extend(self.commit.iter().map(OsString::from));
        command.extend(pathspec(Some(&self.path)));
        command
    }

    fn expected(&self, output: &[u8], repo: &TestRepo) -> Value {
        let output = lines(output);
        // Each entry is a header, perhaps facts about its commit, and the line after a tab.
        let entries = output.split_inclusive(|line| line.starts_with(b"\t"));
        let lines: Vec<_> = entries
            .map(|entry| {
                let [id, _, numbers] = fields(entry[0].trim_ascii_end(), b' ');
                let at = number(numbers.split(|&byte| byte == b' ').next().unwrap());
                let id = id.iter().any(|&digit| digit != b'0').then(|| text(id));
                line(at, id.into(), &text(&entry[entry.len() - 1][1..]))
            })
            .collect();
        let ids = lines.iter().filter_map(|line| line["commit"].as_str());
        json!({"lines": lines, "commits": commits(repo, ids.collect())})
    }

    fn comparable(&self, answer: Value) -> Value {
        let mut lines = Vec::new();
        for hunk in answer["hunks"].as_array().unwrap() {
            let id = match hunk["commit"].as_str() {
                Some(short) => answer["commits"][short]
                    .get("id")
                    .unwrap_or(&hunk["commit"]),
                None => &Value::Null,
            };
            let texts = hunk["text"].as_str().unwrap().split_inclusive('\n');
            let numbers = hunk["start_line"].as_i64().unwrap()..=hunk["end_line"].as_i64().unwrap();
            let texts = texts.chain(std::iter::repeat("(the hunk's text ends early)"));
            lines.extend(
                numbers
                    .zip(texts)
                    .map(|(at, text)| line(at, id.clone(), text)),
            );
        }
        let commits = answer["commits"]
            .as_object()
            .into_iter()
            .flat_map(Map::values);
        json!({"lines": lines, "commits": by_id(commits.cloned())})
    }
}

/// git ends every line with a newline, even one that had none.
fn line(number: i64, commit: Value, text: &str) -> Value {
    json!({"line": number, "commit": commit, "text": text.strip_suffix('\n').unwrap_or(text)})
}

fn commits(repo: &TestRepo, ids: BTreeSet<&str>) -> Map<String, Value> {
    if ids.is_empty() {
        return Map::new();
    }
    let mut command = words!["log", "--no-walk", format!("--format={COMMIT_FORMAT}")];
    command.extend(ids.into_iter().map(OsString::from));
    by_id(lines(&git(repo, command)).into_iter().map(commit))
}

fn by_id(commits: impl Iterator<Item = Value>) -> Map<String, Value> {
    let keyed = |commit: Value| (commit["id"].as_str().unwrap_or("").to_owned(), commit);
    commits.map(keyed).collect()
}
