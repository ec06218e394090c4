//! The variables that tell a hook what it is running for.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::Event;
use crate::hooks::Hook;
use crate::{Result, Workspace};

const PREFIX: &str = "SPROUTGIT_";

/// The variables that all hooks of one event share.
pub(super) struct Environment(Vec<(&'static str, OsString)>);

impl Environment {
    /// A value that the event does not have is empty, so that `set -u` does not trip over it.
    pub fn new(workspace: &Workspace, event: &Event) -> Result<Self> {
        let name = |path: &Path| path.file_name().map(OsStr::to_owned).unwrap_or_default();
        let initiating = event.initiating_worktree.clone().unwrap_or_default();
        let git_folder = workspace.repo()?.location().common_dir.clone();
        Ok(Self(vec![
            ("WORKSPACE", workspace.path().into()),
            ("WORKSPACE_NAME", name(workspace.path())),
            ("ROOT_PATH", git_folder.into()),
            ("WORKTREES_PATH", workspace.managed_folder().into()),
            ("WORKTREE", event.worktree.clone().into()),
            ("WORKTREE_NAME", name(&event.worktree)),
            (
                "WORKTREE_BRANCH",
                event.branch.clone().unwrap_or_default().into(),
            ),
            (
                "SOURCE_REF",
                event.source_ref.clone().unwrap_or_default().into(),
            ),
            ("TRIGGER", event.trigger.as_str().into()),
            ("INITIATING_WORKTREE", initiating.into()),
            ("OS", std::env::consts::OS.into()),
        ]))
    }

    pub fn of(&self, hook: &Hook) -> Vec<(String, OsString)> {
        let fields = &hook.definition;
        let own = [
            ("HOOK_ID", hook.id.clone()),
            ("HOOK_NAME", fields.name.clone()),
            ("HOOK_SCOPE", fields.scope.to_string()),
            ("HOOK_SHELL", fields.shell.to_string()),
            ("HOOK_CRITICAL", fields.critical.to_string()),
            ("HOOK_TIMEOUT_SECONDS", fields.timeout_seconds.to_string()),
        ];
        let own = own.map(|(name, value)| (name, value.into()));
        (self.0.iter().cloned().chain(own))
            .map(|(name, value)| (format!("{PREFIX}{name}"), value))
            .collect()
    }
}

/// Variables of our own that describe some other event, as when a hook has started this process.
pub(super) fn inherited_names() -> impl Iterator<Item = OsString> {
    let names = std::env::vars_os().map(|(name, _)| name);
    names.filter(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}
