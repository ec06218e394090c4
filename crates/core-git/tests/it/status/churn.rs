//! Random changes under one live engine: no cache may ever be stale.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use fastrand::Rng;
use gitward_testkit::TestRepo;

use super::Live;

const STEPS: usize = 100;
const NAMES: &[&str] = &["a", "A", "b", "a.o", "a-b", "c.txt"];
/// None forms a loop, at which git prints an error and leaves the files below out.
const TARGETS: &[&str] = &[".", "padding", "nowhere"];
const CONTENTS: &[&str] = &[
    "",
    "one\n",
    "two\n",
    "one\r\n",
    "on\r\n",
    "$Id$\n",
    "$Id: x $\n",
];
const IGNORES: &[&str] = &[
    "*.o", "!a.o", "a/", "/b", "!b", "*", "!*/", "**/a-b", "a/*", "#",
];
const ATTRIBUTES: &[&str] = &[
    "* text",
    "* text=auto",
    "a -text",
    "b ident",
    "a/** eol=lf",
    "#",
];
const SETTINGS: &[&str] = &[
    "core.autocrlf",
    "core.fileMode",
    "core.symlinks",
    "status.renames",
    "core.splitIndex",
];
const ON_PATH: &[&str] = &[
    "add",
    "add -f",
    "add -N",
    "rm -rq --cached",
    "checkout --",
    "reset -q --",
    "update-index --chmod=+x",
    "update-index --assume-unchanged",
    "update-index --no-assume-unchanged",
    "update-index --skip-worktree",
    "update-index --no-skip-worktree",
];
const ON_ALL: &[&str] = &[
    "add -A",
    "add -A",
    "commit -qm next",
    "commit -qam all",
    "status",
    "stash -q",
    "stash pop -q",
    "reset -q --hard",
    "gc -q",
];

struct Churn {
    live: Live,
    rng: Rng,
    log: Vec<String>,
}

impl Churn {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// Mostly a path that exists, or the folder above one.
    fn path(&mut self) -> String {
        let listed = self.live.git(&["ls-files", "-co", ":!padding", ":!*.git*"]);
        let existing = self.rng.choice(listed.lines().collect::<Vec<_>>());
        match (existing, self.rng.u8(..5)) {
            (Some(path), 0) => path
                .rsplit_once('/')
                .map_or(path, |(above, _)| above)
                .into(),
            (Some(path), 1 | 2) => path.into(),
            _ => {
                let names = (0..self.rng.usize(1..4)).map(|_| self.pick(NAMES));
                names.collect::<Vec<_>>().join("/")
            }
        }
    }

    /// Turns whatever is on the way to `path` into folders.
    fn make_way(&self, path: &str) {
        for (slash, _) in path.match_indices('/') {
            let folder = self.live.path().join(&path[..slash]);
            if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                self.live.remove(&path[..slash]);
                fs::create_dir(folder).unwrap();
            }
        }
    }

    fn write(&mut self, path: &str, content: &str) {
        self.make_way(path);
        let found = self.live.path().join(path).symlink_metadata();
        if !found.is_ok_and(|found| found.is_file()) {
            self.live.remove(path);
        }
        self.live.write(path, content);
        if self.rng.bool() {
            self.live.set_modified(path, self.rng.u64(..3));
        }
        self.log.push(format!("write {path} {content:?}"));
    }

    fn write_rules(&mut self, beside: &str, name: &str, shared: &str, lines: &[&'static str]) {
        let path = match beside.rsplit_once('/') {
            _ if self.rng.u8(..4) == 0 => shared.to_owned(),
            Some((folder, _)) => format!("{folder}/{name}"),
            None => name.to_owned(),
        };
        let content = format!("{}\n{}\n", self.pick(lines), self.pick(lines));
        self.write(&path, &content);
    }

    /// Many of these commands make no sense in the state they meet, and fail.
    fn try_git(&mut self, command: String) {
        self.live.try_git(&command.split(' ').collect::<Vec<_>>());
        self.log.push(command);
    }

    fn mutate(&mut self) {
        let path = self.path();
        let on_disk = self.live.path().join(&path);
        match self.rng.u8(..20) {
            0..5 => {
                let content = self.pick(CONTENTS);
                self.write(&path, content);
            }
            5 => self.write_rules(&path, ".gitignore", ".git/info/exclude", IGNORES),
            6 => self.write_rules(&path, ".gitattributes", ".git/info/attributes", ATTRIBUTES),
            7 => {
                self.live.remove(&path);
                self.log.push(format!("remove {path}"));
            }
            8 | 9 => {
                let to = self.path();
                self.make_way(&to);
                let moved = fs::rename(on_disk, self.live.path().join(&to));
                self.log.push(format!("move {path} {to}: {moved:?}"));
            }
            10 => {
                self.make_way(&path);
                self.live.remove(&path);
                symlink(self.pick(TARGETS), on_disk).unwrap();
                self.log.push(format!("link {path}"));
            }
            11 if on_disk.is_file() => {
                let mode = if self.rng.bool() { 0o755 } else { 0o644 };
                fs::set_permissions(on_disk, fs::Permissions::from_mode(mode)).unwrap();
                self.log.push(format!("chmod {mode:o} {path}"));
            }
            12 => {
                let command = format!("config {} {}", self.pick(SETTINGS), self.rng.bool());
                self.try_git(command);
            }
            13..17 => {
                let command = format!("{} {path}", self.pick(ON_PATH));
                self.try_git(command);
            }
            _ => {
                let command = self.pick(ON_ALL).to_owned();
                self.try_git(command);
            }
        }
    }
}

fn churn(live: Live, seed: u64) {
    // git sees a change time by the second, so its answer would depend on the clock.
    live.run("config core.trustctime false");
    live.run(&format!("config core.ignoreCase {}", seed % 3 == 2));
    let (rng, log) = (Rng::with_seed(seed), Vec::new());
    let mut churn = Churn { live, rng, log };
    for _ in 0..STEPS {
        for _ in 0..churn.rng.usize(1..4) {
            churn.mutate();
        }
        // git can pair a deleted file with a conflicted one as a rename, and then shows no deletion.
        if !churn.live.git(&["ls-files", "--unmerged"]).is_empty() {
            churn.live.run("config status.renames false");
        }
        let (ours, gits) = (churn.live.ours(), churn.live.gits());
        assert_eq!(ours, gits, "seed {seed}, after:\n{}", churn.log.join("\n"));
    }
}

#[test]
fn a_scanned_worktree_is_never_stale() {
    crate::seeds(3).for_each(|seed| churn(Live::new(TestRepo::base()), seed + 1000));
}

#[test]
fn a_watched_worktree_is_never_stale() {
    crate::seeds(3).for_each(|seed| churn(Live::watched(TestRepo::base()), seed));
}
