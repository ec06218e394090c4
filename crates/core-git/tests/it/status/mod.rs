//! Status, with `git status` as the oracle.

mod cases;
#[cfg(unix)]
mod churn;
mod filters;
mod submodules;
#[cfg(unix)]
mod unix;

use std::fs::File;
use std::time::{Duration, SystemTime};

use gitward_core_git::{Engine, PorcelainEntry, Status};
use gitward_testkit::TestRepo;

/// A repository, and an engine that keeps its caches from one question to the next.
struct Live {
    repo: TestRepo,
    engine: Engine,
}

impl std::ops::Deref for Live {
    type Target = TestRepo;

    fn deref(&self) -> &TestRepo {
        &self.repo
    }
}

impl Live {
    fn new(repo: TestRepo) -> Self {
        let engine = crate::engine();
        Self { repo, engine }
    }

    /// Commits enough files for the worktree to be watched, where it can be.
    fn watched(repo: TestRepo) -> Self {
        let live = Self::new(repo);
        for number in 0..520 {
            let path = format!("padding/{}/{number}", number % 4);
            live.write(&path, "padding\n");
            live.set_modified(&path, 0);
        }
        live.commit_all("padding");
        live.ours();
        live.ours();
        live
    }

    fn status(&self) -> Status {
        self.engine.open(self.path()).unwrap().status().unwrap()
    }

    fn ours(&self) -> Vec<String> {
        let line = |entry: PorcelainEntry| {
            let from = (entry.original_path).map_or(String::new(), |from| format!(" <- {from}"));
            format!("{}{} {}{from}", entry.index, entry.worktree, entry.path)
        };
        let entries = self.engine.open(self.path()).unwrap().porcelain_status();
        entries.unwrap().into_iter().map(line).collect()
    }

    fn gits(&self) -> Vec<String> {
        let output = self.git(&[
            "--no-optional-locks",
            "status",
            "--porcelain",
            "-z",
            "-uall",
        ]);
        let mut fields = output.split_terminator('\0');
        let mut lines = Vec::new();
        while let Some(line) = fields.next() {
            lines.push(match line[..2].contains('R') {
                true => format!("{line} <- {}", fields.next().unwrap()),
                false => line.to_owned(),
            });
        }
        lines
    }

    /// Checks that both git and the engine give `lines`.
    #[track_caller]
    fn expect(&self, lines: &[&str]) {
        assert_eq!(self.gits(), lines, "git");
        assert_eq!(self.ours(), lines, "engine");
    }

    /// Runs git with space-separated arguments.
    fn run(&self, command: &str) {
        self.git(&command.split(' ').collect::<Vec<_>>());
    }

    /// Dates a file to some seconds after a moment long past.
    fn set_modified(&self, path: &str, seconds: u64) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000 + seconds);
        let file = File::options().write(true).open(self.path().join(path));
        file.unwrap().set_modified(time).unwrap();
    }

    fn remove(&self, path: &str) {
        let path = self.path().join(path);
        let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
    }
}

#[test]
fn a_read_starts_again_if_git_moved_on_meanwhile() {
    let repo = TestRepo::base();
    let opened = crate::open(&repo);
    repo.write("f", "edited\n");
    for command in [&["add", "f"][..], &["reset", "--soft", "HEAD@{1}"]] {
        let has_run = std::cell::Cell::new(false);
        let status = opened.at_one_moment(|| {
            let status = opened.status().unwrap();
            if !has_run.replace(true) {
                repo.git(command);
            }
            status
        });
        assert_eq!(status, opened.status().unwrap());
        repo.commit_all("Edit");
    }
}
