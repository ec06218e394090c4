//! Reads a repository in process: its status, history, a diff and a blame.

#![allow(clippy::print_stdout, reason = "an example shows what it found")]

use std::fs;

use gitward_core_git::{BlameRequest, DiffRequest, LogRequest};
use gitward_examples::{Result, Scratch};

fn main() -> Result {
    let scratch = Scratch::new()?;
    let commit = scratch.commit("notes.txt", "Buy milk\nCall home\n", "Add a call")?;
    fs::write(scratch.repo().join("notes.txt"), "Buy tea\nCall home\n")?;

    // Keep one engine for the whole process, and open again for each question: that is cheap.
    let engine = scratch.engine();
    let open = || engine.open(scratch.repo());

    let status = open()?.status()?;
    assert_eq!(status.branch.as_deref(), Some("main"));
    assert_eq!(status.unstaged[0].path.to_string(), "notes.txt");

    let log = open()?.log(&LogRequest::default())?;
    for commit in &log.commits {
        println!("{:.7} {}", commit.id, commit.subject);
    }
    assert_eq!(log.commits[0].id, commit);

    let diff = open()?.diff(&DiffRequest::default())?;
    print!("{}", diff.patch);
    assert_eq!(diff.patch.trim_end(), scratch.git(&["diff"])?);

    let blame = open()?.blame(&BlameRequest {
        path: "notes.txt".into(),
        start_line: Some(2),
        ..BlameRequest::default()
    })?;
    let short_id = blame.hunks[0].commit.as_ref().ok_or("not committed")?;
    assert_eq!(blame.commits[short_id].id, commit);
    Ok(())
}
