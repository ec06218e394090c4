//! Inputs that have broken the reads of similar tools.

use std::fs::File;
use std::time::SystemTime;

use gitward_testkit::{Fingerprint, McpClient, TestRepo, join_pages};
use serde_json::{Value, json};

use crate::serve;

/// Calls every read tool on [`TestRepo::base`], in each way that reads something else.
fn read_everything(client: &McpClient) {
    let reads = [
        ("ffgit_status", json!({})),
        ("ffgit_branches", json!({})),
        ("ffgit_log", json!({"code": "base", "path": "f"})),
        ("ffgit_show_commit", json!({"commit": "HEAD"})),
        ("ffgit_diff", json!({})),
        ("ffgit_diff", json!({"staged": true})),
        ("ffgit_diff", json!({"from": "HEAD"})),
        ("ffgit_blame", json!({"path": "f"})),
        ("ffgit_blame", json!({"path": "f", "ref": "HEAD"})),
        (
            "ffgit_line_history",
            json!({"path": "f", "start_line": 1, "end_line": 1}),
        ),
        ("ffgit_grep", json!({"text": "base"})),
        ("ffgit_grep", json!({"text": "base", "ref": "HEAD"})),
        ("ffgit_conflicts", json!({})),
        ("ffgit_backups", json!({})),
    ];
    for (tool, arguments) in reads {
        let answer = client.call(tool, arguments);
        answer.unwrap_or_else(|failure| panic!("{tool}: {failure}"));
    }
}

/// Gives `f` a time that the index does not know.
fn touch(repo: &TestRepo) {
    let file = File::options().write(true).open(repo.path().join("f"));
    file.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[track_caller]
fn refusal(client: &McpClient, tool: &str, arguments: Value) -> String {
    client.call(tool, arguments).unwrap_err().code
}

#[test]
fn before_the_first_commit() {
    let repo = TestRepo::empty();
    repo.write("a", "a\n");
    repo.git(&["add", "a"]);
    let client = serve(&repo);

    assert_eq!(
        client.call("ffgit_log", json!({})).unwrap()["commits"],
        json!([])
    );
    let diff = client.call("ffgit_diff", json!({"staged": true})).unwrap();
    assert_eq!(diff["patch"], repo.git(&["diff", "--staged"]) + "\n");
    let status = client.call("ffgit_status", json!({})).unwrap();
    assert_eq!(
        (&status["branch"], &status["head"]),
        (&json!("main"), &Value::Null)
    );
    assert_eq!(status["staged"], json!([{"path": "a", "status": "added"}]));
}

#[test]
fn content_that_is_not_utf8_is_flagged_lossy() {
    let repo = TestRepo::base();
    repo.write("f", b"caf\xe9\n");
    let client = serve(&repo);
    for (tool, arguments) in [
        ("ffgit_diff", json!({})),
        ("ffgit_blame", json!({"path": "f"})),
        ("ffgit_grep", json!({"text": "caf"})),
    ] {
        let answer = client.call(tool, arguments).unwrap().to_string();
        assert!(answer.contains("caf\u{fffd}"), "{tool}: {answer}");
        assert!(answer.contains(r#""lossy":true"#), "{tool}: {answer}");
    }
}

#[test]
#[cfg(unix)]
fn odd_paths_come_unquoted_and_are_accepted_back() {
    let repo = TestRepo::base();
    repo.write("ä.txt", "x\n");
    repo.git(&["mv", "f", "a -> b"]);
    let client = serve(&repo);

    let status = client.call("ffgit_status", json!({})).unwrap();
    let rename = json!({"path": "a -> b", "status": "renamed", "old_path": "f"});
    assert_eq!(status["staged"], json!([rename]));
    assert_eq!(status["untracked"], json!(["ä.txt"]));

    repo.git(&["add", "ä.txt"]);
    for path in [&status["staged"][0]["path"], &status["untracked"][0]] {
        let diff = client.call("ffgit_diff", json!({"staged": true, "path": path}));
        assert_eq!(&diff.unwrap()["files"][0]["path"], path);
    }
}

/// Reads the diff of a huge `f` and a small file after it, in pages of `max_bytes`.
fn assert_pages_join_to_the_patch(content: String, max_bytes: usize) {
    let repo = TestRepo::base();
    repo.commit_file("later", "old\n", "Add a later file");
    repo.write("f", content);
    repo.write("later", "new\n");

    let pages = serve(&repo)
        .pages("ffgit_diff", json!({"max_bytes": max_bytes}))
        .unwrap();
    assert!(pages.len() > 1);
    assert!(pages.iter().all(|page| page.to_string().len() <= max_bytes));
    let whole = join_pages(pages);
    assert_eq!(whole["files"][1]["path"], "later");
    assert!(
        whole["patch"] == repo.git(&["diff"]) + "\n",
        "the patch is not git's"
    );
}

#[test]
fn a_long_patch_comes_in_bounded_pages() {
    let lines = (1..=300_000).map(|number| format!("{number}\n"));
    assert_pages_join_to_the_patch(lines.collect(), 500_000);
}

#[test]
fn one_huge_line_comes_in_bounded_pages() {
    assert_pages_join_to_the_patch("xä\"x".repeat(1_000_000), 1_000_000);
}

#[test]
fn reads_ignore_a_lock_and_change_no_byte() {
    let repo = TestRepo::base();
    touch(&repo);
    repo.write(".git/index.lock", "");
    let before = Fingerprint::of(repo.sandbox().root());
    let client = serve(&repo);
    read_everything(&client);
    assert_eq!(
        client.call("ffgit_status", json!({})).unwrap()["unstaged"],
        json!([])
    );
    assert!(client.close().success());
    before.assert_unchanged();
}

#[test]
#[cfg(unix)]
fn reads_start_no_program_that_the_repository_names() {
    let repo = TestRepo::base();
    let traces = repo.sandbox().root().join("traces");
    std::fs::create_dir(&traces).unwrap();
    let settings = [
        "core.fsmonitor",
        "diff.external",
        "diff.mine.textconv",
        "filter.mine.clean",
    ];
    for setting in settings {
        let script = format!("touch '{}'; true", traces.join(setting).display());
        repo.git(&["config", setting, &script]);
    }
    repo.write(".git/info/attributes", "f diff=mine filter=mine\n");
    let started = || traces.read_dir().unwrap().count();

    let client = serve(&repo);
    touch(&repo);
    read_everything(&client);
    repo.write("f", "base\nedited\n");
    read_everything(&client);
    assert_eq!(started(), 0);

    // git starts all four, so the settings are live.
    repo.git(&["diff"]);
    repo.git(&["show"]);
    assert_eq!(started(), settings.len());
}

#[test]
fn a_revision_is_never_an_option() {
    let repo = TestRepo::base();
    let before = Fingerprint::of(repo.sandbox().root());
    let client = serve(&repo);
    let option = "--output=x";
    for (tool, arguments) in [
        ("ffgit_log", json!({"ref": option})),
        ("ffgit_show_commit", json!({"commit": option})),
        ("ffgit_diff", json!({"from": option})),
        ("ffgit_diff", json!({"from": "HEAD", "to": option})),
        ("ffgit_blame", json!({"path": "f", "ref": option})),
        ("ffgit_grep", json!({"text": "base", "ref": option})),
    ] {
        assert_eq!(
            refusal(&client, tool, arguments),
            "invalid_argument",
            "{tool}"
        );
    }
    before.assert_unchanged();
}

#[test]
fn a_path_cannot_leave_the_worktree_or_enter_its_git_folder() {
    let repo = TestRepo::base();
    repo.write("../x", "private\n");
    let client = serve(&repo);
    let absolute = repo.sandbox().root().join("x");
    for path in [json!("../x"), json!(absolute), json!(".git/config")] {
        for (tool, mut arguments) in [
            ("ffgit_log", json!({})),
            ("ffgit_diff", json!({})),
            ("ffgit_blame", json!({})),
            (
                "ffgit_line_history",
                json!({"start_line": 1, "end_line": 1}),
            ),
            ("ffgit_grep", json!({"text": "private"})),
            ("ffgit_conflicts", json!({})),
        ] {
            arguments["path"] = path.clone();
            assert_eq!(
                refusal(&client, tool, arguments),
                "invalid_argument",
                "{tool} {path}"
            );
        }
    }
}

#[test]
#[cfg(unix)]
fn a_symlink_is_read_as_its_text() {
    use std::os::unix::fs::symlink;

    let repo = TestRepo::base();
    repo.write("../outside/file", "private\n");
    repo.write("folder/file", "public\n");
    symlink("../outside/file", repo.path().join("link")).unwrap();
    repo.commit_all("Add a link");
    // A tracked file, and a tracked file's folder, that have since become links.
    std::fs::remove_file(repo.path().join("f")).unwrap();
    symlink("../outside/file", repo.path().join("f")).unwrap();
    std::fs::remove_dir_all(repo.path().join("folder")).unwrap();
    symlink("../outside", repo.path().join("folder")).unwrap();
    let client = serve(&repo);

    let blame = client.call("ffgit_blame", json!({"path": "link"})).unwrap();
    assert_eq!(blame["hunks"][0]["text"], "../outside/file");
    let grep = client
        .call("ffgit_grep", json!({"text": "private"}))
        .unwrap();
    assert_eq!(grep["matches"], json!([]));
    let diff = client.call("ffgit_diff", json!({})).unwrap();
    assert_eq!(diff["patch"], repo.git(&["diff"]) + "\n");
    let through_link = client.call("ffgit_blame", json!({"path": "folder/file"}));
    assert!(!format!("{through_link:?}").contains("private"));
}

#[test]
fn a_folder_with_a_longer_name_is_not_allowed() {
    let allowed = TestRepo::base();
    let beside = TestRepo::init(allowed.sandbox(), "repo-private", &[]);
    let arguments = json!({"repo_path": beside.path()});
    assert_eq!(
        refusal(&serve(&allowed), "ffgit_log", arguments),
        "not_allowed"
    );
}

#[test]
fn the_only_repository_is_refused_for_its_alternates_without_being_named() {
    let lender = TestRepo::base();
    lender.git(&["clone", "--quiet", "--shared", ".", "../borrower"]);
    let borrower = TestRepo::at(lender.sandbox(), lender.sandbox().root().join("borrower"));
    assert_eq!(
        refusal(&serve(&borrower), "ffgit_log", json!({})),
        "not_allowed"
    );
}

#[test]
fn a_bad_limit_or_date_is_named() {
    let repo = TestRepo::base();
    let client = serve(&repo);
    for (name, value) in [("limit", json!(-1)), ("since", json!("garbage"))] {
        let failure = client.call("ffgit_log", json!({name: value})).unwrap_err();
        assert_eq!(failure.code, "invalid_argument");
        assert!(failure.message.contains(name), "{failure}");
    }
}

#[test]
fn in_a_rebase_ours_is_the_new_base_and_theirs_the_users_commit() {
    let repo = TestRepo::fork();
    let [base, own] = ["t", "main"].map(|name| repo.git(&["rev-parse", "--short", name]));
    assert!(!repo.try_git(&["rebase", "t"]).status.success());

    let conflicts = serve(&repo).call("ffgit_conflicts", json!({})).unwrap();
    assert_eq!(conflicts["operation"]["kind"], "rebase");
    let [ours, theirs] = ["ours", "theirs"].map(|side| conflicts[side].to_string());
    assert!(ours.contains(&base) && !ours.contains(&own), "{ours}");
    assert!(
        theirs.contains(&own) && theirs.contains("on main"),
        "{theirs}"
    );
    let block = &conflicts["files"][0]["blocks"][0];
    assert_eq!(
        (&block["ours"], &block["theirs"]),
        (&json!("t\n"), &json!("main\n"))
    );
}
