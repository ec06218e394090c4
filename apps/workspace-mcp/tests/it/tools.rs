//! The tools' answers, over stdio.

use gitward_testkit::{Fingerprint, History, McpClient, Opening, TestRepo, dirty};
use serde_json::{Value, json};

use crate::{add_worktree, column, command};

fn client(repo: &TestRepo) -> McpClient {
    McpClient::stdio(command(repo, &["stdio"]), Opening::Handshake)
}

#[test]
fn worktrees_are_listed_with_their_flags_and_progress() {
    let repo = TestRepo::base();
    repo.write(".git/info/exclude", ".sproutgit/\n");
    let managed = add_worktree(&repo, ".sproutgit/worktrees/a");
    let external = add_worktree(&repo, "../x-external");
    let gone = add_worktree(&repo, ".sproutgit/worktrees/gone");
    managed.commit_file("g", "g\n", "ahead");
    managed.write("f", "edited\n");
    managed.write("new/one", "");
    managed.write("new/two", "");
    external.git(&["switch", "-q", "--detach"]);
    repo.git(&["worktree", "lock", "../x-external"]);
    std::fs::remove_file(gone.path().join(".git")).unwrap();
    repo.commit_file("h", "h\n", "behind");

    let client = client(&repo);
    let listed = client
        .call("list_worktrees", json!({"withStatus": true}))
        .unwrap();
    let paths = [&repo, &managed, &gone, &external].map(TestRepo::path);
    for (field, expected) in [
        ("path", json!(paths)),
        ("branch", json!(["main", "a", "gone", null])),
        ("detached", json!([false, false, false, true])),
        ("isMain", json!([true, false, false, false])),
        ("isExternal", json!([false, false, false, true])),
        ("locked", json!([false, false, false, true])),
        ("missing", json!([false, false, true, false])),
        ("changedFiles", json!([0, 3, null, 0])),
        ("untracked", json!([0, 2, null, 0])),
        ("ahead", json!([0, 1, 0, 0])),
        ("behind", json!([0, 1, 1, 1])),
    ] {
        assert_eq!(column(&listed, field), expected, "{field}");
    }
    let plain = client.call("list_worktrees", json!({})).unwrap();
    assert!(plain[0].get("ahead").is_none());
    let failure = client.call("get_worktree_status", json!({"worktreePath": gone.path()}));
    assert_eq!(failure.unwrap_err().code, "missing_worktree");
}

#[test]
fn status_is_gits_porcelain_across_pages() {
    let repo = History::new(5).build();
    dirty(&repo, 5, 40);
    repo.write(".ffignore", "*\n");
    let before = Fingerprint::of(repo.path());
    let arguments = json!({"worktreePath": repo.path(), "max_bytes": 2000});
    let status = client(&repo)
        .call_all("get_worktree_status", arguments)
        .unwrap();
    before.assert_unchanged();

    let mut porcelain = String::new();
    for file in status["files"].as_array().unwrap() {
        let [x, y, path] =
            ["indexStatus", "workTreeStatus", "path"].map(|f| file[f].as_str().unwrap());
        let staged = !" ?".contains(x);
        assert_eq!(file["staged"], staged);
        assert_eq!(file["status"], if staged { x } else { y });
        // The generated names include one that is not UTF-8, and so comes quoted.
        let path = path.trim_matches('"').replace("\\351", "\u{fffd}");
        porcelain += &format!("{x}{y} {path}\0");
        porcelain.extend(file["originalPath"].as_str().map(|old| format!("{old}\0")));
    }
    assert_eq!(
        porcelain,
        repo.git(&["status", "--porcelain", "-z", "-uall"])
    );
}

#[test]
fn a_conflicted_file_is_flagged_and_not_staged() {
    let repo = TestRepo::fork();
    repo.try_git(&["merge", "t"]);
    let status = client(&repo).call("get_worktree_status", json!({"worktreePath": "."}));
    let expected = json!({"worktreePath": repo.path(), "files": [{
        "path": "f", "originalPath": null, "staged": false, "status": "U",
        "indexStatus": "U", "workTreeStatus": "U", "conflicted": true,
    }]});
    assert_eq!(status.unwrap(), expected);
}

#[test]
fn a_diff_covers_uncommitted_work_or_with_a_base_all_work() {
    let repo = TestRepo::base();
    let agent = add_worktree(&repo, "../agent");
    repo.commit_file("later", "not the agent's\n", "later");
    agent.commit_file("committed", "1\n", "work");
    agent.write("staged", "2\n");
    agent.git(&["add", "staged"]);
    agent.write("f", "unstaged\n");
    agent.write("new/file", "");
    agent.write(".ffignore", "f\n");

    let client = client(&repo);
    let diff = |mut arguments: Value| {
        arguments["worktreePath"] = json!(agent.path());
        client.call_all("get_worktree_diff", arguments).unwrap()
    };
    let by_git = |args: &[&str]| agent.git(&[&["diff"], args].concat()) + "\n";
    let expected = json!({
        "commit": "WORKING", "base": "HEAD", "filePath": null,
        "diff": by_git(&["HEAD"]), "untracked": [".ffignore", "new/file"],
    });
    assert_eq!(diff(json!({})), expected);
    assert_eq!(
        diff(json!({"base": "main"}))["diff"],
        by_git(&["--merge-base", "main"])
    );
    let one = diff(json!({"filePath": "f"}));
    assert_eq!(
        (&one["diff"], &one["untracked"]),
        (&json!(by_git(&["HEAD", "--", "f"])), &json!([]))
    );
}

#[test]
fn a_diff_works_before_the_first_commit() {
    let repo = TestRepo::empty();
    repo.write("a", "a\n");
    repo.git(&["add", "a"]);
    let diff = client(&repo).call("get_worktree_diff", json!({"worktreePath": repo.path()}));
    assert_eq!(
        diff.unwrap()["diff"],
        repo.git(&["diff", "--staged"]) + "\n"
    );
}

#[test]
fn only_the_root_of_a_listed_worktree_is_accepted() {
    let repo = TestRepo::base();
    repo.write("folder/file", "");
    let other = TestRepo::init(repo.sandbox(), "repo-private", &[]);
    let client = client(&repo);
    for tool in ["get_worktree_status", "get_worktree_diff"] {
        for path in [
            other.path(),
            &repo.path().join("folder"),
            "nowhere".as_ref(),
            "".as_ref(),
        ] {
            let failure = client
                .call(tool, json!({"worktreePath": path}))
                .unwrap_err();
            assert_eq!(failure.code, "unknown_worktree");
        }
        let with_slash = format!("{}/", repo.path().display());
        client
            .call(tool, json!({"worktreePath": with_slash}))
            .unwrap();
    }
}

#[test]
fn the_listing_is_as_reviewed_and_small() {
    let tools = client(&TestRepo::empty()).tools();
    insta::assert_json_snapshot!(tools);
    let bytes = json!(tools).to_string().len();
    assert!(bytes < 16_000, "{bytes} bytes");
}
