//! Unpacks what gitward once stored, from the text files in `tests/fixtures`.
//!
//! A fixture is a description and then sections. Each starts with `== KIND PATH`, the path being
//! relative to a sandbox:
//!
//! | Kind | Becomes |
//! |---|---|
//! | `file`, `line` | A file; a `line` has no final newline |
//! | `folder` | An empty folder |
//! | `sql` | A database, from what `sqlite3 FILE .dump` prints and its `user_version` |
//! | `blob`, `blob-line`, `tree`, `commit` | A loose object in that folder, from `git cat-file -p` |
//! | `index` | An index, from `git ls-files --stage` |
//!
//! `{root}` is the sandbox, `{root bytes}` the same as numbers, `{workspace}` the name of the
//! workspace's state folder, and `{now}` the name of a trash entry that is not yet due.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::UNIX_EPOCH;

use gitward_testkit::{TestRepo, binary};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The name of each database, with a command that lists what it holds.
pub const DATABASES: [(&str, &str); 4] = [
    ("approval.db", "approval-mcp history --json"),
    ("hook-runs.db", "workspace-mcp runs --json"),
    ("reports.db", "workspace-mcp reports --json"),
    ("sync.db", "sync-mcp list --json"),
];

/// A sandbox with the fixtures' repository.
pub struct Site {
    pub repo: TestRepo,
}

pub fn file_of(fixture: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{fixture}.txt"))
}

/// The fixtures `NAME-1`, `NAME-2` and so on.
pub fn versions(name: &str) -> Vec<String> {
    let all = (1..).map(|version| format!("{name}-{version}"));
    all.take_while(|it| file_of(it).exists()).collect()
}

impl Site {
    pub fn with(fixtures: &[&str]) -> Self {
        let site = Self {
            repo: TestRepo::empty(),
        };
        site.unpack("repository");
        site.repo.git(&["reset", "--quiet", "--hard"]);
        fixtures.iter().for_each(|fixture| site.unpack(fixture));
        site
    }

    /// One of the binaries with its arguments, in the repository.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = self.repo.sandbox().command(binary(words.next().unwrap()));
        command.args(words).current_dir(self.repo.path());
        command
    }

    #[track_caller]
    pub fn printed(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    #[track_caller]
    pub fn listed(&self, line: &str) -> Value {
        serde_json::from_str(&self.printed(line)).unwrap()
    }

    pub fn database(&self, name: &str) -> PathBuf {
        let all = walkdir::WalkDir::new(self.repo.sandbox().state());
        let mut files = all.into_iter().map(|found| found.unwrap().into_path());
        files.find(|file| file.ends_with(name)).unwrap()
    }

    fn unpack(&self, fixture: &str) {
        let root = self.repo.sandbox().root().to_str().unwrap();
        let numbers = Vec::from_iter(root.bytes().map(|byte| byte.to_string()));
        let workspace = Sha256::digest(self.repo.path().to_str().unwrap());
        let now = UNIX_EPOCH.elapsed().unwrap().as_millis();
        let text = (fs::read_to_string(file_of(fixture)).unwrap())
            .replace("{root}", root)
            .replace("{root bytes}", &numbers.join(","))
            .replace("{workspace}", &hex::encode(&workspace[..16]))
            .replace("{now}", &format!("{now:x}"));
        for section in text.trim_end_matches('\n').split("\n== ").skip(1) {
            let section = format!("{section}\n");
            let (heading, body) = section.split_once('\n').unwrap();
            let (kind, path) = heading.split_once(' ').unwrap();
            self.write(kind, &Path::new(root).join(path), body);
        }
    }

    fn write(&self, kind: &str, path: &Path, body: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let object = |args: &[&str], body| {
            fs::create_dir_all(path).unwrap();
            self.feed_git(args, ("GIT_OBJECT_DIRECTORY", path), body);
        };
        match kind {
            "file" => fs::write(path, body).unwrap(),
            "line" => fs::write(path, body.trim_end()).unwrap(),
            "folder" => fs::create_dir(path).unwrap(),
            "sql" => (rusqlite::Connection::open(path)
                .unwrap()
                .execute_batch(body))
            .unwrap(),
            "blob" | "commit" => object(&["hash-object", "-w", "--stdin", "-t", kind], body),
            "blob-line" => object(&["hash-object", "-w", "--stdin"], body.trim_end()),
            "tree" => object(&["mktree", "--missing"], body),
            "index" => {
                let args = ["update-index", "--index-info"];
                self.feed_git(&args, ("GIT_INDEX_FILE", path), body);
            }
            other => panic!("{other} is no kind of section"),
        }
    }

    fn feed_git(&self, args: &[&str], (variable, value): (&str, &Path), input: &str) {
        let file = self.repo.sandbox().root().join("input");
        fs::write(&file, input).unwrap();
        let mut git = self.repo.git_command(args);
        let git = git.env(variable, value).stdin(File::open(file).unwrap());
        let Output { status, stderr, .. } = git.output().unwrap();
        assert!(status.success(), "{}", stderr.escape_ascii());
    }
}
