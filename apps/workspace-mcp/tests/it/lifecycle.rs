//! Creating, removing and restoring worktrees through the tools.

use gitward_testkit::{McpClient, Opening, TestRepo, ToolFailure};
use serde_json::{Value, json};

use crate::{command, printed};

struct Agent {
    client: McpClient,
    repo: TestRepo,
}

impl Agent {
    fn new() -> Self {
        let repo = TestRepo::base();
        let server = command(&repo, &["stdio", "--permit", "worktrees,edit-hooks"]);
        let client = McpClient::stdio(server, Opening::Handshake);
        Self { client, repo }
    }

    fn create(&self, branch: &str) -> TestRepo {
        let created = self
            .client
            .call("create_worktree", json!({"newBranch": branch}));
        TestRepo::at(
            self.repo.sandbox(),
            created.unwrap()["worktreePath"].as_str().unwrap(),
        )
    }

    fn remove(&self, worktree: &TestRepo, mut options: Value) -> Result<Value, ToolFailure> {
        options["worktreePath"] = json!(worktree.path());
        self.client.call("remove_worktree", options)
    }

    fn restore(&self, removed: &Value) {
        printed(command(
            &self.repo,
            &["restore", removed["backup"].as_str().unwrap()],
        ));
    }

    fn branches(&self) -> String {
        self.repo.git(&["branch", "--format=%(refname:short)"])
    }
}

#[test]
fn an_unmerged_branch_stays_and_the_result_says_why() {
    let agent = Agent::new();
    let a = agent.create("a");
    a.commit_file("g", "g\n", "work");
    let removed = agent.remove(&a, json!({"deleteBranch": true})).unwrap();
    assert_eq!(removed["deleteBranch"], false);
    assert!(removed["warning"].is_string(), "{removed}");
    assert_eq!(agent.branches(), "a\nmain");
    assert!(!a.path().exists());
}

#[test]
fn a_merged_or_squashed_branch_goes_with_no_warning() {
    for how in ["--no-ff", "--squash"] {
        let agent = Agent::new();
        let a = agent.create("a");
        a.commit_file("g", "1\n", "one");
        a.commit_file("g", "2\n", "two");
        agent.repo.git(&["merge", "--no-commit", how, "a"]);
        agent.repo.commit_all("merge");
        let removed = agent.remove(&a, json!({"deleteBranch": true})).unwrap();
        assert_eq!(removed["deleteBranch"], true, "{removed}");
        assert!(removed["warning"].is_null());
        assert_eq!(agent.branches(), "main");
    }
}

#[test]
fn an_untracked_file_needs_force_and_comes_back() {
    let agent = Agent::new();
    let a = agent.create("a");
    a.write("notes.txt", "precious");
    let refused = agent.remove(&a, json!({})).unwrap_err();
    assert!(refused.message.contains("notes.txt"), "{refused}");
    let removed = agent.remove(&a, json!({"force": true})).unwrap();
    assert!(!a.path().exists());
    agent.restore(&removed);
    assert_eq!(a.read("notes.txt"), b"precious");
    assert_eq!(a.git(&["status", "--porcelain"]), "?? notes.txt");
}

#[test]
fn an_ignored_file_comes_back() {
    let agent = Agent::new();
    agent.repo.commit_file(".gitignore", "data/\n", "ignore");
    let a = agent.create("a");
    a.write("data/dev.sqlite", "rows");
    agent.restore(&agent.remove(&a, json!({})).unwrap());
    assert_eq!(a.read("data/dev.sqlite"), b"rows");
}

#[test]
fn sixteen_creations_at_once_all_succeed() {
    let agent = Agent::new();
    let start =
        |n| (agent.client).start_call("create_worktree", json!({"newBranch": format!("b{n}")}));
    for pending in (0..16).map(start).collect::<Vec<_>>() {
        let created = pending.tool_result().unwrap();
        let path = created["worktreePath"].as_str().unwrap();
        assert_eq!(
            TestRepo::at(agent.repo.sandbox(), path).git(&["status", "--porcelain"]),
            ""
        );
    }
    assert_eq!(agent.repo.git(&["worktree", "list"]).lines().count(), 17);
    assert_eq!(agent.repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_failed_creation_leaves_no_branch_or_folder() {
    let agent = Agent::new();
    agent
        .repo
        .commit_file(".gitattributes", "f filter=broken\n", "filter");
    agent.repo.git(&["config", "filter.broken.smudge", "false"]);
    agent
        .repo
        .git(&["config", "filter.broken.required", "true"]);
    (agent
        .client
        .call("create_worktree", json!({"newBranch": "x/a"})))
    .unwrap_err();
    assert_eq!(agent.branches(), "main");
    assert!(!agent.repo.path().join(".sproutgit/worktrees/x").exists());
    assert_eq!(agent.repo.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn removing_a_missing_worktree_clears_only_its_registration() {
    let agent = Agent::new();
    let [a, b] = ["a", "b"].map(|branch| agent.create(branch));
    for gone in [&a, &b] {
        std::fs::remove_dir_all(gone.path()).unwrap();
    }
    let list = || agent.client.call("list_worktrees", json!({})).unwrap();
    assert_eq!(list()[1]["missing"], true);
    agent.remove(&a, json!({})).unwrap();
    assert_eq!(crate::column(&list(), "branch"), json!(["main", "b"]));
}

#[cfg(unix)]
#[test]
fn a_locked_worktree_is_refused_before_any_hook_runs() {
    let agent = Agent::new();
    let a = agent.create("a");
    let script = r#"touch "$SPROUTGIT_WORKSPACE/ran""#;
    let hook = json!({"name": "h", "trigger": "before_worktree_remove", "script": script});
    agent.client.call("create_local_hook", hook).unwrap();
    a.git(&["worktree", "lock", "--reason", "busy", "."]);
    let refused = agent.remove(&a, json!({"force": true})).unwrap_err();
    assert!(refused.message.contains("busy"), "{refused}");
    assert!(!agent.repo.path().join("ran").exists());
    a.git(&["worktree", "unlock", "."]);
    agent.remove(&a, json!({"force": true})).unwrap();
    assert!(agent.repo.path().join("ran").exists());
}

#[cfg(unix)]
#[test]
fn a_folder_behind_a_symlink_is_untouched() {
    let agent = Agent::new();
    let a = agent.create("a");
    let outside = TestRepo::init(agent.repo.sandbox(), "outside", &[]);
    outside.write("kept", "kept");
    for name in ["link", "node_modules"] {
        std::os::unix::fs::symlink(outside.path(), a.path().join(name)).unwrap();
    }
    agent.remove(&a, json!({"force": true})).unwrap();
    printed(command(&agent.repo, &["trash", "--empty", "--yes"]));
    assert_eq!(outside.read("kept"), b"kept");
}
