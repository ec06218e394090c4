//! Creates a worktree, with a hook of the program's own and one that the repository brings.

#![allow(clippy::print_stdout, reason = "an example shows what it did")]

use std::path::Path;

use gitward_examples::{Result, Scratch};
use gitward_worktree_hooks::hooks::{Definition, ListHooksRequest, RunStatus, Trigger};
use gitward_worktree_hooks::{Caller, CreateRequest, StateDir, Workspace};

const SHARED_HOOKS: &str = r#"{"version": 1, "hooks": [
  {"name": "seed", "trigger": "after_worktree_create", "script": "echo rows > seed.db"}
]}"#;

fn main() -> Result {
    let scratch = Scratch::new()?;
    scratch.commit("sproutgit.hooks.json", SHARED_HOOKS, "Share a hook")?;
    let state = StateDir::at(scratch.path("state"))?;
    let workspace = Workspace::discover(scratch.engine(), state, scratch.repo())?
        .with_git(scratch.git_program());

    // A local hook is trusted by the act of adding it.
    let greet = Definition::new("greet", Trigger::AfterWorktreeCreate, "echo hello");
    workspace.create_local_hook(&greet)?;

    // A repository's hook is skipped until it is trusted. Show a person its script first.
    let listed = workspace.list_hooks(&ListHooksRequest {
        worktree_path: Some(".".into()),
    })?;
    let seed = listed.find("repo:seed")?;
    assert!(!seed.trusted);
    workspace.trust(seed)?;

    // `Caller::Person` waits for the hooks, however long they take.
    let request = CreateRequest {
        new_branch: Some("feature".into()),
        ..CreateRequest::default()
    };
    let created = workspace.create_worktree(&request, Caller::Person)?;
    println!("{} is in {}", created.branch, created.worktree_path);
    for hook in &created.hooks {
        println!("{}: {}", hook.hook_id, hook.status.as_str());
        assert_eq!(hook.status, RunStatus::Success);
    }
    assert_eq!(created.hooks.len(), 2);
    assert!(Path::new(&created.worktree_path).join("seed.db").exists());
    Ok(())
}
