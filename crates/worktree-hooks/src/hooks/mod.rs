//! Scripts that run when a worktree is created, removed or switched to.
//!
//! A [`Definition`] is what a hook file says. [`Workspace::list_hooks`] reads the files and gives
//! each definition its id, as a [`Hook`]. Only a [`TrustedHook`] can be run.

mod definition;
mod edit;
mod error;
mod file;
mod order;
mod parse;
pub(crate) mod run;
mod trust;

use std::path::Path;

use gitward_core_git::ObjectId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use definition::{Definition, ExecutionTarget, Scope, Shell, Trigger, file_schema};
pub use edit::{
    CreatedHook, DeleteHookRequest, DeletedHook, HookChanges, ToggleHookRequest, ToggledHook,
    UpdateHookRequest, UpdatedHook,
};
pub use error::HookError;
pub(crate) use run::{Event, Runs};
pub use run::{
    HookReport, HookRun, HookRunsRequest, RanHook, RunHookRequest, RunHookStatus, RunStatus,
};
pub use trust::TrustedHook;

use crate::{Result, Workspace};

/// Which of the two files a hook is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The workspace's own file, which is not committed.
    Local,
    /// The file at the top of a worktree.
    Repo,
}

impl Source {
    /// The file's path: from the workspace if it is local, or else from the top of a worktree.
    pub fn file(self) -> &'static str {
        match self {
            Self::Local => ".sproutgit/local-hooks.json",
            Self::Repo => "sproutgit.hooks.json",
        }
    }

    fn id(self, name: &str) -> String {
        match self {
            Self::Local => format!("local:{name}"),
            Self::Repo => format!("repo:{name}"),
        }
    }

    fn of_id(id: &str) -> Option<Self> {
        ([Self::Local, Self::Repo].into_iter()).find(|source| id.starts_with(&source.id("")))
    }
}

/// A hook as it was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Hook {
    /// `local:<name>` or `repo:<name>`.
    pub id: String,
    /// Which file it is in.
    pub source: Source,
    /// Whether this exact definition may run.
    pub trusted: bool,
    /// Its fields.
    #[serde(flatten)]
    pub definition: Definition,
}

/// Whose hooks to list.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListHooksRequest {
    /// The worktree whose repository hooks to add. Without it: local hooks only.
    pub worktree_path: Option<String>,
}

/// The hooks of both files. A broken file contributes none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookList {
    /// Local hooks, then repository hooks, each in the order of its file.
    pub hooks: Vec<Hook>,
    /// What is wrong with the repository's file.
    pub repo_file_error: Option<String>,
    /// What is wrong with the local file.
    pub local_file_error: Option<String>,
    /// Ignored keys that look like misspelt fields.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl HookList {
    /// The hook with this id. If its file is broken, the error says so.
    pub fn find(&self, id: &str) -> Result<&Hook, HookError> {
        let file_error = Source::of_id(id).and_then(|source| match source {
            Source::Local => self.local_file_error.clone(),
            Source::Repo => self.repo_file_error.clone(),
        });
        self.hooks.iter().find(|hook| hook.id == id).ok_or_else(|| {
            file_error.map_or_else(|| HookError::Unknown(id.to_owned()), HookError::BrokenFile)
        })
    }

    /// The hook with this id, provided that it still has the [`Hook::fingerprint`] of what a person
    /// was shown.
    pub fn find_as_shown(&self, id: &str, fingerprint: &str) -> Result<&Hook, HookError> {
        (Some(self.find(id)?).filter(|hook| hook.fingerprint() == fingerprint))
            .ok_or_else(|| HookError::Changed(id.to_owned()))
    }
}

/// Where to take the repository's hook file from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RepoFile<'a> {
    None,
    /// The top of a worktree.
    Folder(&'a Path),
    /// A commit that is about to be checked out.
    Commit(ObjectId),
}

impl Workspace {
    /// The local hooks, and a worktree's repository hooks.
    pub fn list_hooks(&self, request: &ListHooksRequest) -> Result<HookList> {
        let Some(typed) = &request.worktree_path else {
            return Ok(self.load_hooks(RepoFile::None));
        };
        let worktree = self.find_worktree(typed)?;
        self.open(&worktree)?;
        Ok(self.load_hooks(RepoFile::Folder(&worktree.path)))
    }

    /// Reads the local file and `repo_file`. What goes wrong is reported in the list.
    pub(crate) fn load_hooks(&self, repo_file: RepoFile<'_>) -> HookList {
        let mut list = HookList::default();
        let local = self.add_local_hooks(&mut list);
        let repo = self
            .read_repo_file(repo_file)
            .and_then(|text| self.add_hooks(&mut list, Source::Repo, &text));
        list.local_file_error = local.err().map(|error| error.to_string());
        list.repo_file_error = repo.err().map(|error| error.to_string());
        list
    }

    fn read_repo_file(&self, repo_file: RepoFile<'_>) -> Result<String> {
        match repo_file {
            RepoFile::None => Ok(String::new()),
            RepoFile::Folder(top) => file::read(top, Source::Repo),
            RepoFile::Commit(commit) => file::read_at(&self.repo()?, commit),
        }
    }

    fn add_local_hooks(&self, list: &mut HookList) -> Result<()> {
        let found = self.path().join(Source::Local.file()).symlink_metadata();
        if found.is_err_and(|error| file::is_absent(&error)) {
            return Ok(());
        }
        // An edit changes the file and then the trust: never look between the two.
        let _lock = self.lock_hooks()?;
        let text = file::read(self.path(), Source::Local)?;
        self.add_hooks(list, Source::Local, &text)
    }

    fn add_hooks(&self, list: &mut HookList, source: Source, text: &str) -> Result<()> {
        let parsed = parse::parse(text).map_err(|fault| fault.in_file(source))?;
        let warnings = parsed.warnings.iter();
        (list.warnings).extend(warnings.map(|warning| warning.describe(source)));
        let hooks = parsed.definitions.into_iter().map(|definition| Hook {
            id: source.id(&definition.name),
            source,
            trusted: self.is_trusted(source, &definition),
            definition,
        });
        list.hooks.extend(hooks);
        Ok(())
    }
}
