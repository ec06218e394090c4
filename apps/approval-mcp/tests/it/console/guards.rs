//! What the console refuses, and how a person who is not looking at it hears of a request.

use gitward_testkit::{Sandbox, TestRepo};
use serde_json::json;
use ureq::Agent;

use super::{in_console, start};
use crate::changes::{agent, ask, command, ending, printed, staged};

#[test]
fn names_and_messages_that_hold_html_show_as_text_on_every_page() {
    let tag = |name: &str| format!("<marquee>{name}&amp;");
    let repo = TestRepo::init(&Sandbox::new(), &tag("folder"), &[]);
    repo.commit_file("f", "base\n", "base");
    repo.git(&["switch", "--quiet", "--create", &tag("branch")]);
    repo.write(tag("file"), tag("line"));
    in_console(&repo, &[], |browser| {
        let shows = |names: &[&str]| {
            names.iter().for_each(|name| browser.sees(&tag(name)));
            let elements = browser.eval("return document.querySelectorAll('marquee').length");
            assert_eq!(elements, 0);
        };
        let client = agent(&repo, &tag("agent"));
        let commit =
            json!({"message": tag("message"), "paths": [tag("file")], "reason": tag("reason")});
        let id = ask(&client, "ffgit_commit", commit);
        shows(&[
            "folder", "branch", "file", "line", "agent", "message", "reason",
        ]);
        browser.review("approval-html");
        browser.click("Approve");
        assert_eq!(ending(&client, &id), "done");
        browser.click("History");
        shows(&["folder", "branch", "agent", "message"]);
        browser.click("Undo");
        browser.sees("Undo the latest change?");
        shows(&["folder", "agent", "message"]);
        browser.click("Recovery copies");
        shows(&["folder", "agent"]);
        browser.click("Policy");
        shows(&["folder"]);
    });
}

#[test]
fn without_the_cookie_or_from_another_origin_nothing_changes() {
    let repo = TestRepo::base();
    repo.write("f", "edit\n");
    let (_app, url) = start(command(&repo, &["app"]));
    let client = agent(&repo, "codex");
    let id = ask(&client, "ffgit_stage", json!({"paths": ["f"]}));

    let config = Agent::config_builder().proxy(None).max_redirects(0);
    let http: Agent = config.http_status_as_error(false).build().into();
    let entered = http.get(&url).call().unwrap();
    let header = |name| entered.headers()[name].to_str().unwrap();
    let cookie = header("set-cookie").split(';').next().unwrap();
    let (origin, _) = url.split_once("/?").unwrap();
    let post = |action: &str, cookie: &str, from: &str| {
        let request = http.post(format!("{origin}{}{action}", header("location")));
        let request = request.header("Cookie", cookie).header("Origin", from);
        request.send_empty().unwrap().status().as_u16()
    };
    let approve = format!("approve?id={id}");
    for action in [&approve, "policy?policy=allow&agreed=yes"] {
        assert_eq!(post(action, "other=1", origin), 401);
        assert_eq!(post(action, cookie, "http://example.com"), 403);
    }
    assert!(printed(&repo, &["pending"]).contains(&id));
    assert_eq!(printed(&repo, &["policy"]), "ask\n");
    assert_eq!(staged(&repo), "");

    assert_eq!(post(&approve, cookie, origin), 200);
    assert_eq!(ending(&client, &id), "done");
}

#[cfg(target_os = "linux")]
#[test]
fn a_request_that_waits_is_announced_on_the_desktop() {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;
    use std::{env, fs, thread};

    let repo = TestRepo::base();
    let home = repo.sandbox().home();
    let (notifier, said) = (home.join("notify-send"), home.join("said"));
    repo.write(
        &notifier,
        "#!/bin/sh\ncd; echo \"$@\" > saying; mv saying said\n",
    );
    fs::set_permissions(notifier, PermissionsExt::from_mode(0o755)).unwrap();
    let mut app = command(&repo, &["app"]);
    let path = format!("{}:{}", home.display(), env::var("PATH").unwrap());
    app.env_remove("GITWARD_NOTIFY").env("PATH", path);
    let (_app, client) = (start(app), agent(&repo, "codex"));
    ask(&client, "ffgit_create_branch", json!({"name": "topic"}));
    let text = (0..3000).find_map(|_| {
        thread::sleep(Duration::from_millis(20));
        fs::read_to_string(&said).ok()
    });
    let text = text.expect("no notification was shown");
    assert!(
        text.contains("codex asks for a change") && text.contains("topic"),
        "{text}"
    );
}
