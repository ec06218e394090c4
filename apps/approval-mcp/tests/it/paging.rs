//! Each tool's own paging, on content far larger than a page.

use gitward_core_git::change::LockScope;
use gitward_core_git::recovery::{Footprint, Label};
use gitward_core_git::{Engine, EngineOptions};
use gitward_testkit::{McpClient, Opening, TestRepo, join_pages};
use serde_json::json;

use crate::server;

fn lines(word: &str) -> String {
    (0..700)
        .map(|number| format!("{word} \"{number}\"\n"))
        .collect()
}

/// A long message, many branches, untracked files and copies, and a merge stopped at one long conflict.
fn crowded() -> TestRepo {
    let repo = TestRepo::empty();
    repo.write("kept", lines("kept"));
    repo.commit_file("f", lines("base"), "base");
    repo.git(&["switch", "-c", "side"]);
    repo.commit_file("f", lines("theirs"), "theirs");
    repo.git(&["switch", "-"]);
    repo.commit_file("f", lines("ours"), &format!("ours\n\n{}", lines("why")));
    for number in 0..30 {
        repo.git(&["branch", &format!("branch-{number}")]);
        repo.git(&["commit", "--allow-empty", "-m", "nothing"]);
    }
    assert!(!repo.try_git(&["merge", "side"]).status.success());
    (0..300).for_each(|number| repo.write(format!("untracked-{number}"), ""));
    take_copies(&repo, 30);
    repo
}

fn take_copies(repo: &TestRepo, count: usize) {
    let engine = Engine::new(EngineOptions {
        user_config: false,
        ..EngineOptions::default()
    });
    let repo = engine.open(repo.path()).unwrap();
    let lock = repo.lock(LockScope::Worktree).unwrap();
    for _ in 0..count {
        let label = Label {
            action: "stage".into(),
            agent: "test".into(),
        };
        repo.take_copy(&lock, &Footprint::default(), label).unwrap();
    }
}

#[test]
fn the_smallest_pages_join_to_the_answer_of_the_largest() {
    let repo = crowded();
    let client = McpClient::stdio(server(&repo), Opening::Handshake);
    let questions = [
        ("ffgit_status", json!({})),
        ("ffgit_branches", json!({})),
        ("ffgit_log", json!({})),
        ("ffgit_show_commit", json!({"commit": "branch-0"})),
        ("ffgit_diff", json!({"from": "side", "to": "HEAD"})),
        ("ffgit_blame", json!({"path": "kept"})),
        (
            "ffgit_line_history",
            json!({"path": "f", "start_line": 1, "end_line": 700}),
        ),
        ("ffgit_grep", json!({"text": "kept"})),
        ("ffgit_conflicts", json!({})),
        ("ffgit_backups", json!({})),
    ];
    let mut paged = client.tools();
    paged.retain(|tool| tool["inputSchema"]["properties"]["cursor"].is_object());
    assert_eq!(
        paged
            .iter()
            .map(|tool| tool["name"].clone())
            .collect::<Vec<_>>(),
        questions.each_ref().map(|(tool, _)| *tool)
    );

    for (tool, mut arguments) in questions {
        arguments["max_bytes"] = json!(1_000_000);
        let whole = client.call(tool, arguments.clone()).unwrap();
        arguments["max_bytes"] = json!(2000);
        let pages = client.pages(tool, arguments).unwrap();
        assert!(pages.len() > 1, "{tool}");
        for page in &pages {
            assert!(page.to_string().len() <= 2000, "{tool}");
            let mut fields = whole.as_object().unwrap().keys();
            assert_eq!(
                fields.find(|&name| page.get(name).is_none()),
                None,
                "{tool}"
            );
        }
        assert_eq!(join_pages(pages), whole, "{tool}");
    }
}
