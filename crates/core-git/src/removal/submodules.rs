//! A linked worktree's submodules, whose repositories live in its git folder and go with it.

use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::{ChangeError, Result};
use crate::git_program::{GitProgram, run};
use crate::objects::Mode;
use crate::recovery::Bytes;
use crate::worktree::Index;
use crate::{Location, Repo, RepoPath, printed_folder};

/// A checked-out submodule and its git folder, which point at each other by relative paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Link {
    /// Relative to the worktree.
    root: Bytes,
    /// Relative to the worktree's git folder.
    git_dir: Bytes,
}

impl Link {
    /// Joins the two again, after the worktree came back to `root` and `git_dir`.
    pub fn mend(&self, root: &Path, git_dir: &Path, git: &GitProgram) -> Result<()> {
        let folder = root.join(self.root.0.to_path_lossy());
        let git_dir = git_dir.join(self.git_dir.0.to_path_lossy());
        super::registration::point(&folder.join(".git"), "gitdir: ", &git_dir)?;
        let config = git.without_hooks(root)?.args(["config", "--file"]);
        run((config.arg(git_dir.join("config")).arg("core.worktree")).arg(folder))?;
        Ok(())
    }
}

/// The submodules in an index, each with the commit that it should be at.
pub(super) fn gitlinks(index: &Index) -> impl Iterator<Item = (RepoPath, ObjectId)> {
    let entries = index.entries().iter();
    (entries.filter(|entry| Index::tree_entry(entry).mode == Mode::Commit))
        .map(|entry| (RepoPath::from_git(index.path(entry)), entry.id))
}

impl Repo {
    /// The repository checked out at `path`, unless a symlink or `core.worktree` leads elsewhere.
    pub(super) fn submodule_at(&self, path: &RepoPath) -> Result<Option<Self>> {
        let root = path.on_disk(self.root()?);
        let is_real = dunce::canonicalize(&root).is_ok_and(|real| real == root);
        let Some(location) = Location::of_worktree(&root).filter(|_| is_real) else {
            return Ok(None);
        };
        let inner = self.open_related(location)?;
        Ok((inner.location.root.as_ref() == Some(&root)).then_some(inner))
    }

    /// The submodules that are checked out, at any depth.
    fn checked_out_submodules(&self) -> Result<Vec<Location>> {
        let mut found = Vec::new();
        for (path, _) in gitlinks(&*self.index()?) {
            if let Some(inner) = self.submodule_at(&path)? {
                found.push(inner.location.clone());
                found.extend(inner.checked_out_submodules()?);
            }
        }
        Ok(found)
    }

    pub(super) fn submodule_links(&self) -> Result<Vec<Link>> {
        let below = |path: &Path, top: &Path| {
            let relative = path.strip_prefix(top).ok()?;
            Some(Bytes::of(relative.as_os_str().as_encoded_bytes()))
        };
        let link = |inner: Location| {
            Some(Link {
                root: below(inner.top(), self.location.top())?,
                git_dir: below(&inner.git_dir, &self.location.git_dir)?,
            })
        };
        let submodules = self.checked_out_submodules()?;
        Ok(submodules.into_iter().filter_map(link).collect())
    }

    /// Those that are not checked out count too, since their repositories stay behind.
    pub(super) fn unpublished_submodules(&self) -> Result<Vec<String>> {
        let (root, modules) = (self.root()?, self.location.git_dir.join("modules"));
        let mut git_dirs = repositories_in(&modules)?;
        let embedded = self.checked_out_submodules()?.into_iter();
        git_dirs.extend((embedded.map(|it| it.common_dir)).filter(|it| it.starts_with(root)));
        let mut unpublished = Vec::new();
        for git_dir in git_dirs {
            let name = (git_dir.strip_prefix(&modules)).or_else(|_| git_dir.strip_prefix(root));
            let name = name.unwrap_or(&git_dir);
            let twin = self.open_git_dir(&self.location.common_dir.join("modules").join(name));
            if let Some(own) = self.open_git_dir(&git_dir)?
                && own.has_commits_of_its_own(twin.ok().flatten().as_ref())?
            {
                unpublished.push(printed_folder(name));
            }
        }
        Ok(unpublished)
    }

    fn open_git_dir(&self, git_dir: &Path) -> Result<Option<Self>> {
        let opened = Location::of_git_dir(git_dir).map(|found| self.open_related(found));
        Ok(opened.transpose()?)
    }

    /// Whether it has a commit that came from no remote, and that the main checkout's copy of the
    /// submodule, `twin`, lacks.
    fn has_commits_of_its_own(&self, twin: Option<&Self>) -> Result<bool> {
        let is_own = |name: &[u8]| name.starts_with(b"refs/heads/") || name == b"refs/stash";
        let mut tips = self.commits_of_refs(is_own)?;
        tips.extend(self.refs().head()?.id);
        tips.retain(|tip| twin.is_none_or(|twin| twin.objects.header(*tip).is_err()));
        let mut published = self.commits_of_refs(|name| name.starts_with(b"refs/remotes/"))?;
        let fetched = self.state_folder().text("FETCH_HEAD").unwrap_or_default();
        let fetched = (fetched.lines()).filter_map(|line| line.split('\t').next()?.parse().ok());
        published.extend(fetched.filter(|id| self.objects.commit(*id).is_ok()));
        for tip in tips {
            if self.count_beyond(tip, published.clone())? > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The git folders in a `modules` folder. Names may have slashes, and submodules may nest.
fn repositories_in(modules: &Path) -> Result<Vec<PathBuf>> {
    let (mut pending, mut found) = (vec![modules.to_owned()], Vec::new());
    while let Some(folder) = pending.pop() {
        if !folder.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            continue;
        }
        if folder.join("HEAD").is_file() {
            pending.push(folder.join("modules"));
            found.push(folder);
        } else {
            let unreadable = |error| ChangeError::from(crate::Error::io(&folder, error));
            let entries = folder.read_dir().map_err(unreadable)?;
            pending.extend(entries.flatten().map(|entry| entry.path()));
        }
    }
    Ok(found)
}
