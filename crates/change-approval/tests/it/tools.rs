use gitward_change_approval::tools::change_tools;
use gitward_core_git::tools::read_tools;
use gitward_mcp_protocol::{CallContext, ToolSet};
use serde_json::{Value, json};

use crate::*;

struct Agent(ToolSet, CallContext);

impl Agent {
    fn new(repo: &TestRepo, state: &std::path::Path) -> Self {
        let call = CallContext::default().with_client_name("tester");
        Self(change_tools(&access(repo), state), call)
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        let text = self.0.call(tool, arguments, &self.1);
        serde_json::from_str(&text.unwrap_or_else(|error| error.details().to_json())).unwrap()
    }

    fn stage(&self, wait_seconds: u8) -> Value {
        let arguments = json!({"paths": ["f"], "reason": "ready", "wait_seconds": wait_seconds});
        self.call("ffgit_stage", arguments)
    }

    fn status(&self, asked: &Value) -> Value {
        self.call("ffgit_change_status", json!({"id": asked["id"]}))
    }
}

#[test]
fn a_request_is_followed_to_its_end_and_past_a_restart() {
    let scene = Scene::new(None);
    let agent = Agent::new(&scene.repo, scene.state.path());
    let declined = agent.stage(0);
    assert_eq!(declined["state"], "pending");
    let shown = scene.app.pending().remove(0);
    assert_eq!(
        (&*shown.agent, shown.reason.as_deref()),
        ("tester", Some("ready"))
    );
    scene.app.decline(&shown.id, Some("too soon")).unwrap();
    let error = &agent.status(&declined)["error"];
    assert_eq!(error["code"], "declined");
    assert!(error["message"].as_str().unwrap().contains("too soon"));

    let asked = agent.stage(0);
    scene.app.approve(asked["id"].as_str().unwrap()).unwrap();
    let done = agent.status(&asked);
    let fields: Vec<_> = done.as_object().unwrap().keys().collect();
    assert_eq!(
        fields,
        [
            "id",
            "state",
            "backup",
            "worktree",
            "head",
            "branch",
            "operation"
        ]
    );

    scene.app.shutdown();
    assert_eq!(agent.status(&asked)["error"]["code"], "app_not_running");
    let _restarted = App::start(&scene.state, options(&scene.repo)).unwrap();
    assert_eq!(agent.status(&asked), done);
    let stranger = TestRepo::base();
    let unknown = Agent::new(&stranger, scene.state.path()).status(&asked);
    assert_eq!(unknown["error"]["code"], "unknown_request");
}

#[test]
fn closing_the_connection_withdraws() {
    let scene = Scene::new(None);
    let agent = Agent::new(&scene.repo, scene.state.path());
    let asked = agent.stage(0);
    agent.1.connection().close();
    assert_eq!(scene.end_of(asked["id"].as_str().unwrap()), "withdrawn");
    assert_eq!(agent.stage(45)["error"]["code"], "cancelled");
}

#[test]
fn an_allowed_change_is_answered_after_the_end_of_input() {
    let scene = Scene::new(Some(Policy::Allow));
    let agent = Agent::new(&scene.repo, scene.state.path());
    agent.1.connection().close();
    assert_eq!(agent.stage(45)["state"], "done");
}

#[test]
fn access_is_checked_first_and_no_state_folder_is_made() {
    let (repo, outside) = (TestRepo::base(), TestRepo::base());
    let state = repo.sandbox().state();
    let agent = Agent::new(&repo, &state);
    let code = |arguments| agent.call("ffgit_abort", arguments)["error"]["code"].clone();
    assert_eq!(code(json!({})), "app_not_running");
    assert_eq!(code(json!({"repo_path": outside.path()})), "not_allowed");
    assert_eq!(code(json!({"wait_seconds": 46})), "invalid_argument");
    repo.git(&["worktree", "add", "--quiet", "../linked"]);
    assert_eq!(code(json!({})), "invalid_argument");
    assert_eq!(code(json!({"repo_path": repo.path()})), "app_not_running");
    assert!(!state.exists());
}

#[test]
fn all_tools_fit_in_one_small_listing() {
    let repo = TestRepo::empty();
    let access = access(&repo);
    let all = read_tools(&access).merge(change_tools(&access, repo.sandbox().state()));
    let bytes = serde_json::to_string(&all.list(None)).unwrap().len();
    assert!(bytes < 15_900, "{bytes} bytes");
}
