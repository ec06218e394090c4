//! The app, its clients and the tools, on real sockets, databases and repositories.

#![allow(clippy::unwrap_used)]

mod deciding;
mod lifetime;
mod policy;
#[cfg(unix)]
mod running;
#[cfg(unix)]
mod socket;
#[cfg(feature = "mcp")]
mod tools;

use std::time::Duration;

use gitward_change_approval::{
    App, AppClient, AppOptions, Policy, Progress, Proposal, Result, State,
};
use gitward_core_git::change::{Action, CommitRequest, PathsRequest};
use gitward_core_git::git_program::GitProgram;
use gitward_core_git::{Access, Cancel, Engine, EngineOptions};
use gitward_store::StateDir;
use gitward_testkit::TestRepo;

/// Long enough for anything that is going to end.
const WAIT: Duration = Duration::from_secs(40);

/// A repository whose file `f` has been edited, and a running app.
struct Scene {
    app: App,
    state: StateDir,
    repo: TestRepo,
}

impl Scene {
    fn new(policy: Option<Policy>) -> Self {
        let repo = TestRepo::base();
        repo.write("f", "edited\n");
        let state = StateDir::at(repo.sandbox().state()).unwrap();
        let app = App::start(
            &state,
            AppOptions {
                policy,
                ..options(&repo)
            },
        )
        .unwrap();
        Self { app, state, repo }
    }

    fn connect(&self) -> AppClient {
        AppClient::connect(self.state.path()).unwrap()
    }

    /// A linked worktree, with `f` edited too.
    fn worktree(&self, name: &str) -> TestRepo {
        let path = self.repo.sandbox().root().join(name);
        self.repo
            .git(&["worktree", "add", "--quiet", path.to_str().unwrap()]);
        let linked = TestRepo::at(self.repo.sandbox(), path);
        linked.write("f", name);
        linked
    }

    fn state_of(&self, id: &str) -> &'static str {
        self.app.request(id).unwrap().state.name()
    }

    fn end_of(&self, id: &str) -> &'static str {
        self.app.wait(id).unwrap().state.name()
    }
}

fn engine() -> Engine {
    Engine::new(EngineOptions {
        user_config: false,
        ..EngineOptions::default()
    })
}

fn options(repo: &TestRepo) -> AppOptions {
    AppOptions {
        engine: engine(),
        git: GitProgram::with_env(repo.sandbox().env()),
        ..AppOptions::default()
    }
}

fn access(repo: &TestRepo) -> Access {
    Access::new(engine(), &[repo.path()]).unwrap()
}

fn stage(path: &str) -> Action {
    Action::Stage(PathsRequest {
        paths: vec![path.into()],
    })
}

fn commit(path: &str) -> Action {
    Action::Commit(CommitRequest {
        message: format!("Change {path}"),
        paths: vec![path.into()],
    })
}

fn proposal(repo: &TestRepo, action: Action) -> Proposal {
    let access = access(repo);
    Proposal::new(&access, &access.open(Some(repo.path())).unwrap(), action).unwrap()
}

fn ask_within(
    client: &AppClient,
    repo: &TestRepo,
    action: Action,
    wait: Duration,
) -> Result<Progress> {
    client.ask(proposal(repo, action), wait, &Cancel::default())
}

/// Asks without waiting, and gives the id.
fn ask(client: &AppClient, repo: &TestRepo, action: Action) -> String {
    ask_within(client, repo, action, Duration::ZERO).unwrap().id
}

fn staged(repo: &TestRepo) -> String {
    repo.git(&["diff", "--cached", "--name-only"])
}

#[track_caller]
fn assert_done(progress: Result<Progress>) {
    let state = progress.unwrap().state;
    assert!(matches!(state, State::Done { .. }), "{state:?}");
}
