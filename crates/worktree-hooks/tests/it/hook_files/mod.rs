//! The two hook files: reading, editing and trusting what is in them.

mod editing;
mod reading;
mod trust;

use gitward_core_git::Engine;
use gitward_store::StateDir;
use gitward_testkit::TestRepo;
use gitward_worktree_hooks::hooks::{Definition, Hook, HookList, ListHooksRequest, Trigger};
use gitward_worktree_hooks::{Result, Workspace};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const LOCAL: &str = ".sproutgit/local-hooks.json";
const REPO: &str = "sproutgit.hooks.json";

struct Project {
    repo: TestRepo,
    workspace: Workspace,
}

impl Project {
    fn new() -> Self {
        Self::around(TestRepo::base())
    }

    fn around(repo: TestRepo) -> Self {
        let state = StateDir::at(repo.sandbox().state()).expect("a state folder");
        let workspace = Workspace::discover(Engine::default(), state, repo.path());
        Self {
            workspace: workspace.expect("a workspace"),
            repo,
        }
    }

    fn write(&self, file: &str, hooks: Value) {
        (self.repo).write(file, json!({"version": 1, "hooks": hooks}).to_string());
    }

    fn list_in(&self, worktree: &str) -> HookList {
        let worktree_path = Some(worktree.to_owned());
        (self.workspace)
            .list_hooks(&ListHooksRequest { worktree_path })
            .expect("a list")
    }

    fn list(&self) -> HookList {
        self.list_in(".")
    }

    fn hook(&self, id: &str) -> Hook {
        self.list().find(id).expect("the hook").clone()
    }

    fn update(&self, arguments: Value) -> Result<String> {
        Ok(self
            .workspace
            .update_local_hook(&request(arguments))?
            .updated)
    }
}

fn manual(name: &str) -> Definition {
    Definition::new(name, Trigger::Manual, "true")
}

fn after(name: &str, dependency: &str) -> Definition {
    Definition {
        depends_on: vec![dependency.to_owned()],
        ..manual(name)
    }
}

fn request<T: DeserializeOwned>(arguments: Value) -> T {
    serde_json::from_value(arguments).expect("a request")
}

/// For every field, a value that [`manual`] does not give it.
fn other_values() -> serde_json::Map<String, Value> {
    let values: serde_json::Map<_, _> = request(json!({
        "name": "other", "trigger": "before_worktree_switch", "script": "echo \"é\\\"\n\tls",
        "executionTarget": "workspace", "shell": "pwsh", "enabled": false, "critical": true,
        "timeoutSeconds": 86400, "dependsOn": ["first"], "switchOncePerSession": true,
        "switchRunOnCreate": false, "switchRunOnDelete": true, "scope": "workspace",
        "keepOpenOnCompletion": true,
    }));
    let defaults: serde_json::Map<_, _> = request(json!(manual("a")));
    assert!(values.keys().eq(defaults.keys()), "a field is not covered");
    values
}
