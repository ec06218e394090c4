//! The worktrees that share a repository.

use std::path::{Component, Path, PathBuf};

use gix::bstr::ByteSlice;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::refs::Refs;
use crate::repo::{Location, read_pointer};
use crate::state_folder::StateFolder;
use crate::text::is_false;
use crate::{Repo, RepoPath, Result};

/// One entry of `git worktree list`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Worktree {
    /// Its root, or the git folder if it is bare.
    #[serde(serialize_with = "serialize_folder")]
    pub path: PathBuf,
    /// The folder with its `HEAD` and index.
    #[serde(skip)]
    pub git_dir: PathBuf,
    /// The commit checked out; null if unborn or bare.
    pub head: Option<String>,
    /// The branch checked out; null if detached or bare.
    pub branch: Option<String>,
    /// Whether it is the one that the repository was created with.
    #[serde(skip_serializing_if = "is_false")]
    pub main: bool,
    /// Whether it is the one that was asked.
    #[serde(skip_serializing_if = "is_false")]
    pub current: bool,
    /// Whether it is a bare repository, with no files checked out.
    #[serde(skip_serializing_if = "is_false")]
    pub bare: bool,
    /// Whether `git worktree lock` protects it.
    #[serde(skip_serializing_if = "is_false")]
    pub locked: bool,
    /// The reason given for the lock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock_reason: Option<String>,
    /// Whether it has been moved or deleted without telling git.
    #[serde(skip_serializing_if = "is_false")]
    pub missing: bool,
}

/// A folder as results show it: itself if it is UTF-8, and otherwise in git's C-style quotes.
pub fn printed_folder(folder: &Path) -> String {
    RepoPath::from_git(folder.as_os_str().as_encoded_bytes()).to_string()
}

fn serialize_folder<S: Serializer>(folder: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&printed_folder(folder))
}

impl Repo {
    /// The main worktree, and then the linked ones sorted by path.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let mut all = vec![self.worktree_at(self.main_location())];
        if let Some(registry) = StateFolder::new(&self.location.common_dir).folder("worktrees") {
            let entries = registry.path().read_dir();
            let entries = entries.map_err(|error| crate::Error::io(registry.path(), error))?;
            let folders =
                (entries.flatten()).filter_map(|entry| registry.folder(entry.file_name()));
            all.extend(folders.filter_map(|folder| self.linked_worktree(&folder)));
            all[1..].sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        }
        Ok(all)
    }

    /// Where the main worktree is, seen from any of the repository's worktrees.
    pub fn main_location(&self) -> Location {
        if !self.location.is_linked() {
            return self.location.clone();
        }
        let common_dir = &self.location.common_dir;
        let root = match self.config.string("core.worktree") {
            _ if self.config.boolean("core.bare") == Some(true) => None,
            Some(root) => Some(without_dots(&common_dir.join(root.to_path_lossy()))),
            None => Location::of_git_dir(common_dir).and_then(|main| main.root),
        };
        Location {
            root,
            git_dir: common_dir.clone(),
            common_dir: common_dir.clone(),
        }
    }

    /// `None` if the folder names no worktree, as while `git worktree add` is setting it up.
    fn linked_worktree(&self, folder: &StateFolder) -> Option<Worktree> {
        let pointer = folder.has("gitdir").then(|| folder.path().join("gitdir"))?;
        let dot_git = without_dots(&read_pointer(&pointer, "")?);
        let root = dot_git.parent().filter(|_| dot_git.ends_with(".git"))?;
        let lock = folder.text("locked");
        Some(Worktree {
            locked: lock.is_some(),
            lock_reason: lock.filter(|reason| !reason.is_empty()),
            missing: dot_git.symlink_metadata().is_err(),
            ..self.worktree_at(Location {
                root: Some(root.to_owned()),
                git_dir: folder.path().to_owned(),
                common_dir: self.location.common_dir.clone(),
            })
        })
    }

    /// The refs as another worktree of this repository sees them.
    pub(crate) fn refs_at<'a>(&'a self, location: &'a Location) -> Refs<'a> {
        Refs::new(location, &self.config, &self.resident.refs, self.fence())
    }

    fn worktree_at(&self, location: Location) -> Worktree {
        let bare = location.root.is_none();
        // A damaged `HEAD` in one worktree must not hide the others.
        let head = self.refs_at(&location).head();
        let head = head.ok().filter(|_| !bare);
        Worktree {
            path: location.top().to_owned(),
            head: head.as_ref().and_then(|head| Some(head.id?.to_string())),
            branch: head.and_then(|head| head.branch_name()),
            main: !location.is_linked(),
            current: location.git_dir == self.location.git_dir,
            bare,
            locked: false,
            lock_reason: None,
            missing: false,
            git_dir: location.git_dir,
        }
    }
}

/// Applies each `..` without asking the disk. git writes relative paths between resolved folders,
/// and the target may be gone.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
