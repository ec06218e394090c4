//! A real file system that a test can fill up or make read-only, even as root.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, thread};

use crate::Sandbox;

const INSIDE: &str = "GITWARD_OWN_MOUNTS";
const UNSHARE: [&str; 2] = ["--map-root-user", "--mount"];

/// A tmpfs in a sandbox, which only one test and its children can see.
pub struct SmallDisk {
    folder: PathBuf,
    _sandbox: Sandbox,
}

impl SmallDisk {
    /// Runs the calling test again, in a mount namespace of its own, and there gives `test` a new
    /// sandbox with a disk of `mib` MiB in its folder `disk`. Outside CI, a system that allows no
    /// such namespace passes the test over.
    pub fn with(mib: u32, test: impl FnOnce(&Sandbox, &Self)) {
        if env::var_os(INSIDE).is_none() {
            return rerun_in_namespace();
        }
        let sandbox = Sandbox::new();
        let disk = Self {
            folder: sandbox.root().join("disk"),
            _sandbox: sandbox.clone(),
        };
        fs::create_dir(&disk.folder).unwrap();
        disk.mount(&["-t", "tmpfs", "-o", &format!("size={mib}m"), "tmpfs"]);
        test(&sandbox, &disk);
    }

    /// Where it is mounted.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Takes up all of its space but `pages` of 4 KiB.
    pub fn fill_leaving(&self, pages: u64) {
        let mut filler = fs::File::create(self.filler()).unwrap();
        let error = io::copy(&mut io::repeat(0), &mut filler).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
        let size = filler.metadata().unwrap().len();
        filler.set_len(size.saturating_sub(pages * 4096)).unwrap();
    }

    /// Has it refuse every write.
    pub fn make_read_only(&self) {
        self.mount(&["-o", "remount,bind,ro"]);
    }

    /// Makes it roomy and writable again.
    pub fn mend(&self) {
        self.mount(&["-o", "remount,bind,rw"]);
        let _ = fs::remove_file(self.filler());
    }

    fn filler(&self) -> PathBuf {
        self.folder.join("filler")
    }

    fn mount(&self, options: &[&str]) {
        let mut mount = Command::new("mount");
        let output = mount.args(options).arg(&self.folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount")
            .arg("--lazy")
            .arg(&self.folder)
            .status();
    }
}

#[allow(clippy::print_stderr, reason = "a test that is passed over says so")]
fn rerun_in_namespace() {
    let probe = Command::new("unshare").args(UNSHARE).arg("true").output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        assert!(env::var_os("CI").is_none(), "`unshare --mount` is refused");
        return eprintln!("not run: `unshare --mount` is refused here");
    }
    let output = (Command::new("unshare").args(UNSHARE))
        .arg(env::current_exe().unwrap())
        .args(["--nocapture", "--exact", thread::current().name().unwrap()])
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    eprint!("{printed}");
    assert!(printed.contains("ok. 1 passed"));
}
