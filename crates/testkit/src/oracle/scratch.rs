//! A disposable copy of somebody's repository.

use std::path::Path;

use crate::path::records;
use crate::{Sandbox, TestRepo};

/// Copies the objects, refs and upstream settings of `source` to a new sandbox, and checks out
/// its HEAD there.
///
/// Nothing is linked or borrowed, because git updates the time of a pack that it borrows from.
pub fn scratch_copy(source: &Path) -> TestRepo {
    let sandbox = Sandbox::new();
    let source = TestRepo::at(&sandbox, dunce::canonicalize(source).unwrap());
    let copy = TestRepo::at(&sandbox, sandbox.root().join("repo"));
    let from = source.git(&["rev-parse", "--absolute-git-dir"]);
    let to = copy.path().join(".git");
    let options = ["--quiet", "--mirror", "--no-hardlinks", "--dissociate"];
    source.git(&[&["clone"], &options[..], &[&from, to.to_str().unwrap()]].concat());
    copy.git(&["config", "core.bare", "false"]);
    copy.git(&["config", "--remove-section", "remote.origin"]);

    let upstreams = r"^(branch\..*\.(remote|merge)|remote\..*\.(url|fetch))$";
    let settings = source.try_git(&["config", "--null", "--get-regexp", upstreams]);
    for setting in records(&settings.stdout).map(String::from_utf8_lossy) {
        let (key, value) = setting.split_once('\n').unwrap();
        copy.git(&["config", "--add", key, value]);
    }
    copy.git(&["reset", "--quiet", "--hard"]);
    copy
}
