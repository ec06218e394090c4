//! What a person lets agents do in a workspace, beyond reading.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::Workspace;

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
}

/// Whether each permission is granted.
pub type Permissions = BTreeMap<Permission, bool>;

impl Workspace {
    /// What agents may do here. Nothing grants a permission, so all are off.
    pub fn permissions(&self) -> Permissions {
        Permission::ALL.map(|name| (name, false)).into()
    }
}
