//! One piece of work from start to finish, through all three binaries.

use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::{Value, json};

use crate::person::Person;

#[test]
fn an_agent_works_in_a_worktree_that_is_mirrored_removed_and_restored() {
    let project = TestRepo::base();
    project.commit_file(".gitignore", ".env\n", "Ignore secrets");
    let person = Person(&project);

    // The person connects a client and starts the two long-running commands.
    person.runs("workspace-mcp connect claude");
    person.runs("approval-mcp connect claude");
    person.agrees_to("workspace-mcp permit worktrees");
    let serve = person.starts("workspace-mcp serve --port 0", "Endpoint: ");
    let _app = person.starts("approval-mcp app", "Ready");

    // The agent makes a worktree, moves there, and finds its tools there too.
    let created = client(&project, "sproutgit")
        .call("create_worktree", json!({"newBranch": "greeting"}))
        .unwrap();
    let worktree = TestRepo::at(project.sandbox(), created["worktreePath"].as_str().unwrap());
    let here = json!({"worktreePath": worktree.path()});
    let (workspace, git) = (client(&worktree, "sproutgit"), client(&project, "ffgit"));
    let ask = |tool, mut arguments: Value| {
        arguments["repo_path"] = json!(worktree.path());
        arguments["wait_seconds"] = json!(0);
        let asked = git.call(tool, arguments).unwrap();
        assert_eq!(asked["state"], "pending");
        asked["id"].as_str().unwrap().to_owned()
    };
    let outcome = |id: &str| git.call("ffgit_change_status", json!({"id": id})).unwrap();

    // Its commit waits for the person.
    worktree.write("f", "hello\n");
    worktree.write(".env", "KEY=1\n");
    let id = ask("ffgit_commit", json!({"message": "Greet", "paths": ["f"]}));
    assert_eq!(worktree.git(&["status", "--porcelain"]), " M f");
    let shown = person.agrees_to(&format!("approval-mcp approve {id}"));
    assert!(shown.contains("+hello"), "{shown}");
    assert_eq!(outcome(&id)["state"], "done");
    assert_eq!(worktree.git(&["log", "--format=%s", "main.."]), "Greet");

    // Meanwhile main changes the same line. The conflict is foreseen, met and resolved.
    let main = project.commit_file("f", "world\n", "Name the world");
    let predicted = || workspace.call("predict_conflicts", here.clone()).unwrap();
    let foreseen = json!([{"with": "main", "files": ["f"]}]);
    assert_eq!(predicted()["conflicts"], foreseen);
    assert!(!worktree.try_git(&["rebase", "main"]).status.success());
    let conflicts = git.call("ffgit_conflicts", json!({"repo_path": worktree.path()}));
    assert_eq!(conflicts.unwrap()["files"][0]["path"], "f");
    let resolution = json!({"path": "f", "content": "hello world\n", "continue": true});
    let id = ask("ffgit_resolve_conflict", resolution);
    person.agrees_to(&format!("approval-mcp approve {id}"));
    assert_eq!(outcome(&id)["branch"], "greeting");
    assert_eq!(worktree.git(&["rev-parse", "HEAD^"]), main);
    assert_eq!(worktree.git(&["show", "HEAD:f"]), "hello world");
    assert_eq!(predicted()["conflicts"], json!([]));
    let work = worktree.git(&["rev-parse", "HEAD"]);

    // It reports.
    let report = json!({"worktreePath": worktree.path(), "summary": "Greets the world"});
    workspace.call("report_session_done", report).unwrap();
    serve.expect("Done: greeting: Greets the world");

    // It mirrors the project to a place that the person has allowed.
    let mirror = TestRepo::init(project.sandbox(), "mirror.git", &["--bare"]);
    person.runs("sync-mcp connect claude");
    let sync = client(&project, SYNC_ENTRY);
    let pair = json!({"name": "project", "source": project.path(), "target": mirror.path()});
    sync.call("add_repo", pair).unwrap();
    sync.call("sync_repo", json!({"id": "project"})).unwrap();
    let synced = sync.call("get_sync_status", json!({"wait_seconds": 45}));
    assert_eq!(synced.unwrap()[0]["lastStatus"], "success");
    assert_eq!(mirror.git(&["rev-parse", "greeting"]), work);
    let branches = ["show-ref", "--heads"];
    assert_eq!(mirror.git(&branches), project.git(&branches));

    // The client's files stand in no removal's way, and nothing is lost by it.
    let removed = workspace.call("remove_worktree", here.clone()).unwrap();
    assert!(!worktree.path().exists());
    project.git(&["branch", "-D", "greeting"]);
    project.git(&["reflog", "expire", "--expire=now", "--all"]);
    project.git(&["gc", "--quiet", "--prune=now"]);
    person.runs("workspace-mcp token --rotate");

    let backup = removed["backup"].as_str().unwrap();
    person.runs(&format!("workspace-mcp restore {backup}"));
    assert_eq!(worktree.git(&["rev-parse", "greeting"]), work);
    assert_eq!(worktree.read(".env"), b"KEY=1\n");
    let status = client(&worktree, "sproutgit").call("get_worktree_status", here);
    assert_eq!(status.unwrap()["files"], json!([]));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

const SYNC_ENTRY: &str = "git-repo-sync";

/// Reaches the server `name` as Claude Code would when started in `folder`.
#[track_caller]
fn client(folder: &TestRepo, name: &str) -> McpClient {
    let user_file = folder.sandbox().home().join(".claude.json");
    let entry = [folder.path().join(".mcp.json"), user_file]
        .into_iter()
        .filter_map(|file| std::fs::read(file).ok())
        .map(|text| serde_json::from_slice::<Value>(&text).unwrap()["mcpServers"][name].take())
        .find(Value::is_object);
    McpClient::configured(folder, &entry.unwrap(), Opening::Handshake)
}
