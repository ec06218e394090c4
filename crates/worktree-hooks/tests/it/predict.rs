//! Who would conflict with whom.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

use gitward_core_git::{Engine, EngineOptions, printed_folder};
use gitward_store::StateDir;
use gitward_testkit::{Fingerprint, TestRepo};
use gitward_worktree_hooks::{PredictRequest, Predictions, Workspace};
use serde_json::{Value, json};

fn workspace(repo: &TestRepo) -> Workspace {
    let engine = Engine::new(EngineOptions {
        user_config: false,
        ..EngineOptions::default()
    });
    Workspace::discover(
        engine,
        StateDir::at(repo.sandbox().state()).unwrap(),
        repo.path(),
    )
    .unwrap()
}

fn add_worktree(repo: &TestRepo, branch: &str) -> TestRepo {
    let folder = repo.sandbox().root().join(branch);
    repo.git(&[
        "worktree",
        "add",
        "--quiet",
        "-b",
        branch,
        folder.to_str().unwrap(),
    ]);
    TestRepo::at(repo.sandbox(), folder)
}

fn path(worktree: &TestRepo) -> String {
    printed_folder(worktree.path())
}

fn predict(
    workspace: &Workspace,
    worktree: &str,
    against: Option<&str>,
) -> gitward_worktree_hooks::Result<Predictions> {
    workspace.predict_conflicts(&PredictRequest {
        worktree_path: worktree.to_owned(),
        against: against.map(str::to_owned),
    })
}

fn as_json(workspace: &Workspace, worktree: &TestRepo, against: Option<&str>) -> Value {
    json!(predict(workspace, &path(worktree), against).unwrap())
}

#[test]
fn conflicts_are_named_once_and_nothing_is_written() {
    let repo = TestRepo::base();
    let [a, b, clean, gone] = ["a", "b", "clean", "gone"].map(|name| add_worktree(&repo, name));
    repo.commit_file("f", "main\n", "on main");
    a.write("f", "a\n");
    a.write("new", "a\n");
    b.commit_file("new", "b\n", "on b");
    clean.write("elsewhere", "clean\n");
    gone.commit_file("f", "gone\n", "on gone");
    std::fs::remove_dir_all(gone.path()).unwrap();
    let workspace = workspace(&repo);
    let before = Fingerprint::of(repo.sandbox().root());

    let with_main = json!({"with": "main", "files": ["f"]});
    let with_b = json!({"with": path(&b), "branch": "b", "files": ["new"]});
    assert_eq!(
        as_json(&workspace, &a, None),
        json!({"conflicts": [with_main, with_b]})
    );
    assert_eq!(as_json(&workspace, &clean, None), json!({"conflicts": []}));
    assert_eq!(
        as_json(&workspace, &a, Some("gone")),
        json!({"conflicts": [{"with": "gone", "files": ["f"]}]})
    );
    assert_eq!(
        predict(&workspace, &path(&a), Some("nowhere"))
            .unwrap_err()
            .code(),
        "unknown_revision"
    );
    assert_eq!(
        predict(&workspace, &path(&gone), None).unwrap_err().code(),
        "missing_worktree"
    );
    let all = workspace.predict_all_conflicts().unwrap();
    assert_eq!(all.len(), 4);
    for one in all {
        assert_eq!(
            one.predictions,
            predict(&workspace, &one.worktree_path, None).unwrap()
        );
    }
    before.assert_unchanged();

    repo.write("new", "main\n");
    let with_checkout = json!({"with": path(&repo), "branch": "main", "files": ["f", "new"]});
    assert_eq!(
        as_json(&workspace, &a, None),
        json!({"conflicts": [with_main, with_checkout, with_b]})
    );
}

#[test]
fn a_damaged_worktree_is_named_and_hides_no_other() {
    let repo = TestRepo::base();
    let [a, damaged] = ["a", "damaged"].map(|name| add_worktree(&repo, name));
    repo.commit_file("f", "main\n", "on main");
    a.write("f", "a\n");
    repo.write(".git/worktrees/damaged/index", "not an index");
    assert_eq!(
        as_json(&workspace(&repo), &a, None),
        json!({"conflicts": [{"with": "main", "files": ["f"]}], "unchecked": [path(&damaged)]})
    );
}
