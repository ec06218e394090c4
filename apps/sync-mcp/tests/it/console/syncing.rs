use gitward_testkit::TestRepo;

use super::{HTML, in_both_languages};
use crate::processes::{HOOK, on_push};
use crate::{assert_mirrored, connect, listing, outcome, path, register, start};

const BRANCH: &str = "<b>bold</b>";

#[test]
fn syncs_are_watched_stopped_and_started() {
    in_both_languages(|person, source| {
        let (browser, client) = (person.browser, connect(source));
        let [slow, quick, refusing] =
            ["api", "docs", "website"].map(|name| register(&client, source, name));
        on_push(&slow, HOOK);
        on_push(&refusing, &format!("#!/bin/sh\necho '{HTML}'\nexit 1\n"));
        person.sees_status("ui_status_idle");
        assert!(start(&client, "api"));
        person.sees("stage_elsewhere");
        person.click("ui_stop");
        person.sees_status("ui_status_stopped");
        assert_eq!(outcome(&client, "api")["lastStatus"], "stopped");

        person.click("ui_sync_all");
        person.sees("stage_pushing");
        person.sees_with("ui_activity", &[("running", "1"), ("queued", "0")]);
        person.sees("ui_status_failed");
        person.review("list");
        assert_mirrored(source, &quick);
        person.click("ui_stop_all");
        person.sees_status("ui_status_stopped");

        slow.write("go", "");
        person.confirm("ui_sync_stale");
        person.sees_with("ui_started_many", &[("started", "2")]);
        person.sees_status("ui_status_success");
        assert_mirrored(source, &slow);

        person.click("ui_status_failed");
        person.sees_status("ui_status_failed");
        browser.click("website");
        person.sees("ui_kept");
        browser.sees(HTML);
        person.review("repo-failing");
        std::fs::rename(source.path(), source.path().with_file_name("moved")).unwrap();
        person.click("ui_plan");
        person.sees_with("missing", &[("path", path(source))]);
        person.review("plan-failing");
    });
}

/// Puts a commit that the source lacks on the target's branch.
fn diverge(target: &TestRepo, message: &str) -> String {
    let commit = target.git(&["commit-tree", "main^{tree}", "-p", "main", "-m", message]);
    target.git(&["update-ref", &format!("refs/heads/{BRANCH}"), &commit]);
    commit
}

#[test]
fn an_overwrite_does_only_what_was_shown_and_keeps_the_old_tip() {
    in_both_languages(|person, source| {
        let (browser, client) = (person.browser, connect(source));
        let target = register(&client, source, "notes");
        source.git(&["branch", BRANCH]);
        start(&client, "notes");
        assert_eq!(outcome(&client, "notes")["lastStatus"], "success");
        person.open_repo("notes");
        person.click("ui_kept");
        person.sees("ui_no_kept");
        person.review("kept-empty");
        person.open_repo("notes");
        person.click("ui_plan");
        person.sees("up_to_date");
        person.review("plan-empty");

        diverge(&target, "seen");
        source.commit_file("f", "more", "more");
        source.git(&["tag", "v1"]);
        let plan_overwrite = || {
            person.open_repo("notes");
            person.click("ui_plan");
            person.sees("ui_plan_held");
            person.review("plan");
            person.click("ui_plan_overwrite");
            person.sees("ui_overwrite_help");
            browser.sees(BRANCH);
        };
        plan_overwrite();
        person.review("overwrite");
        let unseen = diverge(&target, "unseen");
        let before = target.git(&["show-ref"]);
        person.confirm("ui_overwrite");
        person.sees("plan_changed");
        assert_eq!(target.git(&["show-ref"]), before);

        plan_overwrite();
        person.confirm("ui_overwrite");
        person.sees("synced");
        assert_mirrored(source, &target);

        person.click("ui_kept");
        person.sees("ui_kept_overwritten");
        person.review("kept");
        person.click("ui_restore");
        browser.fill("to", path(source));
        person.review("restore");
        person.click("ui_restore");
        browser.sees("restored-");
        assert!(
            source
                .git(&["branch", "--points-at", &unseen])
                .contains("restored-")
        );
        person.confirm("ui_drop");
        person.sees("ui_no_kept");
        assert_eq!(listing(source, &["kept", "notes"]), serde_json::json!([]));
    });
}
