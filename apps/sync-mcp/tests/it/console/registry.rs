use gitward_testkit::{GitHttp, TestRepo};
use serde_json::json;

use super::{HTML, in_both_languages};
use crate::{assert_mirrored, bare, command, connect, listing, path, register, stdout};

#[test]
fn a_repository_is_added_edited_and_removed_and_keeps_its_logins() {
    in_both_languages(|person, source| {
        let (browser, client) = (person.browser, connect(source));
        let (target, second) = (bare(source, "target"), bare(source, HTML));
        let server = GitHttp::start(source.sandbox());
        server.require_login("me", "SECRET");
        person.sees("ui_no_repos");
        person.review("list-empty");
        person.click("ui_log");
        person.sees("ui_no_log");
        person.review("log-empty");

        person.click("ui_repos");
        person.click("ui_add");
        browser.fill("name", "notes");
        person.click("ui_add");
        person.sees_with("ui_blank", &[("field", &person.word("ui_source"))]);
        person.review("add-failing");
        browser.fill("source", &server.url("repo"));
        browser.fill("targets", &format!("{}\n\n", server.url("target.git")));
        person.click("ui_add");
        person.sees_with("log_added", &[("name", "notes")]);

        person.click("ui_edit");
        person.sees("ui_login_help");
        let rename = json!({"id": "notes", "name": "renamed"});
        client.call("update_repo", rename).unwrap();
        person.click("ui_save");
        person.sees("ui_edited_meanwhile");
        person.click("ui_cancel");
        person.click("ui_edit");
        browser.fill("name", "diary");
        browser.fill("url-new", path(&second));
        person.review("edit");
        person.click("ui_save");
        person.sees_with("log_updated", &[("name", "diary")]);
        person.click("ui_sync");
        person.sees_status("ui_status_success");
        browser.sees(HTML);
        person.review("repo");
        assert_mirrored(source, &target);
        assert_mirrored(source, &second);

        person.click("ui_edit");
        person.sees("ui_login_help");
        person.click("ui_remove");
        person.click("ui_save");
        person.sees("ui_kept");
        let targets = listing(source, &["list"])[0]["targets"].take();
        assert_eq!(
            (&targets[0]["remote"], targets.get(1)),
            (&json!("backup-2"), None)
        );

        person.confirm("ui_remove");
        person.sees("ui_no_repos");
        browser.eval("location.assign('repo?id=diary')");
        person.sees("ui_gone");
        person.review("repo-gone");
        browser.eval("location.assign('nowhere')");
        person.sees("ui_unknown");

        person.click("ui_log");
        person.sees("ui_by_console");
        person.review("log");
        assert_eq!(listing(source, &["logs"])[0]["operator"], "console");
    });
}

#[test]
fn an_agents_target_is_sent_nothing_until_it_is_allowed() {
    in_both_languages(|person, source| {
        let (client, server) = (connect(source), GitHttp::start(source.sandbox()));
        let target = bare(source, "target");
        let request =
            json!({"name": "notes", "source": source.path(), "target": server.url("target.git")});
        client.call("add_repo", request).unwrap();
        person.sees("ui_status_unallowed");
        person.open_repo("notes");
        person.review("repo-unallowed");
        person.click("ui_sync");
        person.sees_status("ui_status_failed");
        person.click("ui_allow");
        person.sees_with(
            "allow_question",
            &[("prefix", &format!("{}/target", server.address()))],
        );
        person.review("allow");
        assert_eq!(server.requests(), 0);
        person.click("ui_allow");
        person.browser.stops_seeing(&person.word("ui_allow_help"));
        person.click("ui_sync");
        person.sees_status("ui_status_success");
        assert_mirrored(source, &target);
    });
}

#[test]
fn discovery_looks_in_the_base_folder_and_says_what_it_passed_over() {
    in_both_languages(|person, source| {
        let (browser, root) = (person.browser, source.sandbox().root());
        for name in ["code/one", "code/not<allowed"] {
            TestRepo::init(source.sandbox(), name, &[]);
        }
        person.click("ui_settings");
        let base = root.join("code").display().to_string();
        browser.fill("folder", &base);
        person.click("ui_save");
        person.sees_with("log_base_dir", &[("path", &base)]);
        assert_eq!(stdout(source, &["base-dir"]), base);

        person.click("ui_repos");
        person.click("ui_discover");
        browser.fill("depth", "x");
        person.click("ui_scan");
        person.sees_with("ui_not_a_number", &[("field", &person.word("ui_depth"))]);
        browser.fill("depth", "1");
        person.click("ui_scan");
        browser.sees("not<allowed");
        person.review("discover");
        person.open_repo("one");
        person.sees("ui_no_targets");
        person.review("repo-incomplete");

        person.click("ui_repos");
        person.click("ui_add");
        browser.fill("name", "one");
        browser.fill("source", path(source));
        browser.fill("targets", path(&bare(source, "target")));
        person.click("ui_add");
        person.sees_with("name_taken", &[("name", "one")]);
        assert_eq!(listing(source, &["list"])[0]["targets"], json!([]));
    });
}

#[test]
fn a_thousand_repositories_are_filtered_and_paged() {
    in_both_languages(|person, source| {
        let (browser, root) = (person.browser, source.sandbox().root());
        let repo = |number| {
            let target = json!({"remote": "backup", "url": root.join(format!("{number}.git"))});
            json!({"name": format!("repo-{number:03}"), "source": source.path(), "targets": [target]})
        };
        let file = json!({"version": 1, "repos": Vec::from_iter((0..1000).map(repo))});
        std::fs::write(root.join("all.json"), file.to_string()).unwrap();
        stdout(source, &["import", "all.json"]);
        let sees_range = |first, last, total| {
            person.sees_with(
                "ui_range",
                &[("first", first), ("last", last), ("total", total)],
            );
        };
        sees_range("1", "50", "1000");
        browser.fill("find", "REPO-7\u{e007}");
        sees_range("1", "50", "100");
        person.click("ui_next");
        sees_range("51", "100", "100");
        browser.sees("repo-799");
        assert!(!browser.text().contains("repo-749"));
        person.review("list-long");
        browser.fill("find", "nothing\u{e007}");
        person.sees("ui_no_match");
        person.review("list-no-match");
        person.click("ui_show_all");
        sees_range("1", "50", "1000");
    });
}

#[test]
fn a_new_key_cuts_the_client_off() {
    in_both_languages(|person, source| {
        let (browser, client) = (person.browser, connect(source));
        register(&client, source, "notes");
        let copied = || browser.eval("return document.querySelector('[data-copy]').dataset.copy");
        let old = stdout(source, &["key"]);
        person.click("ui_settings");
        person.sees("ui_key_help");
        person.review("settings");
        assert_eq!(copied(), old);
        assert!(!browser.text().contains(&old));

        person.confirm("ui_regenerate");
        person.sees("ui_regenerated");
        let new = stdout(source, &["key"]);
        browser.sees(&format!("•{}", &new[new.len() - 4..]));
        assert_eq!(copied(), new);
        let script = "return document.querySelectorAll('[data-copy]')[1].dataset.copy";
        let copied = browser.eval(script);
        let mut config = command(source, &["config"]);
        let printed = config
            .env("GIT_REPO_SYNC_LANG", person.language.code())
            .output();
        let printed = String::from_utf8(printed.unwrap().stdout).unwrap();
        assert_eq!(copied, printed.trim());
        assert_eq!(
            client.request("tools/list", json!({})).unwrap_err().code,
            -32001
        );
    });
}
