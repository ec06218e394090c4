//! The app's prompt, on a real pseudo-terminal.

use gitward_testkit::{TestRepo, sdk};
use serde_json::json;

use super::*;
use crate::serve;

/// Writes a file, and asks to stage it.
fn ask_to_stage(repo: &TestRepo, client: &McpClient, name: &str) -> String {
    repo.write(name, format!("text of {name}\n"));
    ask(client, "ffgit_stage", json!({"paths": [name]}))
}

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_official_client_resolves_a_rebase_with_each_step_approved() {
    for sdk in sdk::clients() {
        let repo = TestRepo::fork();
        repo.commit_file("f", "main again\n", "second\n\n# kept as it is");
        repo.try_git(&["rebase", "t"]);
        let (app, client) = (app(&repo, &[]), sdk.stdio(server(&repo)));
        let approved = |tool, arguments, shown| {
            let call = client.start_call(tool, arguments);
            let prompt = app.expect(QUESTION);
            assert!(prompt.contains(shown), "{prompt}");
            app.press("y");
            call.tool_result().unwrap()
        };
        let conflict = || client.call("ffgit_conflicts", json!({})).unwrap()["files"][0].clone();

        assert_eq!(conflict()["blocks"][0]["theirs"], "main\n");
        let first = json!({"path": "f", "content": "t and main\n"});
        approved("ffgit_resolve_conflict", first, "+t and main");
        let stopped = approved("ffgit_continue", json!({}), "on main");
        assert_eq!(stopped["operation"]["kind"], "rebase");

        assert_eq!(conflict()["blocks"][0]["theirs"], "main again\n");
        let second = json!({"path": "f", "take": "theirs", "continue": true});
        let done = approved("ffgit_resolve_conflict", second, "+main again");
        assert!(done["operation"].is_null() && done["branch"] == "main");

        let subjects = repo.git(&["log", "--format=%s"]);
        assert_eq!(subjects, "second\non main\non t\nbase");
        assert_eq!(repo.git(&["log", "-1", "--format=%b"]), "# kept as it is\n");
        assert_eq!(repo.git(&["show", "HEAD~:f"]), "t and main");
        assert_eq!(repo.git(&["status", "--short"]), "");
    }
}

#[test]
fn a_long_prompt_is_cut_to_the_screen_until_all_is_asked_for() {
    let repo = TestRepo::base();
    install_hook(&repo, "pre-commit", "true");
    let lines: String = (1..=300).map(|number| format!("line {number}\n")).collect();
    repo.write("f", lines);
    let (app, client) = (app(&repo, &[]), agent(&repo, "helper"));
    let request = json!({"message": "Number lines", "paths": ["f"], "reason": "why ".repeat(200)});
    ask(&client, "ffgit_commit", request);
    assert!(app.expect(QUESTION).contains("\x1b[32m+line 1\x1b[0m"));
    let screen = app.screen();
    for shown in [
        "helper",
        "main",
        "why",
        "Number lines",
        "pre-commit",
        "-base",
        "more lines",
    ] {
        assert!(screen.contains(shown), "{shown} is not in:\n{screen}");
    }
    app.press("d");
    assert!(app.expect(QUESTION).contains("+line 300"));
    assert!(app.screen().contains("pre-commit"));
}

#[test]
fn an_agents_words_cannot_pass_for_the_prompts_own() {
    let repo = TestRepo::base();
    let mut plain = command(&repo, &["app"]);
    plain.env("NO_COLOR", "1");
    let app = Terminal::start(plain);
    app.expect("Ready");
    let client = agent(&repo, "a\nBranch      fake\x1b[2J");
    repo.write("f", "\u{202e}\x1b[8m\rBranch\n");
    let reason = format!("{}Branch      fake", " ".repeat(68));
    ask(
        &client,
        "ffgit_stage",
        json!({"paths": ["f"], "reason": reason}),
    );
    let prompt = app.expect(QUESTION);
    assert!(!prompt.contains(['\x1b', '\u{202e}']), "{prompt:?}");
    assert!(prompt.contains(r"+\u202e\u001b[8m\rBranch"));
    let screen = app.screen();
    let branches: Vec<_> = screen
        .lines()
        .filter(|row| row.starts_with("Branch"))
        .collect();
    assert_eq!(branches, ["Branch      main"]);
}

#[test]
fn several_agents_wait_their_turn_and_each_key_answers_one() {
    let repo = TestRepo::base();
    let app = app(&repo, &[]);
    let agents = ["one", "two", "three"].map(|name| {
        let client = agent(&repo, name);
        (ask_to_stage(&repo, &client, name), client)
    });
    app.expect("2 more waiting");
    app.expect(QUESTION);
    app.press("yyy");
    app.expect("+text of two");
    app.expect(QUESTION);
    app.press("n");
    app.expect("+text of three");
    app.expect(QUESTION);
    app.press("rnot yex\x7ft\r");

    let endings = agents.each_ref().map(|(id, client)| ending(client, id));
    assert_eq!(endings, ["done", "declined", "declined"]);
    let (id, client) = &agents[2];
    let declined = client.call("ffgit_change_status", json!({"id": id}));
    assert!(declined.unwrap_err().message.contains("not yet"));
    assert_eq!(staged(&repo), "A\tone");
}

#[test]
fn an_early_key_or_one_for_a_vanished_request_approves_nothing() {
    let repo = TestRepo::base();
    let (app, client) = (app(&repo, &[]), serve(&repo));
    app.press("y");
    let first = ask_to_stage(&repo, &client, "first");
    let second = ask_to_stage(&repo, &client, "second");
    app.expect("+text of first");
    printed(&repo, &["decline", &first]);
    app.expect("declined");
    app.press("y");
    app.expect("+text of second");
    app.expect(QUESTION);
    app.press("n");
    assert_eq!(ending(&client, &second), "declined");
    assert_eq!(staged(&repo), "");
}

#[test]
fn cancelling_or_leaving_withdraws_a_request() {
    let repo = TestRepo::base();
    let (app, client) = (app(&repo, &[]), serve(&repo));
    repo.write("f", "edit\n");
    let call = client.start_call("ffgit_stage", json!({"paths": ["f"]}));
    app.expect(QUESTION);
    call.cancel();
    app.expect("withdrawn");
    assert!(listed(&repo, "pending").is_empty());

    ask_to_stage(&repo, &client, "n");
    app.expect(QUESTION);
    assert!(client.close().success());
    app.expect("withdrawn");
    assert!(listed(&repo, "pending").is_empty());
}

#[test]
fn an_hours_allowance_covers_one_connection_and_nothing_destructive() {
    let repo = TestRepo::fork();
    let (app, client) = (app(&repo, &[]), serve(&repo));
    let id = ask_to_stage(&repo, &client, "n");
    app.expect(QUESTION);
    app.press("a");
    assert_eq!(ending(&client, &id), "done");
    change(&client, "ffgit_commit", json!({"message": "unasked"}));

    ask_to_stage(&repo, &serve(&repo), "other");
    repo.try_git(&["merge", "t"]);
    ask(&client, "ffgit_abort", json!({}));
}

#[test]
fn the_app_ends_cleanly_and_restores_the_terminal() {
    let repo = TestRepo::base();
    let client = serve(&repo);
    let ends: [fn(&Terminal); 3] = [
        |app| app.signal("SIGINT"),
        |app| app.signal("SIGTERM"),
        |app| app.press("\x03"),
    ];
    for end in ends {
        let mut app = app(&repo, &[]);
        ask_to_stage(&repo, &client, "n");
        app.expect(QUESTION);
        assert!(!app.is_in_line_mode());
        end(&app);
        assert!(app.wait().success() && app.is_in_line_mode());
    }
    assert_eq!(staged(&repo), "");
}
