//! What `git worktree add` leaves when it is killed. git cannot list it, and may die of it.

use std::fs;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use crate::Repo;

/// The git folders that were begun for a worktree at `root`, and never got a `HEAD`.
pub(super) fn find(repo: &Repo, root: &Path) -> Vec<PathBuf> {
    let registry = repo.location.common_dir.join("worktrees");
    let all = registry.read_dir().into_iter().flatten().flatten();
    let is_begun = |git_dir: &PathBuf| {
        ["HEAD", "index"]
            .iter()
            .all(|file| !git_dir.join(file).exists())
            && is_for(git_dir, root)
    };
    all.map(|found| found.path()).filter(is_begun).collect()
}

/// Until the folder says where its worktree is, only its name tells: the root's, perhaps numbered.
fn is_for(git_dir: &Path, root: &Path) -> bool {
    let pointer = fs::read(git_dir.join("gitdir")).unwrap_or_default();
    if !pointer.is_empty() {
        let named = git_dir.join(pointer.trim_end().to_path_lossy());
        return gitward_host::resolve_path(&named).is_ok_and(|named| named == root.join(".git"));
    }
    let [name, stem] = [git_dir, root].map(|path| path.file_name().unwrap_or_default());
    (name
        .as_encoded_bytes()
        .strip_prefix(stem.as_encoded_bytes()))
    .is_some_and(|number| number.iter().all(u8::is_ascii_digit))
}
