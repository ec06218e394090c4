//! Stopping git at the moment when it holds the locks of a ref change.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::{Blow, Sandbox, Victim};

/// A `reference-transaction` hook for every repository in a sandbox.
pub struct RefHook(PathBuf);

impl RefHook {
    /// Makes each git pause for an instant with its locks taken, so that kills often land there.
    pub fn dawdle(sandbox: &Sandbox) {
        Self::install(sandbox, "sleep 0.03");
    }

    /// Stops the first git whose change has a line `OLD NEW REF` that `pattern` matches, until
    /// [`release`](Self::release).
    pub fn trap(sandbox: &Sandbox, pattern: &str) -> Self {
        let trap = sandbox.root().join("trap");
        let wait = format!(
            "grep -q '{pattern}' && mkdir '{0}' || exit 0\n\
             while [ -d '{0}' ] && [ ! -e '{0}/go' ]; do sleep 0.02; done",
            trap.display()
        );
        Self::install(sandbox, &wait);
        Self(trap)
    }

    /// Kills `victim` once a git is in the trap.
    #[track_caller]
    pub fn strike(&self, victim: &Victim, with_children: bool) {
        let mut tries = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        assert!(tries.any(|_| self.0.exists()), "no git made that change");
        victim.strike(Blow {
            after: Duration::ZERO,
            with_children,
        });
    }

    /// Lets the git in the trap go on.
    pub fn release(&self) {
        fs::write(self.0.join("go"), "").unwrap();
    }

    fn install(sandbox: &Sandbox, script: &str) {
        let script = format!("[ \"$1\" = prepared ] || exit 0\n{script}");
        sandbox.stand_in("reference-transaction", &script);
        let mut git = sandbox.command("git");
        git.args(["config", "--global", "core.hooksPath"]);
        assert!(git.arg(sandbox.bin()).status().unwrap().success());
    }
}
