//! Symlinks, FIFOs, hard links and timestamps.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

use gitward_testkit::TestRepo;

use super::Live;

#[test]
fn symlinks_are_never_followed() {
    let live = Live::new(TestRepo::base());
    live.commit_file("d/file", "same\n", "folder");
    let outside = live.sandbox().root().join("outside");
    fs::rename(live.path().join("d"), &outside).unwrap();
    fs::write(outside.join("rules"), "*\n").unwrap();
    symlink(&outside, live.path().join("d")).unwrap();
    for name in [".gitignore", ".ffignore"] {
        symlink(outside.join("rules"), live.path().join(name)).unwrap();
    }
    live.expect(&[" D d/file", "?? .ffignore", "?? .gitignore", "?? d"]);
    assert_eq!(live.status().expected, []);
}

#[test]
fn fifos_do_not_block() {
    let live = Live::new(TestRepo::base());
    live.commit_file("g", "g\n", "g");
    live.set_modified("g", 0);
    live.remove("f");
    let names = [
        "f",
        ".gitignore",
        ".gitattributes",
        ".ffignore",
        ".git/info/attributes",
    ];
    let mut mkfifo = live.sandbox().command("mkfifo");
    assert!(
        mkfifo
            .args(names)
            .current_dir(live.path())
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(live.ours(), [" M f"]);
    assert_eq!(live.status().unstaged.len(), 1);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    for live in [Live::new(TestRepo::base()), Live::watched(TestRepo::base())] {
        live.set_modified("f", 0);
        live.run("add f");
        // git may compare change times by whole seconds.
        std::thread::sleep(std::time::Duration::from_millis(1100));
        live.expect(&[]);
        for (content, lines) in [
            ("BASE\n", &[" M f"][..]),
            ("base\n", &[]),
            ("bAse\n", &[" M f"]),
        ] {
            live.write("f", content);
            live.set_modified("f", 0);
            live.expect(lines);
        }
        live.run("config core.trustctime false");
        live.expect(&[]);
    }
}

#[test]
fn a_write_through_a_hard_link_is_seen() {
    let repo = TestRepo::base();
    let outside = repo.sandbox().root().join("link");
    fs::hard_link(repo.path().join("f"), &outside).unwrap();
    let live = Live::watched(repo);
    fs::write(outside, "from outside\n").unwrap();
    live.expect(&[" M f"]);
    fs::hard_link(live.path().join("padding/0/0"), live.path().join("twin")).unwrap();
    live.write("twin", "from inside\n");
    live.expect(&[" M f", " M padding/0/0", "?? twin"]);
}

/// As with a memory map, the write raises no event in the worktree.
#[test]
fn a_silent_write_to_an_open_file_is_seen() {
    let live = Live::watched(TestRepo::base());
    let (file, outside) = (live.path().join("f"), live.sandbox().root().join("link"));
    let _held = fs::File::options().write(true).open(&file).unwrap();
    live.expect(&[]);
    fs::hard_link(&file, &outside).unwrap();
    fs::write(&outside, "silent\n").unwrap();
    fs::remove_file(outside).unwrap();
    live.expect(&[" M f"]);
}

#[test]
fn a_flood_of_events_loses_nothing() {
    let live = Live::watched(TestRepo::base());
    let mut logs = ["a", "b"].map(|name| fs::File::create(live.path().join(name)).unwrap());
    for turn in 0..40_000 {
        logs[turn % 2].write_all(b".").unwrap();
    }
    live.write("padding/1/1", "after the flood\n");
    live.expect(&[" M padding/1/1", "?? a", "?? b"]);
}

#[test]
fn a_worktree_replaced_by_a_copy_is_scanned_anew() {
    let live = Live::watched(TestRepo::init(&Default::default(), "above/repo", &[]));
    let root = live.sandbox().root();
    fs::rename(root.join("above"), root.join("aside")).unwrap();
    let mut copy = live.sandbox().command("cp");
    assert!(
        copy.args(["-R", "aside", "above"])
            .current_dir(root)
            .status()
            .unwrap()
            .success()
    );
    live.write("padding/2/2", "edited\n");
    live.expect(&[" M padding/2/2"]);
}

#[test]
fn calls_side_by_side_each_see_their_own_edit() {
    let live = Live::watched(TestRepo::base());
    std::thread::scope(|threads| {
        for thread in 0..4 {
            let live = &live;
            threads.spawn(move || {
                for round in 0..40 {
                    let path = format!("new/{thread}/{round}/file");
                    live.write(&path, "");
                    assert!(live.ours().contains(&format!("?? {path}")));
                    live.remove(&path);
                    assert!(!live.ours().contains(&format!("?? {path}")));
                }
            });
        }
    });
    live.expect(&[]);
}

#[test]
fn folders_are_followed_to_a_stated_depth() {
    let live = Live::new(TestRepo::base());
    let deepest = "d/".repeat(200) + "file";
    live.write(&deepest, "");
    live.expect(&[&format!("?? {deepest}")]);
    live.write(format!("d/{deepest}"), "");
    let error = crate::open(&live).status().unwrap_err();
    assert!(error.to_string().contains("nest more than 200"), "{error}");
}
