//! Reads that meet a checkout, under which files vanish, for a moment or for good.

use std::sync::mpsc::sync_channel;
use std::thread;

use gitward_testkit::{TestRepo, effort};
use serde_json::json;

use crate::stress::servers::reader;

#[test]
fn a_file_that_git_is_replacing_causes_no_error() {
    let repo = TestRepo::base();
    for branch in ["one", "other"] {
        repo.git(&["switch", "--quiet", "--create", branch, "main"]);
        repo.write("both", branch);
        for number in 0..100 {
            repo.write(format!("{branch}/{number}"), format!("{branch} {number}\n"));
        }
        repo.commit_all(branch);
    }
    let client = reader(&repo);
    let calls = [
        ("ffgit_status", json!({})),
        ("ffgit_diff", json!({"from": "main"})),
        ("ffgit_grep", json!({"text": "e"})),
        ("ffgit_blame", json!({"path": "both"})),
    ];
    thread::scope(|scope| {
        // A read starts again only so often, so git waits for an answer before each switch.
        let (answered, answers) = sync_channel::<()>(0);
        let repo = &repo;
        let switching = scope.spawn(move || {
            for branch in ["one", "other"].iter().cycle().take(effort(20, 400)) {
                answers.recv().unwrap();
                repo.git(&["switch", "--quiet", "--force", branch]);
                for number in 0..100 {
                    repo.write(format!("{branch}/{number}"), "edited\n");
                }
            }
        });
        while !switching.is_finished() {
            for (tool, arguments) in &calls {
                let answer = client.call(tool, arguments.clone());
                answer.unwrap_or_else(|error| panic!("{tool}: {error}"));
                let _ = answered.try_send(());
            }
        }
    });
}
