//! A disk that is full or read-only, under the relay, the target or the state folder.

#![allow(clippy::print_stdout, reason = "a failure shows the rounds before it")]

use gitward_testkit::{Sandbox, SmallDisk, effort};

use super::sudden_death::Mirror;
use crate::run;

/// Syncs a rewrite and a deletion on a read-only disk, which must name `cause`, and then with more
/// and more space until it succeeds.
fn sync_as_space_grows(mirror: &Mirror, disk: &SmallDisk, cause: &str) {
    mirror.run(&["sync"]);
    mirror.rewrite();
    mirror.source.git(&["branch", "-D", "side"]);
    disk.make_read_only();
    let (code, printed) = run(&mirror.source, &["sync"]);
    assert!(code == 1 && printed.contains(cause), "{printed}");
    for pages in (0..).map(|step: u64| effort(3 * step * step, step)) {
        disk.mend();
        mirror.assert_nothing_lost();
        disk.fill_leaving(pages);
        let (code, printed) = run(&mirror.source, &["sync"]);
        println!("{pages}: {printed}");
        if code == 0 {
            assert!(pages > 0);
            break;
        }
        assert!(code == 1 && pages < 200, "{printed}");
    }
    disk.mend();
    mirror.assert_sound();
}

#[test]
fn under_the_relay() {
    SmallDisk::with(2, |sandbox, disk| {
        let mirror = Mirror::unsynced(sandbox, "target.git");
        mirror.run(&["base-dir", "disk/base"]);
        sync_as_space_grows(&mirror, disk, "Read-only file system");
    });
}

#[test]
fn under_the_target() {
    SmallDisk::with(2, |sandbox, disk| {
        sync_as_space_grows(
            &Mirror::unsynced(sandbox, "disk/target.git"),
            disk,
            "refused refs/heads/side",
        );
    });
}

#[test]
fn under_the_state_folder() {
    SmallDisk::with(2, |sandbox, disk| {
        std::fs::create_dir(disk.path().join("state")).unwrap();
        std::os::unix::fs::symlink(disk.path().join("state"), sandbox.state()).unwrap();
        sync_as_space_grows(&Mirror::unsynced(sandbox, "target.git"), disk, "state");
    });
}

#[test]
fn a_target_that_could_not_be_created_is_created_later() {
    SmallDisk::with(2, |sandbox, disk| {
        let mirror = Mirror::unsynced(sandbox, "disk/target.git");
        disk.fill_leaving(1);
        let (code, printed) = run(&mirror.source, &["sync"]);
        assert!(
            code == 1 && printed.contains("disk/target.git"),
            "{printed}"
        );
        disk.mend();
        mirror.run(&["sync"]);
        mirror.assert_sound();
    });
}

#[test]
fn a_tip_that_cannot_be_kept_is_held() {
    let mirror = Mirror::unsynced(&Sandbox::new(), "target.git");
    mirror.run(&["sync"]);
    mirror.rewrite();
    let refuse = r#"[ "$1" != prepared ] || ! grep -q gitward/kept"#;
    let hook = mirror
        .source
        .sandbox()
        .stand_in("reference-transaction", refuse);
    let hooks = hook.parent().unwrap().to_str().unwrap();
    (mirror.source).git(&["config", "--global", "core.hooksPath", hooks]);
    let (code, printed) = run(&mirror.source, &["sync"]);
    assert!(
        code == 1 && printed.contains("refs/heads/main"),
        "{printed}"
    );
    assert_eq!(
        mirror.target.git(&["rev-parse", "main"]),
        mirror.precious[1]
    );
}
