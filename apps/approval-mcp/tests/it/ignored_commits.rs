//! Blame under `blame.ignoreRevsFile`, beside git's.

use gitward_testkit::{McpClient, TestRepo};
use serde_json::json;

use crate::serve;

const LIST: &str = ".git-blame-ignore-revs";

fn ours(client: &McpClient) -> Vec<String> {
    let blame = client.call("ffgit_blame", json!({"path": "f"})).unwrap();
    let hunks = blame["hunks"].as_array().unwrap().iter();
    let lines = hunks.flat_map(|hunk| {
        let id = hunk["commit"].as_str().unwrap();
        (hunk["text"].as_str().unwrap().lines()).map(|_| id.to_owned())
    });
    lines.collect()
}

fn gits(repo: &TestRepo) -> Vec<String> {
    let blame = repo.git(&["blame", "--root", "-l", "f"]);
    blame.lines().map(|line| line[..12].to_owned()).collect()
}

/// Commits a call on each of 30 lines, one at a time.
fn grown() -> (TestRepo, String) {
    let (repo, mut text) = (TestRepo::empty(), String::new());
    let names = ["width", "height", "depth", "weight", "colour", "price", "x"];
    for n in 0..30 {
        text += &format!("set({}, {} + {n});\n", names[n % 7], names[n * n % 7]);
        repo.commit_file("f", &text, "Add a line");
    }
    repo.git(&["config", "blame.ignoreRevsFile", LIST]);
    (repo, text)
}

#[test]
fn lines_that_were_split_joined_or_moved_keep_their_commits() {
    let (repo, mut text) = grown();
    let client = serve(&repo);
    let rewrites: [fn(&str) -> String; 4] = [
        |text| text.replace(", ", ",\n    "),
        |text| text.replace("set", "SET").replace(";\nSET(w", "; SET(w"),
        |text| text.replace("SET(h", "\n// Something new\nput(h"),
        |text| text.lines().rev().flat_map(|it| [it, " \n"]).collect(),
    ];
    let mut list = String::from("# Only looks\r\n\r\n");
    for rewrite in rewrites {
        text = rewrite(&text);
        let id = repo.commit_file("f", &text, "Reformat");
        let unignored = ours(&client);
        list += &format!(" {id} # why\r\n");
        repo.write(LIST, &list);
        assert_eq!(ours(&client), gits(&repo));
        assert_ne!(ours(&client), unignored);
    }
}

#[test]
fn a_list_that_is_missing_or_outside_is_empty_and_a_bad_line_is_named() {
    let repo = TestRepo::base();
    let id = repo.commit_file("f", "BASE\n", "Shout");
    let (client, plain) = (serve(&repo), gits(&repo));
    repo.git(&["config", "blame.ignoreRevsFile", LIST]);
    assert_eq!(ours(&client), plain);

    repo.write(LIST, format!("\u{feff}{id}\n{}\n", "1".repeat(40)));
    assert_ne!(ours(&client), plain);
    repo.write(LIST, format!("{id}\nHEAD\n"));
    let error = (client.call("ffgit_blame", json!({"path": "f"}))).unwrap_err();
    assert!(error.code == "bad_config" && error.message.contains("line 2"));

    repo.write("../outside", &id);
    repo.git(&["config", "blame.ignoreRevsFile", "../outside"]);
    assert_ne!(gits(&repo), plain);
    assert_eq!(ours(&client), plain);
}
