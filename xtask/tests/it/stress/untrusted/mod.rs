//! Repositories that somebody else has made: reading them starts nothing, never waits, and reveals
//! nothing from outside the allowed folders.

mod pointers;
mod programs;

use std::path::Path;

use gitward_testkit::{McpClient, Opening, Sandbox, Terminal, TestRepo};
use serde_json::{Value, json};

use crate::person::Person;

/// approval-mcp and its app, with one allowed folder.
struct Approval {
    folder: TestRepo,
    client: McpClient,
    _app: Terminal,
}

impl Approval {
    fn start(sandbox: &Sandbox) -> Self {
        let folder = TestRepo::at(sandbox, sandbox.root().join("allowed"));
        std::fs::create_dir_all(folder.path()).unwrap();
        let person = Person(&folder);
        Self {
            _app: person.starts("approval-mcp app", "Ready"),
            client: person.connects("approval-mcp --allow ."),
            folder,
        }
    }

    /// What every read tool says about the repository at `path`.
    fn reads(&self, path: &Path) -> String {
        let lines = json!({"path": "f", "start_line": 1, "end_line": 1});
        let calls = [
            ("ffgit_status", json!({})),
            ("ffgit_branches", json!({})),
            ("ffgit_log", json!({})),
            ("ffgit_log", json!({"ref": "t", "code": "t", "path": "f"})),
            ("ffgit_show_commit", json!({"commit": "HEAD"})),
            ("ffgit_show_commit", json!({"commit": "ORIG_HEAD"})),
            ("ffgit_show_commit", json!({"commit": "main@{1}"})),
            ("ffgit_show_commit", json!({"commit": "@{upstream}"})),
            ("ffgit_diff", json!({})),
            ("ffgit_diff", json!({"staged": true})),
            ("ffgit_diff", json!({"from": "t"})),
            ("ffgit_blame", json!({"path": "f"})),
            ("ffgit_line_history", lines),
            ("ffgit_grep", json!({"text": "e"})),
            ("ffgit_grep", json!({"text": "e", "ref": "HEAD"})),
            ("ffgit_conflicts", json!({})),
            ("ffgit_backups", json!({})),
        ];
        answers(&self.client, calls, ("repo_path", path))
    }

    /// What every change tool says, and what the person is shown before approving.
    fn previews(&self, path: &Path) -> String {
        let calls = [
            ("ffgit_stage", json!({"paths": ["."]})),
            ("ffgit_unstage", json!({"paths": ["."]})),
            ("ffgit_commit", json!({"message": "m", "paths": ["f"]})),
            (
                "ffgit_create_branch",
                json!({"name": "n", "from": "t", "switch": true}),
            ),
            ("ffgit_stash", json!({"include_untracked": true})),
            ("ffgit_stash", json!({"action": "pop"})),
            (
                "ffgit_resolve_conflict",
                json!({"path": "f", "take": "theirs", "continue": true}),
            ),
            ("ffgit_continue", json!({})),
            ("ffgit_skip", json!({})),
            ("ffgit_abort", json!({})),
        ];
        let calls = calls.map(|(tool, mut arguments)| {
            arguments["wait_seconds"] = json!(0);
            (tool, arguments)
        });
        let said = answers(&self.client, calls, ("repo_path", path));
        let person = Person(&self.folder);
        let shown = person.runs("approval-mcp pending --json");
        for request in serde_json::from_str::<Vec<Value>>(&shown).unwrap() {
            person.runs(&format!(
                "approval-mcp decline {}",
                request["id"].as_str().unwrap()
            ));
        }
        said + &shown
    }
}

/// What every read tool of workspace-mcp says about `repo` and its worktrees.
fn workspace_reads(repo: &TestRepo) -> String {
    let client = McpClient::stdio(
        Person(repo).command("workspace-mcp stdio"),
        Opening::Stateless,
    );
    let listed = client.call("list_worktrees", json!({"withStatus": true}));
    let mut said = format!(
        "{listed:?} {:?}",
        client.call("get_workspace_info", json!({}))
    );
    for worktree in listed.iter().flat_map(|all| all.as_array().unwrap()) {
        let calls = [
            ("get_worktree_status", json!({})),
            ("get_worktree_diff", json!({})),
            ("get_worktree_diff", json!({"base": "t"})),
            ("predict_conflicts", json!({"against": "t"})),
            ("list_hooks", json!({})),
            ("list_hook_runs", json!({})),
        ];
        let path = Path::new(worktree["path"].as_str().unwrap());
        said += &answers(&client, calls, ("worktreePath", path));
    }
    said
}

/// Makes the calls, each with `place` as one more argument. Any answer will do, if it comes.
fn answers(
    client: &McpClient,
    calls: impl IntoIterator<Item = (&'static str, Value)>,
    place: (&str, &Path),
) -> String {
    let answer = |(tool, mut arguments): (_, Value)| {
        arguments[place.0] = json!(place.1);
        let said = client.start_call(tool, arguments).tool_text();
        let said = said.unwrap_or_else(|failure| failure.to_string());
        assert!(!said.starts_with("timed_out"), "{place:?}: {said}");
        format!("{tool}: {said}\n")
    };
    calls.into_iter().map(answer).collect()
}

/// A repository with a stash, whose `main` is in the middle of a conflicted rebase onto `t`. All of
/// its texts and names hold `word`.
fn busy_repository(sandbox: &Sandbox, path: &str, word: &str) -> TestRepo {
    let repo = TestRepo::init(sandbox, path, &[]);
    repo.git(&["config", "user.name", word]);
    let commit = |text: &str| repo.commit_file("f", format!("{word} {text}\n"), word);
    repo.write(word, word);
    repo.commit_all(word);
    commit("base");
    repo.git(&["switch", "--quiet", "--create", "t"]);
    commit("theirs");
    repo.git(&["switch", "--quiet", "main"]);
    repo.git(&["branch", word]);
    repo.git(&["branch", "--set-upstream-to", word]);
    repo.git(&["gc", "--quiet"]);
    commit("ours");
    repo.write("f", "stashed\n");
    repo.git(&["stash", "--quiet", "--message", word]);
    assert!(!repo.try_git(&["rebase", "t"]).status.success());
    repo
}
