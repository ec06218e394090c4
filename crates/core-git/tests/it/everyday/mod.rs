//! Staging, committing, branching and stashing, compared with what git does.

mod branch;
mod commit;
mod stage;
mod stash;

use gitward_core_git::change::{Action, CommitRequest, PathsRequest};
use gitward_testkit::TestRepo;

use crate::changing::*;
use crate::open;

fn paths(paths: &[&str]) -> PathsRequest {
    let paths = paths.iter().map(ToString::to_string).collect();
    PathsRequest { paths }
}

fn stage(named: &[&str]) -> Action {
    Action::Stage(paths(named))
}

fn unstage(named: &[&str]) -> Action {
    Action::Unstage(paths(named))
}

fn commit(message: &str, named: &[&str]) -> Action {
    Action::Commit(CommitRequest {
        message: message.into(),
        paths: paths(named).paths,
    })
}

fn remove(repo: &TestRepo, path: &str) {
    let path = repo.path().join(path);
    (std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path))).unwrap();
}
