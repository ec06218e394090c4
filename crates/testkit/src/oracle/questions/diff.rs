//! Changed files and their patches.

use std::ffi::OsString;

use serde_json::{Value, json};

use super::{Topic, change, date, fields, git, number, option, pathspec, text, words};
use crate::TestRepo;
use crate::path::{records, shown};

/// The options whose output [`files`] reads.
const LIST_FILES: [&str; 3] = ["--raw", "--numstat", "-z"];

/// The changes, each with its line counts unless it is binary.
fn files(listing: &[u8]) -> Vec<Value> {
    let mut records = records(listing).peekable();
    let mut files = Vec::new();
    while let Some(header) = records.next_if(|record| record.starts_with(b":")) {
        let letter = fields::<5>(header, b' ')[4][0];
        let old_path = (letter == b'R').then(|| records.next().unwrap());
        files.push(change(letter, records.next().unwrap(), old_path));
    }
    while let Some(record) = records.next() {
        let [added, deleted, path] = fields(record, b'\t');
        // A rename's two names follow as records of their own.
        let path = shown(if path.is_empty() {
            records.nth(1).unwrap()
        } else {
            path
        });
        let file = files.iter_mut().find(|file| file["path"] == path).unwrap();
        if added != b"-" {
            (file["added"], file["deleted"]) = (number(added).into(), number(deleted).into());
        }
    }
    files
}

#[derive(Default)]
pub struct Diff {
    pub staged: bool,
    pub from: Option<String>,
    pub to: Option<String>,
    pub path: Option<Vec<u8>>,
    pub context_lines: Option<usize>,
}

impl Diff {
    fn command(&self, options: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
        let mut command = words!["diff"];
        command.extend(options);
        command.extend(self.staged.then(|| "--staged".into()));
        command.extend(self.from.iter().chain(&self.to).map(OsString::from));
        command.extend(pathspec(self.path.as_deref()));
        command
    }
}

impl Topic for Diff {
    fn tool(&self) -> &'static str {
        "ffgit_diff"
    }

    fn arguments(&self) -> Value {
        json!({
            "staged": self.staged.then_some(true), "from": self.from, "to": self.to,
            "path": self.path.as_deref().map(shown), "context_lines": self.context_lines,
        })
    }

    fn git_arguments(&self) -> Vec<OsString> {
        self.command(option("-U", self.context_lines))
    }

    fn expected(&self, output: &[u8], repo: &TestRepo) -> Value {
        let listing = git(repo, self.command(LIST_FILES.map(OsString::from)));
        json!({"patch": text(output), "files": files(&listing)})
    }
}

pub struct Show {
    pub commit: String,
}

impl Topic for Show {
    fn tool(&self) -> &'static str {
        "ffgit_show_commit"
    }

    fn arguments(&self) -> Value {
        json!({"commit": self.commit})
    }

    fn git_arguments(&self) -> Vec<OsString> {
        let format = "--format=%H%x00%aN%x00%aE%x00%aI%x00%cN%x00%P%x00%B";
        let mut command = words!["show", "--diff-merges=first-parent", format, self.commit];
        command.extend(LIST_FILES.map(OsString::from));
        command
    }

    fn expected(&self, output: &[u8], _: &TestRepo) -> Value {
        let [
            id,
            author,
            email,
            authored,
            committer,
            parents,
            message,
            listing,
        ] = fields(output, 0);
        json!({
            "id": text(id), "author": text(author), "email": text(email), "date": date(authored),
            "committer": text(committer), "message": text(message),
            "parents": text(parents).split_whitespace().collect::<Vec<_>>(),
            "files": files(listing.trim_ascii_start()),
        })
    }
}
