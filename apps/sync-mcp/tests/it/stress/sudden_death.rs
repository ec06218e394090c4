//! `kill -9` during each operation that writes. What the target had stays on it or is kept, and the
//! next sync succeeds with no help.

#![allow(clippy::print_stdout, reason = "a failure shows the rounds before it")]

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use gitward_testkit::{Blow, RefHook, Sandbox, TestRepo, Victim, effort, git_locks};
use serde_json::{Value, json};

use crate::{assert_mirrored, command, listing, path, stdout};

/// The SHA-256 of `LFS_CONTENT`.
const LFS_OID: &str = "d35c416a85b807e9b5384915d6ebb4a9f7352713efd89857b45a242f473728a9";
const LFS_CONTENT: &str = "large";

/// A source that is registered as `r`, and its target.
pub(super) struct Mirror {
    pub source: TestRepo,
    pub target: TestRepo,
    /// Commits that must stay within reach: on the target, or kept.
    pub precious: Vec<String>,
}

impl Mirror {
    /// The target is to be at `target` in the sandbox.
    pub fn unsynced(sandbox: &Sandbox, target: &str) -> Self {
        let source = TestRepo::init(sandbox, "source", &[]);
        source.commit_file("f", "base", "base");
        source.git(&["tag", "--message=v1", "v1"]);
        source.git(&["switch", "--quiet", "--create", "side"]);
        let side = source.commit_file("g", "side", "side");
        source.git(&["switch", "--quiet", "main"]);
        let precious = vec![side, source.commit_file("f", "main", "main")];
        let target = TestRepo::at(sandbox, sandbox.root().join(target));
        stdout(&source, &["add", "r", path(&source), path(&target)]);
        Self {
            source,
            target,
            precious,
        }
    }

    fn synced() -> Self {
        let mirror = Self::unsynced(&Sandbox::new(), "target.git");
        mirror.run(&["sync"]);
        mirror
    }

    /// The old `main` is in the relay alone.
    fn with_a_kept_tip() -> Self {
        let mirror = Self::synced();
        mirror.rewrite();
        mirror.run(&["sync"]);
        mirror
    }

    pub fn rewrite(&self) {
        self.source.git(&["commit", "--amend", "--message=again"]);
        self.source.git(&["tag", "--force", "--message=v2", "v1"]);
    }

    pub fn run(&self, args: &[&str]) -> String {
        stdout(&self.source, args)
    }

    fn start(&self, args: &[&str]) -> Victim {
        let mut command = command(&self.source, args);
        command.env("TMPDIR", self.source.sandbox().root());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Victim::start(command)
    }

    fn entry(&self) -> Value {
        listing(&self.source, &["list"])[0].take()
    }

    fn relays(&self) -> Vec<TestRepo> {
        let bases = [
            self.home("repo"),
            self.home("elsewhere"),
            self.home("../disk/base"),
        ];
        let folders = bases.iter().flat_map(fs::read_dir).flatten().flatten();
        let relay = |folder: fs::DirEntry| TestRepo::at(self.source.sandbox(), folder.path());
        folders.map(relay).collect()
    }

    fn home(&self, name: &str) -> PathBuf {
        self.source.sandbox().home().join(name)
    }

    /// Each precious commit is on the target, or in the history of a tip that `kept` lists.
    pub fn assert_nothing_lost(&self) {
        let kept = listing(
            &self.source,
            &["kept", self.entry()["id"].as_str().unwrap()],
        );
        let mut safe = self.target.git(&["rev-list", "--all"]);
        for tip in kept.as_array().unwrap() {
            safe += &self.relays()[0].git(&["rev-list", tip["id"].as_str().unwrap()]);
        }
        for commit in &self.precious {
            assert!(safe.contains(commit), "{commit} is lost");
        }
    }

    pub fn assert_sound(&self) {
        assert_mirrored(&self.source, &self.target);
        assert_eq!(self.entry()["lastStatus"], "success");
        self.assert_nothing_lost();
        let relays = self.relays();
        assert_eq!(relays.len(), 1);
        for repo in [&self.target, &relays[0]] {
            repo.git(&["fsck", "--full", "--strict"]);
            assert_eq!(git_locks(repo.path()), [] as [PathBuf; 0]);
        }
        let runners = self.source.sandbox().state().join("sync/runners");
        assert_eq!(fs::read_dir(runners).unwrap().count(), 0);
    }
}

/// Kills `args` at random moments, each time in a fresh `scene`. `next` is what a person does then.
fn kill_during(args: &[&str], scene: fn() -> Mirror, next: impl Fn(&Mirror)) {
    let stage = |dawdles: bool| {
        let mirror = scene();
        if dawdles {
            RefHook::dawdle(mirror.source.sandbox());
        }
        mirror
    };
    let span_of = |mirror: Mirror| {
        let start = Instant::now();
        mirror.run(args);
        start.elapsed()
    };
    let mut spans = [None, None];
    for round in 0..effort(1, 30) {
        let dawdles = round % 2 == 0;
        let span = *spans[usize::from(dawdles)].get_or_insert_with(|| span_of(stage(dawdles)));
        let name = std::thread::current().name().unwrap().to_owned();
        let blow = Blow::draw(
            name.bytes().map(u64::from).sum::<u64>() * 1000 + round,
            span,
        );
        println!("round {round}: {blow:?} of {span:?}");
        let mirror = stage(dawdles);
        let victim = mirror.start(args);
        victim.strike(blow);
        next(&mirror);
        victim.wait_for_orphans();
        mirror.assert_sound();
    }
}

fn sync_again(mirror: &Mirror) {
    // Any command takes over what the dead process had queued, and finishes it.
    mirror.run(&["list"]);
    let status = mirror.entry()["lastStatus"].take();
    assert!(status != "running" && status != "queued", "{status}");
    mirror.run(&["sync"]);
}

#[test]
fn a_first_sync() {
    let scene = || Mirror::unsynced(&Sandbox::new(), "target.git");
    kill_during(&["sync"], scene, sync_again);
}

#[test]
fn an_update() {
    let scene = || {
        let mirror = Mirror::synced();
        mirror.source.commit_file("f", "more", "more");
        mirror.source.git(&["switch", "--create", "new-default"]);
        mirror
    };
    kill_during(&["sync"], scene, sync_again);
}

#[test]
fn a_rewrite() {
    let scene = || {
        let mirror = Mirror::synced();
        mirror.rewrite();
        mirror
    };
    kill_during(&["sync"], scene, sync_again);
}

fn about_to_delete() -> Mirror {
    let mirror = Mirror::synced();
    mirror.target.git(&["pack-refs", "--all"]);
    mirror.source.git(&["branch", "-D", "side"]);
    mirror.source.git(&["branch", "side/below"]);
    mirror
}

#[test]
fn a_deletion() {
    kill_during(&["sync"], about_to_delete, sync_again);
}

#[test]
fn an_overwrite() {
    let scene = || {
        let mut mirror = Mirror::synced();
        let theirs =
            (mirror.target).git(&["commit-tree", "-p", "side", "-m", "theirs", "main^{tree}"]);
        (mirror.target).git(&["update-ref", "refs/heads/side", &theirs]);
        mirror.precious.push(theirs);
        mirror
    };
    kill_during(&["sync", "--overwrite"], scene, |mirror| {
        mirror.assert_nothing_lost();
        mirror.run(&["sync", "--overwrite"]);
    });
}

#[test]
fn a_sync_with_lfs_content() {
    let stored = format!("lfs/objects/{}/{}/{LFS_OID}", &LFS_OID[..2], &LFS_OID[2..4]);
    let scene = || {
        let mirror = Mirror::synced();
        let (shelf, size) = (
            format!("{}/{}", &LFS_OID[..2], &LFS_OID[2..4]),
            LFS_CONTENT.len(),
        );
        (mirror.source).write(format!(".git/lfs/objects/{shelf}/{LFS_OID}"), LFS_CONTENT);
        let pointer = format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{LFS_OID}\nsize {size}\n"
        );
        mirror.source.commit_file("large.bin", pointer, "large");
        mirror
    };
    kill_during(&["sync"], scene, |mirror| {
        let has_pointer = mirror.target.try_git(&["rev-parse", "main:large.bin"]);
        assert!(!has_pointer.status.success() || mirror.target.path().join(&stored).exists());
        sync_again(mirror);
        assert_eq!(mirror.target.read(&stored), LFS_CONTENT.as_bytes());
    });
}

#[test]
fn a_rename() {
    let rename = ["update", "r", "--name", "s"];
    kill_during(&rename, Mirror::with_a_kept_tip, |mirror| {
        mirror.assert_nothing_lost();
        sync_again(mirror);
        let name = mirror.entry()["name"].take();
        assert!(mirror.relays()[0].path().ends_with(name.as_str().unwrap()));
    });
}

#[test]
fn a_change_of_the_base_folder() {
    let change = ["base-dir", "~/elsewhere"];
    kill_during(&change, Mirror::with_a_kept_tip, sync_again);
}

#[test]
fn a_restore() {
    let restore = ["restore", "r", "main", "--to", "./source"];
    kill_during(&restore, Mirror::with_a_kept_tip, |mirror| {
        mirror.run(&restore);
        let restored = [
            "for-each-ref",
            "--format=%(objectname)",
            "refs/heads/restored-*",
        ];
        assert_eq!(mirror.source.git(&restored), mirror.precious[1]);
        let locks = git_locks(&mirror.source.path().join(".git"));
        assert_eq!(locks, [] as [PathBuf; 0]);
        sync_again(mirror);
    });
}

#[test]
fn an_import() {
    let scene = || {
        let mirror = Mirror::synced();
        let entry = |n| json!({"name": format!("z{n}"), "source": mirror.source.path()});
        let file = json!({"version": 1, "repos": Vec::from_iter((0..50).map(entry))});
        fs::write(mirror.home("../list.json"), file.to_string()).unwrap();
        mirror
    };
    kill_during(&["import", "list.json"], scene, |mirror| {
        let count = || listing(&mirror.source, &["list"]).as_array().unwrap().len();
        assert!([1, 51].contains(&count()));
        mirror.run(&["import", "list.json"]);
        assert_eq!(count(), 51);
        mirror.run(&["sync", "r"]);
    });
}

#[test]
fn the_locks_of_a_git_killed_in_a_local_target_are_cleared_and_no_others() {
    let mirror = about_to_delete();
    let trap = RefHook::trap(mirror.source.sandbox(), "0000 refs/heads/side$");
    trap.strike(&mirror.start(&["sync"]), true);
    assert!(mirror.target.path().join("packed-refs.lock").exists());
    mirror.target.write("refs/heads/theirs.lock", "");
    sync_again(&mirror);
    fs::remove_file(mirror.target.path().join("refs/heads/theirs.lock")).unwrap();
    mirror.assert_sound();
}

#[test]
fn a_half_made_target_is_finished() {
    let mirror = Mirror::unsynced(&Sandbox::new(), "target.git");
    let sandbox = mirror.source.sandbox();
    let git = gitward_host::find_program("git").unwrap();
    let dying = r#"for last; do :; done; mkdir -p "$last/refs"; : >"$last/config.lock""#;
    let script = format!(
        "case \" $* \" in *' init '*) {dying}; kill -9 $PPID; exit;; esac\nexec {} \"$@\"",
        git.display()
    );
    sandbox.stand_in("git", &script);
    let mut sync = command(&mirror.source, &["sync"]);
    let programs = format!("{}:/usr/bin:/bin", sandbox.bin().display());
    assert_eq!(sync.env("PATH", programs).status().unwrap().code(), None);
    sync_again(&mirror);
    mirror.assert_sound();
}

#[test]
fn a_relay_is_found_on_either_side_of_a_killed_rename() {
    for has_moved in [false, true] {
        let mirror = Mirror::with_a_kept_tip();
        // Whatever ends the move fails, as if the process had died just before.
        let file = mirror.source.sandbox().state().join("sync/sync.db");
        let db = rusqlite::Connection::open(file).unwrap();
        let refuse = "CREATE TRIGGER die BEFORE UPDATE OF relay ON repos
            WHEN new.relay_moving_to IS NULL BEGIN SELECT raise(ABORT, 'killed'); END";
        db.execute_batch(refuse).unwrap();
        mirror.run(&["update", "r", "--name", "s"]);
        db.execute_batch("DROP TRIGGER die").unwrap();
        if !has_moved {
            fs::rename(mirror.home("repo/s"), mirror.home("repo/r")).unwrap();
        }
        mirror.run(&["base-dir", "~/elsewhere"]);
        mirror.assert_nothing_lost();
        sync_again(&mirror);
        mirror.assert_sound();
        assert_eq!(mirror.relays()[0].path(), mirror.home("repo/s"));
    }
}
