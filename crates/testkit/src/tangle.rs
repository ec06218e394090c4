//! Seeded worktrees with work in progress of every kind.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;

use crate::{Sandbox, TestRepo};

/// Each stopped operation has a conflict in the first, and most have the others ahead.
const CONTESTED: [&str; 3] = ["one", "src/two", "three"];
/// Tracked files that no operation touches.
const QUIET: [&str; 8] = [
    "edited",
    "src/staged",
    "removed",
    "run.sh",
    "dos.txt",
    "assumed",
    "skipped",
    "far/away",
];

/// A worktree in a random state. Consecutive seeds go through [`SITUATIONS`](Self::SITUATIONS).
pub struct Tangle {
    /// The worktree.
    pub repo: TestRepo,
    /// Another worktree of the repository, if it has one.
    pub other: Option<TestRepo>,
    /// Its situation, and which of [`FEATURES`](Self::FEATURES) it has.
    pub traits: BTreeSet<&'static str>,
    rng: Rng,
}

impl Tangle {
    /// What the worktree is in the middle of.
    pub const SITUATIONS: [&str; 8] = [
        "idle",
        "merge",
        "rebase",
        "rebase --apply",
        "cherry-pick",
        "revert",
        "am",
        "unborn",
    ];

    /// What else it may have.
    pub const FEATURES: [&str; 19] = [
        "sha256",
        "reftable",
        "autostash",
        "linked worktree",
        "detached",
        "stash",
        "autocrlf",
        "split index",
        "sparse index",
        "deleted branch",
        "resolved",
        "staged then edited",
        "deleted",
        "mode",
        "symlink",
        "crlf",
        "untracked",
        "ignored",
        "flags",
    ];

    /// Builds the state that `seed` stands for.
    pub fn new(seed: u64) -> Self {
        let situation = Self::SITUATIONS[seed as usize % Self::SITUATIONS.len()];
        let mut rng = Rng::with_seed(seed);
        let formats = [
            ("sha256", "--object-format=sha256"),
            ("reftable", "--ref-format=reftable"),
        ];
        let formats = formats.into_iter().filter(|_| rng.u8(..5) == 0);
        let (mut traits, options): (BTreeSet<_>, Vec<_>) = formats.unzip();
        traits.insert(situation);
        let mut tangle = Self {
            repo: TestRepo::init(&Sandbox::new(), "repo", &options),
            other: None,
            traits,
            rng,
        };
        tangle.repo.write(".gitignore", "*.log\n");
        for path in CONTESTED.into_iter().chain(QUIET) {
            tangle.repo.write(path, format!("{path}\n"));
        }
        if situation == "unborn" {
            tangle.git("add .");
        } else {
            tangle.grow_history();
            tangle.configure();
            tangle.stop_in(situation);
        }
        tangle.edit_tracked();
        tangle.add_files();
        tangle
    }

    /// Finishes the operation with plain git, taking the files on disk as the resolution.
    pub fn finish(&self) {
        for _ in 0..=2 * CONTESTED.len() {
            let Some(command) = self.operation() else {
                return;
            };
            self.git("add --all --sparse");
            let is_empty = command != "merge" && self.git("diff --cached --name-only").is_empty();
            let step = if is_empty { "--skip" } else { "--continue" };
            let output = self.repo.try_git(&[command, step]);
            let is_fine = output.status.success() || !self.git("ls-files --unmerged").is_empty();
            assert!(is_fine, "git {command} {step}: {output:?}");
        }
        panic!("the operation does not end");
    }

    /// The git command that is unfinished.
    pub fn operation(&self) -> Option<&'static str> {
        let git_dir = std::path::PathBuf::from(self.git("rev-parse --absolute-git-dir"));
        let signs = [
            ("rebase-apply/applying", "am"),
            ("rebase-apply", "rebase"),
            ("rebase-merge", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        // With reftable, the last two are no files.
        let is_ref = |name| {
            self.repo
                .try_git(&["rev-parse", "--verify", name])
                .status
                .success()
        };
        let found = signs
            .iter()
            .find(|(sign, _)| git_dir.join(sign).exists() || is_ref(sign));
        found.map(|(_, command)| *command)
    }

    fn git(&self, words: &str) -> String {
        self.repo.git(&words.split(' ').collect::<Vec<_>>())
    }

    /// Draws whether the state has `feature`, one time in `odds`.
    fn has(&mut self, feature: &'static str, odds: u8) -> bool {
        let has = self.rng.u8(..odds) == 0;
        self.traits.extend(has.then_some(feature));
        has
    }

    /// `topic` changes the contested files one by one, and `main` twice over.
    fn grow_history(&mut self) {
        self.repo.commit_all("base");
        self.git("switch --quiet --create topic");
        for (step, path) in CONTESTED.into_iter().enumerate() {
            self.repo
                .write(format!("new/{step}"), format!("new {step}\n"));
            self.repo
                .commit_file(path, "topic\n", &format!("topic {step}"));
        }
        self.git("switch --quiet main");
        for text in ["early\n", "main\n"] {
            for path in CONTESTED {
                self.repo.write(path, format!("{path} {text}"));
            }
            self.repo.commit_all(text);
        }
        if self.has("linked worktree", 2) {
            self.git("worktree add --quiet -b work ../linked");
            let sandbox = self.repo.sandbox();
            let linked = TestRepo::at(sandbox, sandbox.root().join("linked"));
            self.other = Some(std::mem::replace(&mut self.repo, linked));
        }
        if self.has("detached", 5) {
            self.git("switch --quiet --detach");
            self.repo.commit_file("adrift", "adrift\n", "on no branch");
        }
        if self.has("stash", 2) {
            for (step, path) in ["edited", "one", "src/staged"].into_iter().enumerate() {
                self.repo.write(path, format!("stashed {step}\n"));
                self.repo.write(format!("aside{step}"), "aside\n");
                let options = ["", " --include-untracked"][self.rng.usize(..2)];
                self.git(&format!("stash push --quiet{options}"));
            }
        }
    }

    fn configure(&mut self) {
        if self.has("autocrlf", 4) {
            self.git("config core.autocrlf true");
        }
        if self.has("split index", 5) {
            self.git("config core.splitIndex true");
        } else if self.has("sparse index", 4) {
            self.git("sparse-checkout set --cone --sparse-index src new");
        }
    }

    fn stop_in(&mut self, situation: &str) {
        let command = match situation {
            "idle" => return,
            "merge" => "merge topic",
            "rebase" => "rebase --merge topic",
            "rebase --apply" => "rebase --apply topic",
            "cherry-pick" => "cherry-pick main..topic",
            "revert" => "revert --no-edit main~ topic",
            _ => {
                let patches = self.git("format-patch --stdout main..topic");
                fs::write(self.repo.sandbox().root().join("mbox"), patches).unwrap();
                "am --3way ../mbox"
            }
        };
        let can_autostash = command.starts_with("rebase") || situation == "merge";
        if can_autostash && self.has("autostash", 3) {
            self.git("config rebase.autoStash true");
            self.git("config merge.autoStash true");
            self.repo.write("edited", "set aside\n");
        }
        let output = self.repo.try_git(&command.split(' ').collect::<Vec<_>>());
        assert!(self.operation().is_some(), "git {command}: {output:?}");
        if self.has("deleted branch", 3) {
            self.git("branch --delete --force topic");
        }
        if self.has("resolved", 2) {
            for path in self.git("diff --name-only --diff-filter=U").lines() {
                self.repo.write(path, format!("{path} resolved\n"));
                self.repo.git(&["add", path]);
            }
        } else if self.rng.bool() {
            self.repo.write(CONTESTED[0], "half resolved\r\n");
        }
    }

    fn edit_tracked(&mut self) {
        // Most operations go on only in a worktree without unstaged edits.
        if self.traits.contains("resolved") && self.rng.u8(..3) > 0 {
            return;
        }
        if self.has("staged then edited", 2) {
            self.repo.write("src/staged", "staged\n");
            self.repo.write("src/added", "added\n");
            self.git("add src/staged src/added");
            self.repo.write("src/staged", "staged\nthen edited\n");
            self.repo.write("edited", "edited only");
        }
        if self.has("deleted", 3) {
            match self.rng.u8(..3) {
                0 => drop(self.git("rm --quiet --force removed")),
                1 => drop(self.git("rm --quiet --cached removed")),
                _ => fs::remove_file(self.repo.path().join("removed")).unwrap(),
            }
        }
        if self.has("crlf", 2) {
            self.repo.write("dos.txt", "first\r\nsecond\nthird\r\n");
        }
        if self.has("mode", 2) {
            self.set_mode("run.sh", 0o755);
        }
        if self.has("flags", 3) {
            self.repo.write("intended", "intended\n");
            self.git("add --intent-to-add intended");
            self.git("update-index --assume-unchanged assumed");
            self.git("update-index --skip-worktree skipped");
            self.repo.write("assumed", "edited out of sight\n");
        }
    }

    fn add_files(&mut self) {
        if self.has("untracked", 2) {
            self.repo.write("src/deep/naïve notes", b"\0\xffbinary");
            self.repo.write("secret", "untracked\r\n");
            self.set_mode("secret", 0o600);
        }
        if self.has("ignored", 2) {
            self.repo.write("src/build.log", "ignored\n");
        }
        if self.has("symlink", 2) {
            #[cfg(unix)]
            for (link, target) in [("link", "src"), ("src/dangling", "../nowhere")] {
                std::os::unix::fs::symlink(target, self.repo.path().join(link)).unwrap();
                if self.rng.bool() {
                    self.repo.git(&["add", link]);
                }
            }
        }
    }

    #[cfg_attr(not(unix), allow(unused_variables))]
    fn set_mode(&self, path: &str, mode: u32) {
        #[cfg(unix)]
        {
            let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
            fs::set_permissions(self.repo.path().join(path), permissions).unwrap();
        }
    }
}
