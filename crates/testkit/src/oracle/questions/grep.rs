//! Literal text in tracked files.

use std::collections::HashSet;
use std::ffi::OsString;

use serde_json::{Value, json};

use super::{Topic, fields, git, number, option, pathspec, text, words};
use crate::TestRepo;
use crate::history::lines;
use crate::path::shown;

pub struct Grep {
    pub text: String,
    pub commit: Option<String>,
    pub path: Option<Vec<u8>>,
    pub ignore_case: bool,
    pub context_lines: Option<usize>,
}

impl Grep {
    fn command(&self, context_lines: Option<usize>) -> Vec<OsString> {
        let mut command = words!["grep", "-F", "-n", "-z", "-e", self.text];
        command.extend(self.ignore_case.then(|| "-i".into()));
        command.extend(option("-C", context_lines));
        command.extend(self.commit.iter().map(OsString::from));
        command.extend(pathspec(self.path.as_deref()));
        command
    }

    /// The path in `COMMIT:PATH` or `PATH`.
    fn path_in(&self, name: &[u8]) -> String {
        shown(&name[self.commit.as_ref().map_or(0, |commit| commit.len() + 1)..])
    }

    fn entry(&self, line: &[u8], context: bool) -> Value {
        let binary = line.strip_prefix(b"Binary file ");
        if let Some(name) = binary.and_then(|rest| rest.strip_suffix(b" matches\n")) {
            return json!({"path": self.path_in(name), "binary": true});
        }
        let [name, at, content] = fields(&line[..line.len() - 1], 0);
        let path = self.path_in(name);
        json!({"path": path, "line": number(at), "text": text(content), "context": context})
    }
}

impl Topic for Grep {
    fn tool(&self) -> &'static str {
        "ffgit_grep"
    }

    fn arguments(&self) -> Value {
        json!({
            "text": self.text, "ref": self.commit, "path": self.path.as_deref().map(shown),
            "ignore_case": self.ignore_case.then_some(true), "context_lines": self.context_lines,
        })
    }

    fn git_arguments(&self) -> Vec<OsString> {
        self.command(self.context_lines)
    }

    fn expected(&self, output: &[u8], repo: &TestRepo) -> Value {
        let (mut printed, mut matching) = (output.to_vec(), output.to_vec());
        if self.context_lines.is_some() {
            // With context and threads, git loses a first match that is in a binary file.
            let mut unthreaded = self.git_arguments();
            unthreaded.insert(1, "--threads=1".into());
            printed = git(repo, unthreaded);
            // With `-z`, git prints context just like a match.
            matching = git(repo, self.command(None));
        }
        let matching: HashSet<_> = lines(&matching).into_iter().collect();
        let matches: Vec<_> = (lines(&printed).into_iter())
            .filter(|line| line != b"--\n")
            .map(|line| self.entry(line, !matching.contains(line)))
            .collect();
        json!({"matches": matches})
    }
}
