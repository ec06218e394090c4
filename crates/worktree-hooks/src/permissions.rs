//! What a person lets agents do in a workspace, beyond reading.
//!
//! A stored permission is an empty file, looked for on every call, so a change applies at once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::{fmt, fs, io};

use gitward_host::{Access, write_atomic};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Result, Workspace};

/// A group of tools that refuse until a person grants it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    /// Creating and removing worktrees.
    Worktrees,
    /// Writing local hooks.
    EditHooks,
    /// Running a hook on request.
    RunHooks,
}

impl Permission {
    /// Every permission.
    pub const ALL: [Self; 3] = [Self::Worktrees, Self::EditHooks, Self::RunHooks];

    /// What a person types for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Worktrees => "worktrees",
            Self::EditHooks => "edit-hooks",
            Self::RunHooks => "run-hooks",
        }
    }

    /// What it lets agents do, to be shown before it is granted.
    pub fn grants(self) -> &'static str {
        match self {
            Self::Worktrees => {
                "create and remove managed worktrees and their branches, which runs the trusted hooks"
            }
            Self::EditHooks => {
                "write, change and delete local hooks. A hook that an agent writes is trusted, \
                 so this lets it run any command as you"
            }
            Self::RunHooks => {
                "run any trusted hook in any worktree. A hook can run the worktree's own files, \
                 which agents can edit"
            }
        }
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Permission {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        (Self::ALL.into_iter().find(|known| known.name() == name))
            .ok_or_else(|| Error::UnknownPermission(name.to_owned()))
    }
}

/// Whether each permission is granted.
pub type Permissions = BTreeMap<Permission, bool>;

impl Workspace {
    /// The same workspace with these permissions too. Nothing is stored.
    #[must_use]
    pub fn permitting(mut self, permissions: &[Permission]) -> Self {
        self.permitted.extend(permissions);
        self
    }

    /// What agents may do here at this moment.
    pub fn permissions(&self) -> Permissions {
        let granted = |permission| (permission, self.is_permitted(permission));
        Permission::ALL.map(granted).into()
    }

    /// Refuses unless `permission` is granted. Call this before acting for an agent.
    pub fn require(&self, permission: Permission) -> Result<()> {
        match self.is_permitted(permission) {
            true => Ok(()),
            false => Err(Error::NotPermitted(permission, self.path().to_owned())),
        }
    }

    /// Stores a permission. Only a person's consent should lead here.
    pub fn permit(&self, permission: Permission) -> Result<()> {
        let file = self.state.file(self.permission_name(permission))?;
        write_atomic(&file, b"", Access::OwnerOnly).map_err(Error::writing(&file))
    }

    /// Ends a stored permission, if there is one.
    pub fn revoke(&self, permission: Permission) -> Result<()> {
        let file = self.state.file(self.permission_name(permission))?;
        match fs::remove_file(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome.map_err(Error::writing(&file)),
        }
    }

    /// Whether it comes from [`permitting`](Self::permitting), so that revoking does not end it.
    pub fn is_permitted_for_this_run(&self, permission: Permission) -> bool {
        self.permitted.contains(&permission)
    }

    fn is_permitted(&self, permission: Permission) -> bool {
        self.is_permitted_for_this_run(permission)
            || (self.state.path().join(self.permission_name(permission))).is_file()
    }

    fn permission_name(&self, permission: Permission) -> PathBuf {
        self.state_name("permitted").join(permission.name())
    }
}
