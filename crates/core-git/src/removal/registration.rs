//! Moving a linked worktree's git folder out of the repository, and back.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::branch::{SavedBranch, full};
use super::submodules::Link;
use super::{BranchFate, ChangeError, Result};
use crate::change::{Lock, private_folder};
use crate::git_program::{GitProgram, run};
use crate::objects::Objects;
use crate::recovery::{Bytes, Keepsake};
use crate::worktree::Index;
use crate::{ObjectId, Repo, RepoPath, Worktree};

/// The worktree's git folder, within the folder that keeps it.
const GIT_DIR: &str = "git";
const OBJECTS: &str = "objects";

/// What it takes to register a removed worktree again. Each method is given `keep`, the folder
/// that holds what was saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Registration {
    /// The name of its git folder.
    name: Bytes,
    /// Where it was when it was removed, which its submodules' links assume.
    root: Bytes,
    /// Where it is being restored to.
    destination: Option<Bytes>,
    branch: Option<SavedBranch>,
    submodules: Vec<Link>,
    objects: Keepsake,
}

/// Which paths a worktree tracked, to be asked after it has gone.
pub struct Tracked {
    index: Arc<Index>,
    objects: Arc<Objects>,
    tree: Option<ObjectId>,
}

impl Tracked {
    /// Whether the index or `HEAD` has anything at or below `relative`. In doubt, it has.
    pub fn has_any_in(&self, relative: &Path) -> bool {
        let path = RepoPath::from_disk(relative);
        let is_in = |tree| !matches!(self.objects.entry_at(tree, &path), Ok(None));
        self.index.within(&path).next().is_some() || self.tree.is_some_and(is_in)
    }
}

impl Repo {
    /// Makes the folder `name` in the [trash](Self::trash_folder), which only its owner can enter.
    /// Returns `None` if it exists.
    pub fn claim_trash_folder(&self, name: &str) -> Result<Option<PathBuf>> {
        private_folder(&self.location.common_dir)?;
        let folder = self.trash_folder().join(name);
        match fs::create_dir_all(self.trash_folder()).and_then(|()| fs::create_dir(&folder)) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(None),
            made => (made.map_err(ChangeError::writing(&folder))).map(|()| Some(folder.clone())),
        }
    }

    /// Saves into `keep` what gc would take once `worktree`, which is this one, has gone.
    pub fn prepare_removal(
        &self,
        _: &Lock,
        worktree: &Worktree,
        keep: &Path,
    ) -> Result<Registration> {
        let branch = worktree.own_branch().map(|it| SavedBranch::take(self, it));
        let branch = branch.transpose()?;
        let tip = (branch.as_ref()).and_then(|it| Some((it.name.as_str(), it.tip()?)));
        let name = worktree.git_dir.file_name().unwrap_or_default();
        Ok(Registration {
            name: Bytes::of(name.as_encoded_bytes()),
            root: bytes_of(&worktree.path),
            destination: None,
            objects: Keepsake::take(self, tip, &keep.join(OBJECTS))?,
            submodules: self.submodule_links()?,
            branch,
        })
    }

    /// What this worktree tracks now.
    pub fn tracked(&self) -> crate::Result<Tracked> {
        let head = self.refs().head()?.id.map(|id| self.objects.commit(id));
        Ok(Tracked {
            index: self.index()?,
            objects: Arc::clone(&self.objects),
            tree: head.transpose()?.map(|commit| commit.tree),
        })
    }
}

impl Registration {
    /// Whether `keep` holds a git folder. If not, the worktree never left, or is back.
    pub fn is_out(keep: &Path) -> bool {
        keep.join(GIT_DIR).is_dir()
    }

    /// Gives up the git folder in one step, by moving it to `rubbish`.
    pub fn abandon(keep: &Path, rubbish: &Path) -> Result<()> {
        rename(&keep.join(GIT_DIR), rubbish)
    }

    /// The worktree's own branch.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_ref().map(|it| it.name.as_str())
    }

    /// Where the worktree was, or where a restore has begun to put it.
    pub fn path(&self) -> PathBuf {
        let path = self.destination.as_ref().unwrap_or(&self.root);
        path.0.to_path_lossy().into_owned()
    }

    /// Chooses where the worktree will be when it is registered again.
    pub fn set_path(&mut self, path: &Path) {
        self.destination = Some(bytes_of(path));
    }

    /// Takes the worktree off git's list, in one step.
    pub fn move_out(&self, main: &Repo, keep: &Path) -> Result<()> {
        let _turn = main.lock_worktree_list()?;
        rename(&self.former_git_dir(main), &keep.join(GIT_DIR))
    }

    /// Reverses [`move_out`](Self::move_out) at once, when the files could not be moved.
    pub fn move_back(&self, main: &Repo, keep: &Path) -> Result<()> {
        let _turn = main.lock_worktree_list()?;
        rename(&keep.join(GIT_DIR), &self.former_git_dir(main))
    }

    /// Deletes the worktree's branch, unless it is the default one or is in use. Without `force`,
    /// another branch must have its work.
    pub fn delete_branch(&self, main: &Repo, force: bool, git: &GitProgram) -> Result<BranchFate> {
        match &self.branch {
            Some(branch) => branch.delete(main, force, git),
            None => Ok(BranchFate::Kept("the worktree had no branch".to_owned())),
        }
    }

    /// Brings back the objects and the branch, and returns the branch's name: a new one if the old
    /// one has moved or is in use. It can be repeated.
    pub fn revive(&self, main: &Repo, keep: &Path, git: &GitProgram) -> Result<Option<String>> {
        self.objects.revive(main, &keep.join(OBJECTS))?;
        (self.branch.as_ref().map(|it| it.bring_back(main, git))).transpose()
    }

    /// Makes the folder at [`path`](Self::path) a worktree again, on the `branch` that
    /// [`revive`](Self::revive) returned.
    pub fn move_in(
        &self,
        main: &Repo,
        keep: &Path,
        branch: Option<&str>,
        git: &GitProgram,
    ) -> Result<()> {
        let (root, kept) = (self.path(), keep.join(GIT_DIR));
        let former = self.former_git_dir(main);
        let turn = main.lock_worktree_list()?;
        let mut git_dir = former.clone();
        for number in 1.. {
            if git_dir.symlink_metadata().is_err() {
                break;
            }
            git_dir.clone_from(&former);
            git_dir.as_mut_os_string().push(number.to_string());
        }
        point(&kept.join("gitdir"), "", &root.join(".git"))?;
        point(&root.join(".git"), "gitdir: ", &git_dir)?;
        rename(&kept, &git_dir)?;
        drop(turn);
        if let Some((old, new)) = self.branch().zip(branch).filter(|(old, new)| old != new) {
            follow_branch(&root, &git_dir, old, new, git)?;
        }
        if git_dir != former || bytes_of(&root) != self.root {
            (self.submodules.iter()).try_for_each(|link| link.mend(&root, &git_dir, git))?;
        }
        Ok(())
    }

    /// Writes out the index's files, for a worktree whose folder was gone before its removal.
    pub fn check_out(&self, git: &GitProgram) -> Result<()> {
        run(git
            .without_hooks(&self.path())?
            .args(["checkout-index", "--all", "--index"]))?;
        Ok(())
    }

    fn former_git_dir(&self, main: &Repo) -> PathBuf {
        let registry = main.location.common_dir.join("worktrees");
        registry.join(self.name.0.to_path_lossy())
    }
}

/// Has `HEAD`, or the operation that will return to the branch `old`, use `new` instead.
fn follow_branch(
    root: &Path,
    git_dir: &Path,
    old: &str,
    new: &str,
    git: &GitProgram,
) -> Result<()> {
    let mentions = [
        ("rebase-merge/head-name", full(old), full(new)),
        ("rebase-apply/head-name", full(old), full(new)),
        ("BISECT_START", old.to_owned(), new.to_owned()),
    ];
    for (file, old, new) in mentions {
        let file = git_dir.join(file);
        if fs::read_to_string(&file).is_ok_and(|text| text.trim_end() == old) {
            fs::write(&file, new + "\n").map_err(ChangeError::writing(&file))?;
        }
    }
    if run(git
        .without_hooks(root)?
        .args(["symbolic-ref", "--quiet", "HEAD"]))
    .is_ok()
    {
        run(git
            .without_hooks(root)?
            .args(["symbolic-ref", "HEAD", &full(new)]))?;
    }
    Ok(())
}

/// Writes a file that holds `prefix` and a path. A symlink in its place is replaced.
pub(super) fn point(file: &Path, prefix: &str, target: &Path) -> Result<()> {
    let line = [prefix.as_bytes(), &bytes_of(target).0, b"\n"].concat();
    if file.is_symlink() {
        fs::remove_file(file).map_err(ChangeError::writing(file))?;
    }
    fs::write(file, line).map_err(ChangeError::writing(file))
}

fn bytes_of(path: &Path) -> Bytes {
    Bytes::of(path.as_os_str().as_encoded_bytes())
}

/// git deletes `worktrees` with its last entry, so the parent is made if need be.
fn rename(from: &Path, to: &Path) -> Result<()> {
    let made = to.parent().map_or(Ok(()), fs::create_dir_all);
    (made.and_then(|()| fs::rename(from, to))).map_err(ChangeError::writing(to))
}
