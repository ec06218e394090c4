//! Finding a repository's folders from any path inside it.

use std::io::Read;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use crate::{Error, Result};

/// A file that holds one path is never longer than this.
const POINTER_LIMIT: u64 = 16 * 1024;

/// Where one worktree, or a bare repository, lives. All paths have their symlinks resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The worktree's root; `None` if the repository is bare.
    pub root: Option<PathBuf>,
    /// The folder with this worktree's `HEAD` and index.
    pub git_dir: PathBuf,
    /// The folder with what all worktrees share: objects, branches and configuration.
    pub common_dir: PathBuf,
}

impl Location {
    /// Finds the nearest repository at or above `path`, which must be absolute and resolved.
    pub(crate) fn discover(path: &Path) -> Result<Self> {
        for folder in path.ancestors() {
            let dot_git = folder.join(".git");
            if dot_git.is_file() {
                // Like git, stop at a broken pointer: the repository above is another one.
                return Self::of_worktree(folder).ok_or_else(|| Error::NotARepository(path.into()));
            }
            if let Some(found) = Self::at(folder) {
                return Ok(found);
            }
        }
        Err(Error::NotARepository(path.into()))
    }

    /// The worktree or git folder at exactly `folder`. A repository above it does not count.
    pub(crate) fn at(folder: &Path) -> Option<Self> {
        Self::of_worktree(folder).or_else(|| Self::of_git_dir(folder))
    }

    /// The worktree whose root is exactly `root`, if it has a valid `.git`.
    pub(crate) fn of_worktree(root: &Path) -> Option<Self> {
        let git_dir = git_dir_named_by(root)?;
        Some(Self {
            root: Some(root.to_owned()),
            common_dir: common_dir_of(&git_dir)?,
            git_dir,
        })
    }

    /// The repository whose git folder is exactly `git_dir`, with the worktree that owns it.
    pub(crate) fn of_git_dir(git_dir: &Path) -> Option<Self> {
        let common_dir = common_dir_of(git_dir)?;
        let root = if git_dir.ends_with(".git") {
            git_dir.parent().map(Path::to_owned)
        } else {
            linked_root(git_dir)
        };
        Some(Self {
            root,
            git_dir: git_dir.to_owned(),
            common_dir,
        })
    }

    /// Whether this is a worktree made by `git worktree add`.
    pub fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The worktree's root, or the git folder if there is none.
    pub fn top(&self) -> &Path {
        self.root.as_deref().unwrap_or(&self.git_dir)
    }

    /// Whether the root names this git folder, and the git folder names the root. Either half is
    /// easy to forge. `configured_root` is where `core.worktree` points, if it is set.
    pub(crate) fn is_mutual(&self, configured_root: Option<&Path>) -> bool {
        let Some(root) = self.root.as_deref() else {
            return false;
        };
        let points_back = if self.is_linked() {
            let registered = self.git_dir.parent() == Some(&self.common_dir.join("worktrees"));
            registered && linked_root(&self.git_dir).as_deref() == Some(root)
        } else {
            configured_root == Some(root) || self.git_dir == root.join(".git")
        };
        points_back && git_dir_named_by(root).as_ref() == Some(&self.git_dir)
    }
}

fn git_dir_named_by(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    let kind = dot_git.symlink_metadata().ok()?;
    if kind.is_dir() {
        return Some(dot_git);
    }
    dunce::canonicalize(read_pointer(&dot_git, "gitdir: ").unwrap_or(dot_git)).ok()
}

/// `None` unless `git_dir` has what git requires of a git folder.
fn common_dir_of(git_dir: &Path) -> Option<PathBuf> {
    git_dir.join("HEAD").symlink_metadata().ok()?;
    let common_dir = match read_pointer(&git_dir.join("commondir"), "") {
        Some(shared) => dunce::canonicalize(shared).ok()?,
        None => git_dir.to_owned(),
    };
    (common_dir.join("objects").is_dir() && common_dir.join("refs").is_dir()).then_some(common_dir)
}

fn linked_root(git_dir: &Path) -> Option<PathBuf> {
    dunce::canonicalize(read_pointer(&git_dir.join("gitdir"), "")?.parent()?).ok()
}

/// Reads a file that holds `prefix` and a path, which may be relative to the file's folder.
pub(crate) fn read_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    if !file.is_file() {
        return None;
    }
    let mut content = Vec::new();
    let opened = std::fs::File::open(file).ok()?;
    opened.take(POINTER_LIMIT).read_to_end(&mut content).ok()?;
    let target = content.strip_prefix(prefix.as_bytes())?;
    let target = target.trim_end_with(|end| matches!(end, '\r' | '\n'));
    Some(file.parent()?.join(target.to_path().ok()?))
}
