//! Worktrees as a person names them: by branch, by a path from their folder, or by being in one.

use std::path::{Path, PathBuf};

use gitward_core_git::printed_folder;
use gitward_host::expand_home;

use crate::workspace::checkouts;
use crate::{Caller, CreateRequest, Created, Error, Result, Workspace};

impl Workspace {
    /// The innermost worktree that holds `folder`.
    pub(crate) fn worktree_around(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let Ok(folder) = gitward_host::resolve_path(folder) else {
            return Ok(None);
        };
        let roots = checkouts(&self.repo()?)?.into_iter();
        let around = (roots.map(|known| known.path)).filter(|root| folder.starts_with(root));
        Ok(around.max_by_key(|root| root.as_os_str().len()))
    }

    /// The `worktreePath` of the innermost worktree that holds `folder`.
    pub fn worktree_path_around(&self, folder: &Path) -> Result<Option<String>> {
        Ok(self.worktree_around(folder)?.as_deref().map(printed_folder))
    }

    /// The `worktreePath` of the worktree whose branch is `name`, or else whose root it is when
    /// typed in the folder `from`.
    pub fn worktree_path_named(&self, name: &str, from: &Path) -> Result<String> {
        let worktrees = checkouts(&self.repo()?)?;
        let on_branch = (worktrees.iter()).find(|known| known.branch.as_deref() == Some(name));
        if let Some(worktree) = on_branch {
            return Ok(printed_folder(&worktree.path));
        }
        let path = expand_home(Path::new(name))
            .and_then(|path| gitward_host::resolve_path(&from.join(path)));
        let path = path.ok().filter(|_| !name.is_empty());
        match path.map(|path| self.find_worktree(&printed_folder(&path))) {
            None | Some(Err(Error::UnknownWorktree(_))) => {
                Err(Error::UnknownWorktree(name.to_owned()))
            }
            Some(found) => Ok(printed_folder(&found?.path)),
        }
    }

    /// Makes a worktree for a person in the folder `from`. With no `start`, a branch that exists
    /// here or on one remote is checked out; any other is created.
    pub fn add_worktree(&self, branch: &str, start: Option<&str>, from: &Path) -> Result<Created> {
        let mut request = CreateRequest {
            branch: Some(branch.to_owned()),
            called_from: Some(from.to_owned()),
            ..CreateRequest::default()
        };
        if start.is_none() {
            match self.create_worktree(&request, Caller::Person) {
                Err(error) if error.code() == "unknown_branch" => {}
                outcome => return outcome,
            }
        }
        request.new_branch = request.branch.take();
        request.from_ref = start.map(str::to_owned);
        self.create_worktree(&request, Caller::Person)
    }
}
