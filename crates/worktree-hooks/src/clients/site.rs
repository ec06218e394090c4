//! The folders that get project-level entries: the workspace's root, and its managed worktrees.

use std::path::{Path, PathBuf};

use gitward_client_config::{Client, Git};
use gitward_host::resolve_path;

use super::record::{Mark, Marks};
use crate::workspace::checkouts;
use crate::{Result, Workspace, json_file};

const MARKS_FILE: &str = "gitward-clients.json";

pub(super) struct Site {
    pub folder: PathBuf,
    pub is_root: bool,
    /// A worktree's is in its git folder, and so goes to the trash and back with it.
    marks_file: PathBuf,
}

impl Workspace {
    pub(super) fn root_site(&self) -> Site {
        Site {
            folder: self.path().to_owned(),
            is_root: true,
            marks_file: self.state.path().join(self.state_name(MARKS_FILE)),
        }
    }

    /// The managed worktrees by path, or only the one at `only`.
    pub(super) fn worktree_sites(&self, only: Option<&Path>) -> Result<Vec<Site>> {
        let mut worktrees = checkouts(&self.repo()?)?;
        worktrees.retain(|worktree| {
            !worktree.main
                && only.is_none_or(|only| only == worktree.path)
                && self.is_managed(&worktree.path)
                // Until it has been checked out, nobody can tell which files it tracks.
                && worktree.git_dir.join("index").exists()
                && self.open(worktree).is_ok()
        });
        worktrees.sort_by(|a, b| a.path.cmp(&b.path));
        let sites = worktrees.into_iter().map(|worktree| Site {
            folder: resolve_path(&worktree.path).unwrap_or(worktree.path),
            is_root: false,
            marks_file: worktree.git_dir.join(MARKS_FILE),
        });
        Ok(sites.collect())
    }
}

impl Site {
    pub fn mark(&self, client: Client) -> Option<Mark> {
        json_file::load::<Marks>(&self.marks_file).remove(&client)
    }

    pub fn set_mark(&self, client: Client, mark: Option<Mark>) -> Result<()> {
        let mut marks: Marks = json_file::load(&self.marks_file);
        let old = match mark.clone() {
            Some(mark) => marks.insert(client, mark),
            None => marks.remove(&client),
        };
        match old == mark {
            true => Ok(()),
            false => json_file::save(&self.marks_file, &marks),
        }
    }

    /// Why the client's file here may not be edited, if it may not.
    ///
    /// A checkout can bring a symlink, at the file or above it, that leads anywhere. So only two
    /// kinds are followed: one in the root that git does not track, which the person made, and one
    /// that leads to the same file as the root's.
    pub fn obstacle(&self, client: Client, root: &Site, git: &impl Git) -> Option<String> {
        let file = client.project_file(&self.folder);
        let way = file.path().ancestors();
        let way: Vec<_> = way.take_while(|step| *step != self.folder).collect();
        for step in way.into_iter().rev() {
            let shown = step.display();
            match git.tracks(step) {
                Err(fault) => return Some(format!("git cannot tell about {shown}: {fault}")),
                Ok(true) => return Some(format!("git tracks {shown}")),
                Ok(false) if !step.is_symlink() => {}
                Ok(false) if self.is_root => break,
                Ok(false) if self.shares_file_with(root, client) => {
                    return root.obstacle(client, root, git);
                }
                Ok(false) => return Some(format!("{shown} is a symlink")),
            }
        }
        None
    }

    fn shares_file_with(&self, other: &Site, client: Client) -> bool {
        let resolved = |site: &Site| resolve_path(client.project_file(&site.folder).path()).ok();
        resolved(self).is_some_and(|own| Some(own) == resolved(other))
    }
}
