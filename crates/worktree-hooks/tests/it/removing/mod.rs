//! Removing, restoring and pruning worktrees that git made.

mod branches;
mod hooks;
mod refusals;
mod restoring;
mod trash;

use gitward_core_git::git_program::GitProgram;
use gitward_core_git::{Engine, EngineOptions};
use gitward_store::StateDir;
use gitward_testkit::TestRepo;
use gitward_worktree_hooks::{Caller, RemoveRequest, Removed, Restored, Result, Workspace};
use serde_json::{Value, json};

struct Project {
    main: TestRepo,
    workspace: Workspace,
}

impl Project {
    fn new() -> Self {
        let main = TestRepo::base();
        main.commit_file(
            ".gitignore",
            "/data\nnode_modules\ntarget\n.sproutgit\n",
            "ignore",
        );
        Self::around(main)
    }

    fn around(main: TestRepo) -> Self {
        let state = StateDir::at(main.sandbox().state()).expect("a state folder");
        let engine = Engine::new(EngineOptions {
            user_config: false,
            ..EngineOptions::default()
        });
        let workspace = Workspace::discover(engine, state, main.path()).expect("a workspace");
        let workspace = workspace.with_git(GitProgram::with_env(main.sandbox().env()));
        Self { main, workspace }
    }

    fn add(&self, branch: &str) -> TestRepo {
        let path = self.workspace.managed_folder().join(branch);
        self.main
            .git(&["worktree", "add", "-qb", branch, &path.to_string_lossy()]);
        TestRepo::at(self.main.sandbox(), path)
    }

    /// A worktree with the submodule `sub` checked out.
    fn add_with_submodule(&self, branch: &str) -> (TestRepo, TestRepo) {
        let library = TestRepo::init(self.main.sandbox(), "library", &[]);
        library.commit_file("lib", "lib\n", "library");
        let local = ["-c", "protocol.file.allow=always", "submodule"];
        (self.main).git(
            &[
                &local[..],
                &["add", &library.path().to_string_lossy(), "sub"],
            ]
            .concat(),
        );
        self.main.commit_all("add a submodule");
        let worktree = self.add(branch);
        worktree.git(&[&local[..], &["update", "--init"]].concat());
        let inner = TestRepo::at(self.main.sandbox(), worktree.path().join("sub"));
        (worktree, inner)
    }

    fn try_remove(&self, worktree: &TestRepo, mut options: Value) -> Result<Removed> {
        options["worktreePath"] = json!(worktree.path());
        let request: RemoveRequest = serde_json::from_value(options).expect("a request");
        self.workspace.remove_worktree(&request, Caller::Agent)
    }

    fn remove(&self, worktree: &TestRepo, options: Value) -> Removed {
        let removed = self.try_remove(worktree, options).expect("a removal");
        self.workspace.wait_for_hooks();
        assert!(!worktree.path().exists());
        removed
    }

    #[track_caller]
    fn assert_refused(&self, worktree: &TestRepo, options: Value, code: &str, cause: &str) {
        let error = self.try_remove(worktree, options).expect_err("a refusal");
        assert_eq!(error.code(), code, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
        assert!(worktree.path().join(".git").exists());
    }

    fn restore(&self, removed: &Removed) -> (TestRepo, Restored) {
        let id = removed.backup.as_ref().expect("a backup");
        let restored = self.workspace.restore(id).expect("a restore");
        (
            TestRepo::at(self.main.sandbox(), &restored.worktree_path),
            restored,
        )
    }

    fn collect_garbage(&self) {
        self.main
            .git(&["reflog", "expire", "--expire=now", "--all"]);
        self.main.git(&["gc", "--quiet", "--prune=now"]);
        self.main.git(&["worktree", "prune"]);
        self.main.git(&["clean", "-xdfq"]);
    }

    fn has_branch(&self, name: &str) -> bool {
        !self.main.git(&["branch", "--list", name]).is_empty()
    }
}

fn forced() -> Value {
    json!({"force": true, "deleteBranch": true})
}
