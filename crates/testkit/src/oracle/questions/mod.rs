//! For each tool: its call, the git command that a person would run instead, and that command's
//! output read as the tool's answer.

mod blame;
mod diff;
mod grep;
mod log;
mod status;

use std::ffi::OsString;
use std::process::Command;

use serde_json::{Value, json};

pub(super) use self::blame::Blame;
pub(super) use self::diff::{Diff, Show};
pub(super) use self::grep::Grep;
pub(super) use self::log::{LineHistory, Log};
pub(super) use self::status::{Branches, Conflicts, Status};
use crate::TestRepo;
use crate::path::{native, shown};

/// Where the default log starts. HEAD may be unborn.
pub(super) const ALL_REFS: [&str; 5] = [
    "--ignore-missing",
    "HEAD",
    "--branches",
    "--remotes",
    "--tags",
];

/// One question, as a tool and as git take it.
pub(super) trait Topic {
    fn tool(&self) -> &'static str;

    /// The tool's arguments; those that are `null` are left out.
    fn arguments(&self) -> Value {
        json!({})
    }

    /// The command that the benchmark times.
    fn git_arguments(&self) -> Vec<OsString>;

    /// What the tool's answer must hold, given that command's output. It may ask git for more.
    fn expected(&self, output: &[u8], repo: &TestRepo) -> Value;

    /// The tool's answer in the shape of [`expected`](Self::expected).
    fn comparable(&self, answer: Value) -> Value {
        answer
    }
}

/// A command line from strings and paths.
macro_rules! words {
    ($($word:expr),* $(,)?) => {
        vec![$(AsRef::<std::ffi::OsStr>::as_ref(&$word).to_owned()),*]
    };
}
pub(super) use words;

pub(super) fn git_command(repo: &TestRepo, arguments: Vec<OsString>) -> Command {
    let mut command = repo.git_command(&["--literal-pathspecs"]);
    command.args(arguments);
    command
}

/// What git prints, which is nothing if it fails.
pub(super) fn git(repo: &TestRepo, arguments: Vec<OsString>) -> Vec<u8> {
    git_command(repo, arguments).output().unwrap().stdout
}

/// An option with its value attached, if there is a value.
fn option(name: &str, value: Option<impl std::fmt::Display>) -> Option<OsString> {
    value.map(|value| format!("{name}{value}").into())
}

/// The end of a command line: `--` and perhaps a path.
fn pathspec(path: Option<&[u8]>) -> impl Iterator<Item = OsString> {
    std::iter::once("--".into()).chain(path.map(|path| native(path).into()))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Splits off `N - 1` fields and the rest.
fn fields<const N: usize>(record: &[u8], separator: u8) -> [&[u8]; N] {
    let fields: Vec<_> = record.splitn(N, |&byte| byte == separator).collect();
    let unreadable = |_| panic!("git printed {:?}, not {N} fields", text(record));
    fields.try_into().unwrap_or_else(unreadable)
}

fn number(digits: &[u8]) -> i64 {
    text(digits).parse().unwrap()
}

/// A date from `%aI`, with UTC as an offset like any other.
fn date(iso: &[u8]) -> String {
    text(iso).replace('Z', "+00:00")
}

/// A change, from git's status letter.
fn change(letter: u8, path: &[u8], old_path: Option<&[u8]>) -> Value {
    let status = match letter {
        b'A' => "added",
        b'M' => "modified",
        b'D' => "deleted",
        b'R' => "renamed",
        b'T' => "type_changed",
        _ => panic!("git printed the status {}", letter as char),
    };
    let old_path = old_path.filter(|_| letter == b'R');
    json!({"path": shown(path), "status": status, "old_path": old_path.map(shown)})
}
