//! All three binaries without a usable git, state folder or database.

use std::fs;
use std::process::Command;

use gitward_testkit::{Snapshot, Terminal, garbled, trials};

use crate::fixture::{DATABASES, Site, versions};

/// All that a command printed as it failed, or `None` if it succeeded. A crash panics.
#[track_caller]
fn complaint(command: &mut Command) -> Option<String> {
    let output = command.output().unwrap();
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{command:?}: {output:?}"
    );
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (!output.status.success()).then_some(printed)
}

#[test]
fn without_a_usable_git_reads_work_and_changes_say_what_to_install() {
    for stand_in in [None, Some("echo git version 2.20.1")] {
        let site = Site::with(&["copy-1", "sync.db-1", "relay", "trash"]);
        let sandbox = site.repo.sandbox();
        site.repo
            .git(&["init", "--quiet", "--bare", "../mirror.git"]);
        site.repo.write("f", "precious\n");
        stand_in.map(|script| sandbox.stand_in("git", script));
        let command = |line| {
            let mut command = site.command(line);
            command.env("PATH", sandbox.bin());
            command
        };
        let app = Terminal::start(command("approval-mcp app --policy allow"));
        app.expect("Ready");
        let before = Snapshot::of(&site.repo);

        for read in [
            "approval-mcp call --allow . ffgit_status",
            "workspace-mcp list",
            "sync-mcp list",
        ] {
            assert_eq!(complaint(&mut command(read)), None);
        }
        for change in [
            r#"approval-mcp call --allow . ffgit_commit {"message":"m","paths":["f"]}"#,
            "approval-mcp restore --yes 0myeolk5000",
            "workspace-mcp add new",
            "sync-mcp sync",
        ] {
            let said = complaint(&mut command(change)).expect(change);
            assert!(said.contains("2.31"), "{change}: {said}");
        }
        assert_eq!(Snapshot::of(&site.repo), before);
        assert!(sandbox.calls("git").iter().all(|args| args == &["version"]));
    }
}

#[test]
fn an_unusable_state_folder_is_named_and_reads_do_without_it() {
    let site = Site::with(&[]);
    let state = site.repo.sandbox().state();
    fs::write(&state, "not a folder").unwrap();
    let others = ["approval-mcp app", "workspace-mcp add new", "sync-mcp key"];
    for line in DATABASES.map(|(_, listing)| listing).iter().chain(&others) {
        let said = complaint(&mut site.command(line)).expect(line);
        assert!(said.contains(state.to_str().unwrap()), "{line}: {said}");
    }
    site.printed("approval-mcp call --allow . ffgit_status");
    assert_eq!(fs::read(&state).unwrap(), b"not a folder");
}

/// SQLite keeps no checksums, so a changed byte inside a value reads as that value.
#[test]
fn a_damaged_database_is_read_or_refused_as_damaged_and_reads_as_before_once_mended() {
    for (name, listing) in DATABASES {
        let site = Site::with(&[versions(name).last().unwrap()]);
        let (before, file) = (site.printed(listing), site.database(name));
        let sound = fs::read(&file).unwrap();
        let mut refusals = 0;
        for (seed, mut rng) in trials(12) {
            // Most of a page is free space, between its header and its rows.
            let page = 4096 * rng.usize(..sound.len() / 4096);
            let (kept, rest) = sound.split_at(page + [0, 3800][rng.usize(..2)]);
            let (hit, after) = rest.split_at(200);
            let damaged = match seed {
                0 => sound[..5000].to_vec(),
                _ => [kept, &garbled(hit, &mut rng), after].concat(),
            };
            fs::write(&file, damaged).unwrap();
            if let Some(said) = complaint(&mut site.command(listing)) {
                refusals += 1;
                let is_clear = ["damaged", "newer release"]
                    .iter()
                    .any(|it| said.contains(it));
                assert!(is_clear, "{name}, seed {seed}: {said}");
            }
            for journal in ["db-wal", "db-shm"] {
                let _ = fs::remove_file(file.with_extension(journal));
            }
            fs::write(&file, &sound).unwrap();
            assert_eq!(site.printed(listing), before, "{name}, seed {seed}");
        }
        assert!(refusals > 0, "{name}");
    }
}
