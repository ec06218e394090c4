//! Random uncommitted work.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::content;
use crate::TestRepo;
use crate::path::{native, records};

/// Makes `changes` random changes to the worktree and the index: edits, deletions, renames, new
/// files, mode changes and bare touches, each staged, unstaged or both.
pub fn dirty(repo: &TestRepo, seed: u64, changes: usize) {
    let mut rng = Rng::with_seed(seed);
    let listing = repo.git_bytes(&["ls-files", "-z"]);
    let mut files: Vec<PathBuf> = records(&listing).map(native).collect();
    rng.shuffle(&mut files);
    let is_file = |path: &PathBuf| {
        let metadata = repo.path().join(path).symlink_metadata();
        metadata.is_ok_and(|metadata| metadata.is_file())
    };
    let mut files = files.into_iter().filter(is_file);
    for _ in 0..changes {
        let serial = rng.usize(..200);
        // In one known folder, so that a sparse checkout can include it.
        let fresh = native(&[b"src/new-", &*content::path(&mut rng, serial)].concat());
        match files.next() {
            Some(path) if !content::one_in(&mut rng, 4) => change(repo, &mut rng, &path, &fresh),
            _ => create(repo, &mut rng, &fresh),
        }
    }
}

fn create(repo: &TestRepo, rng: &mut Rng, path: &Path) {
    repo.write(path, content::file(rng));
    match rng.usize(..5) {
        0 | 1 => stage(repo, &[], path),
        2 => stage(repo, &["--intent-to-add"], path),
        _ => {}
    }
}

fn change(repo: &TestRepo, rng: &mut Rng, path: &Path, fresh: &Path) {
    let original = repo.read(path);
    let edited = content::edited(rng, &original);
    let remove = || fs::remove_file(repo.path().join(path)).unwrap();
    match rng.usize(..10) {
        0 => repo.write(path, original),
        1 => remove(),
        2 => stage(repo, &["--chmod=+x"], path),
        3 | 4 => {
            remove();
            repo.write(fresh, if rng.bool() { original } else { edited });
            stage(repo, &[], fresh);
        }
        5 => {
            repo.write(path, &edited);
            stage(repo, &[], path);
            return repo.write(path, content::edited(rng, &edited));
        }
        _ => repo.write(path, edited),
    }
    if rng.bool() {
        stage(repo, &[], path);
    }
}

fn stage(repo: &TestRepo, options: &[&str], path: &Path) {
    let mut add = repo.git_command(&["--literal-pathspecs", "add", "--force"]);
    let output = add.args(options).arg("--").arg(path).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "cannot stage {path:?}: {errors}");
}
