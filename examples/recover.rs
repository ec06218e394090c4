//! Takes a recovery copy around a destructive command, and brings the lost work back.

#![allow(clippy::print_stdout, reason = "an example shows what it did")]

use std::fs;

use gitward_core_git::recovery::{Footprint, Label};
use gitward_examples::{Result, Scratch};

fn main() -> Result {
    let scratch = Scratch::new()?;
    let (notes, draft) = (
        scratch.repo().join("notes.txt"),
        scratch.repo().join("draft.txt"),
    );
    fs::write(&notes, "An edit\n")?;
    fs::write(&draft, "Never added\n")?;

    // Every copy has HEAD, the index, and the modified and small untracked files. A footprint names
    // what else the change may touch: refs, the stash list, and large or ignored files.
    let footprint = Footprint::default();
    let label = Label {
        action: "tidy up".into(),
        agent: "example".into(),
    };
    let repo = scratch.engine().open(scratch.repo())?;
    let (copy, tidied) = repo.with_copy(&footprint, label, || {
        scratch.git(&["reset", "--hard"])?;
        scratch.git(&["clean", "--force"])
    })?;
    tidied?;
    assert_eq!(scratch.git(&["status", "--short"])?, "");

    // Ask a person here, if `plan.set_aside()` names newer work. That is saved first as well.
    let plan = repo.reopen()?.plan_restore(&copy)?;
    repo.restore(plan, &scratch.git_program(), "example")?;
    assert_eq!(fs::read_to_string(notes)?, "An edit\n");
    assert_eq!(fs::read_to_string(draft)?, "Never added\n");

    for backup in repo.backups()?.backups {
        println!("{} before {}", backup.id, backup.action);
    }
    Ok(())
}
