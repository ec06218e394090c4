//! Shell scripts that stand in for the programs that a product starts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::Sandbox;

impl Sandbox {
    /// Installs `script` as the program `name` in [`bin`](Self::bin). Each run first records its
    /// arguments, for [`calls`](Self::calls).
    pub fn stand_in(&self, name: &str, script: &str) -> PathBuf {
        let (program, draft) = (self.bin().join(name), self.bin().join("draft"));
        let record = r#"printf '%s\037' "$@" >> "$0.calls"; printf '\036' >> "$0.calls""#;
        fs::write(&draft, format!("#!/bin/sh\n{record}\n{script}\n")).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
        // A file that we have had open for writing may still be open in another test's child.
        let copied = self.command("cp").arg(&draft).arg(&program).status();
        assert!(copied.unwrap().success());
        program
    }

    /// A folder for `PATH`, which holds the stand-ins and nothing else.
    pub fn bin(&self) -> PathBuf {
        let folder = self.root().join("bin");
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// The arguments of each run of the stand-in `name` so far.
    pub fn calls(&self, name: &str) -> Vec<Vec<String>> {
        let record = fs::read_to_string(self.bin().join(format!("{name}.calls")));
        let args = |call: &str| call.split_terminator('\x1f').map(str::to_owned).collect();
        (record
            .unwrap_or_default()
            .split_terminator('\x1e')
            .map(args))
        .collect()
    }
}
