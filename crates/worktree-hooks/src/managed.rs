//! The folder in which new worktrees go.

use std::path::{Path, PathBuf};

use gitward_host::{Access, FileLock, expand_home, resolve_path, write_atomic};

use crate::workspace::OWN_FOLDER;
use crate::{Error, Result, Workspace, json_file};

const DEFAULT_FOLDER: &str = ".sproutgit/worktrees";
/// Every folder that has been chosen, as a JSON list with the present one last.
const CHOSEN_FILE: &str = "worktrees-dirs.json";
const IGNORE_FILE: &str = ".gitignore";

impl Workspace {
    /// The folder in which new worktrees go. It need not exist.
    pub fn managed_folder(&self) -> PathBuf {
        let chosen = self.chosen_folders().pop();
        resolved(chosen.unwrap_or_else(|| self.path().join(DEFAULT_FOLDER)))
    }

    /// The managed folder, and every one that was so before.
    pub(crate) fn managed_folders(&self) -> Vec<PathBuf> {
        let mut folders = self.chosen_folders();
        folders.push(self.path().join(DEFAULT_FOLDER));
        folders.into_iter().map(resolved).collect()
    }

    /// Whether the worktree at `path` is in one of the managed folders.
    pub(crate) fn is_managed(&self, path: &Path) -> bool {
        let path = resolved(path.to_owned());
        (self.managed_folders().iter()).any(|folder| path.starts_with(folder))
    }

    /// Sends new worktrees to `folder`, which may be relative to the workspace, and returns it
    /// resolved. Those that exist stay where they are, and stay managed.
    pub fn set_managed_folder(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        let typed = folder.as_ref();
        let folder = expand_home(typed).and_then(|folder| resolve_path(&self.path().join(folder)));
        let folder = folder.map_err(Error::writing(typed))?;
        if let Some(problem) = self.objection_to(&folder)? {
            return Err(Error::UnusableFolder { folder, problem });
        }
        let file = self.state.file(self.state_name(CHOSEN_FILE))?;
        let _turn =
            FileLock::acquire(&file.with_extension("lock")).map_err(Error::writing(&file))?;
        let mut chosen = self.chosen_folders();
        chosen.retain(|earlier| *earlier != folder);
        chosen.push(folder.clone());
        json_file::save(&file, &chosen)?;
        Ok(folder)
    }

    /// `.sproutgit`, created if need be. It ignores itself, so it never shows in `git status`.
    pub(crate) fn own_folder(&self) -> Result<PathBuf> {
        let folder = self.path().join(OWN_FOLDER);
        // A checkout can bring a symlink of this name, which would send our writes anywhere.
        if folder.is_symlink() {
            let refusal = std::io::Error::other("it is a symlink");
            return Err(Error::writing(&folder)(refusal));
        }
        ignore_all(&folder)?;
        Ok(folder)
    }

    /// Makes sure that what goes in `folder` will not show in `git status`.
    pub(crate) fn hide_managed_folder(&self, folder: &Path) -> Result<()> {
        if folder.starts_with(self.path().join(OWN_FOLDER)) {
            self.own_folder()?;
        }
        let own_rules = self.path().join(OWN_FOLDER).join(IGNORE_FILE);
        let is_hidden = folder.starts_with(self.path().join(OWN_FOLDER)) && ignores_all(&own_rules);
        if self.is_in_checkout(folder)? && !is_hidden {
            ignore_all(folder)?;
        }
        Ok(())
    }

    fn chosen_folders(&self) -> Vec<PathBuf> {
        json_file::load(&self.state.path().join(self.state_name(CHOSEN_FILE)))
    }

    fn is_in_checkout(&self, folder: &Path) -> Result<bool> {
        Ok((self.repo()?.root()).is_ok_and(|root| folder.starts_with(root)))
    }

    fn objection_to(&self, folder: &Path) -> Result<Option<&'static str>> {
        if folder == resolved(self.path().join(DEFAULT_FOLDER)) {
            return Ok(None);
        }
        let repo = self.repo()?;
        let worktrees = repo.worktrees()?.into_iter().filter(|known| !known.main);
        let linked: Vec<_> = worktrees.map(|known| known.path).collect();
        let (git_dir, own) = (&repo.location().common_dir, self.path().join(OWN_FOLDER));
        let nearest = folder.ancestors().find(|above| above.exists());
        Ok(if nearest.is_some_and(|nearest| !nearest.is_dir()) {
            Some("a file is in the way")
        } else if folder.starts_with(git_dir) || folder.starts_with(own) {
            Some("it is among git's or gitward's own files")
        } else if linked.iter().any(|root| folder.starts_with(root)) {
            Some("it is inside another worktree")
        } else if self.is_in_checkout(folder)? && !holds_only(folder, &linked) {
            Some("it holds other files, which hiding it from `git status` would hide too")
        } else {
            None
        })
    }
}

fn resolved(folder: PathBuf) -> PathBuf {
    resolve_path(&folder).unwrap_or(folder)
}

/// Whether `folder` has nothing in it but folders, these worktrees and a rule that ignores it all.
fn holds_only(folder: &Path, worktrees: &[PathBuf]) -> bool {
    (folder.read_dir().into_iter().flatten().flatten()).all(|entry| {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            worktrees.contains(&path) || holds_only(&path, worktrees)
        } else {
            path.ends_with(IGNORE_FILE) && ignores_all(&path)
        }
    })
}

/// Makes `folder` if need be, and has git ignore all of it, unless it has rules of its own.
fn ignore_all(folder: &Path) -> Result<()> {
    let rules = folder.join(IGNORE_FILE);
    if rules.symlink_metadata().is_ok() {
        return Ok(());
    }
    std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    write_atomic(&rules, b"*\n", Access::Unchanged).map_err(Error::writing(&rules))
}

fn ignores_all(rules: &Path) -> bool {
    std::fs::read_to_string(rules).is_ok_and(|rules| rules.lines().any(|line| line == "*"))
}
