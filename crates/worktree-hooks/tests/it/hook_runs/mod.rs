//! Hooks, run by real shells.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod log;
mod order;
mod shell;
mod switching;

use std::fs;
use std::path::Path;

use gitward_core_git::Engine;
use gitward_core_git::git_program::GitProgram;
use gitward_store::StateDir;
use gitward_testkit::TestRepo;
use gitward_worktree_hooks::hooks::{
    HookReport, HookRun, HookRunsRequest, ListHooksRequest, RanHook, RunHookRequest,
};
use gitward_worktree_hooks::{Caller, Result, Workspace};
use serde_json::{Value, json};

const BEFORE: &str = "before_worktree_switch";
const AFTER: &str = "after_worktree_switch";

/// A workspace with a second worktree, on the branch `team/topic`.
struct Scene {
    main: TestRepo,
    topic: TestRepo,
    workspace: Workspace,
}

impl Scene {
    /// The worktree has these hooks, all trusted.
    fn new(hooks: Value) -> Self {
        let scene = Self::untrusted(hooks);
        scene.trust_all_but("");
        scene
    }

    /// Hooks that give no trigger get [`AFTER`].
    fn untrusted(mut hooks: Value) -> Self {
        let main = TestRepo::base();
        let sandbox = main.sandbox();
        // The name shows up any value that is pasted into a script.
        let topic = TestRepo::at(sandbox, sandbox.root().join("it's $(a) topic"));
        let path = text(topic.path());
        main.git(&["worktree", "add", "-q", "-b", "team/topic", &path]);
        for hook in hooks.as_array_mut().unwrap() {
            let fields = hook.as_object_mut().unwrap();
            fields.entry("trigger").or_insert(AFTER.into());
        }
        let file = json!({"version": 1, "hooks": hooks});
        topic.write("sproutgit.hooks.json", file.to_string());
        let state = StateDir::at(sandbox.state()).unwrap();
        let workspace = Workspace::discover(Engine::default(), state, main.path()).unwrap();
        Self {
            workspace: workspace.with_git(GitProgram::with_env(sandbox.env())),
            main,
            topic,
        }
    }

    fn trust_all_but(&self, name: &str) {
        let worktree_path = Some(text(self.topic.path()));
        let request = ListHooksRequest { worktree_path };
        let list = self.workspace.list_hooks(&request).unwrap();
        assert_eq!(list.repo_file_error, None);
        for hook in list.hooks.iter().filter(|it| it.definition.name != name) {
            self.workspace.trust(hook).unwrap();
        }
    }

    fn try_switch(&self, session: Option<&str>) -> Result<Vec<HookReport>> {
        let switched = (self.workspace).switch("team/topic", self.main.path(), session)?;
        assert_eq!(switched.path, self.topic.path());
        Ok(switched.hooks)
    }

    fn switch(&self) -> Vec<HookReport> {
        self.try_switch(None).unwrap()
    }

    fn request(&self, name: &str) -> RunHookRequest {
        RunHookRequest {
            hook_id: format!("repo:{name}"),
            worktree_path: text(self.topic.path()),
            initiating_worktree_path: None,
        }
    }

    fn run(&self, name: &str) -> Result<RanHook> {
        self.workspace.run_hook(&self.request(name), Caller::Person)
    }

    fn runs(&self, limit: Option<u32>, wait_seconds: Option<u32>) -> Vec<HookRun> {
        let request = HookRunsRequest {
            worktree_path: text(self.topic.path()),
            limit,
            wait_seconds,
        };
        self.workspace.list_hook_runs(&request).unwrap()
    }

    /// What hooks have written to the file `trace` in the worktree.
    fn trace(&self) -> String {
        fs::read_to_string(self.topic.path().join("trace")).unwrap_or_default()
    }
}

fn text(path: &Path) -> String {
    path.to_str().unwrap().to_owned()
}

/// Such as `a:success b:skipped`.
fn outcomes<'a>(reports: impl IntoIterator<Item = &'a HookReport>) -> String {
    let outcome = |report: &HookReport| format!("{}:{}", report.hook_name, report.status.as_str());
    let outcomes: Vec<_> = reports.into_iter().map(outcome).collect();
    outcomes.join(" ")
}

fn reason(report: &HookReport) -> &str {
    report.error_message.as_deref().unwrap()
}

#[track_caller]
fn eventually(mut condition: impl FnMut() -> bool) {
    for _ in 0..1500 {
        if condition() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("it never happened");
}
