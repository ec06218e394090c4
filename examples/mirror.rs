//! Mirrors a repository to a backup with no server, and gets back a commit that the source dropped.

#![allow(clippy::print_stdout, reason = "an example shows what it did")]

use gitward_examples::{Result, Scratch};
use gitward_repo_sync::Language::English;
use gitward_repo_sync::{AddRepo, Mirrors, Options, StateDir, Status};

/// Who the log says it was.
const OPERATOR: &str = "example";

fn main() -> Result {
    let scratch = Scratch::new()?;
    let commit = scratch.commit("plan.txt", "Ship it\n", "Add a plan")?;
    let source = scratch.repo().display().to_string();
    let backup = scratch.path("backup.git").display().to_string();

    let mut options = Options {
        base_dir: scratch.path("relays"),
        ..Options::default()
    };
    options.remotes.engine = scratch.engine();
    options.remotes.git = scratch.git_program();
    let mirrors = Mirrors::open(&StateDir::at(scratch.path("state"))?, options)?;

    let request = AddRepo {
        name: "project".into(),
        source: source.clone(),
        target: Some(backup.clone()),
        ..AddRepo::default()
    };
    mirrors.add(&request, OPERATOR, English)?;
    let synced = mirrors.sync_now("project", OPERATOR, English)?;
    assert_eq!(synced.last.status, Status::Success);
    assert_eq!(scratch.git(&["-C", &backup, "rev-parse", "main"])?, commit);

    // The backup follows a rewrite, but only after the old tip has been kept.
    scratch.git(&["commit", "--amend", "--message", "Add the plan"])?;
    let synced = mirrors.sync_now("project", OPERATOR, English)?;
    println!("{}", synced.last.message.unwrap_or_default());
    let kept = mirrors.kept("project")?;
    let restored = mirrors.restore_kept("project", &kept[0].kept_ref, &source, OPERATOR)?;
    println!("{:.7} is back, as {}", restored.id, restored.branch);
    assert_eq!(scratch.git(&["rev-parse", &restored.branch])?, commit);

    mirrors.finish();
    Ok(())
}
