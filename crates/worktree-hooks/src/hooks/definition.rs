//! A hook's fields, their defaults and their JSON Schema.

use std::fmt;

use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, Serialize};

/// The only version of the file format.
pub(super) const VERSION: u32 = 1;
pub(super) const MOST_HOOKS: usize = 1000;
pub(super) const LONGEST_TIMEOUT: u32 = 86_400;
const LONGEST_NAME: usize = 200;

/// A script, and when and how to run it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    /// Unique in its file.
    #[schemars(pattern(r"\S"), length(max = LONGEST_NAME))]
    pub name: String,
    /// When it runs.
    pub trigger: Trigger,
    /// Shell code. `SPROUTGIT_*` variables describe the worktree.
    #[schemars(pattern(r"\S"))]
    pub script: String,
    /// The working folder.
    #[serde(default)]
    pub execution_target: ExecutionTarget,
    /// Default: the platform's.
    #[serde(default)]
    #[schemars(transform = without_default)]
    pub shell: Shell,
    /// Whether it runs at all.
    #[serde(default = "yes")]
    pub enabled: bool,
    /// If it fails, skip its dependants and, on a `before_` trigger, stop the action.
    #[serde(default)]
    pub critical: bool,
    /// How long it may run.
    #[serde(default = "five_minutes")]
    #[schemars(range(min = 1, max = LONGEST_TIMEOUT))]
    pub timeout_seconds: u32,
    /// Names of hooks in the same file that run first.
    #[serde(default)]
    pub depends_on: Vec<String>,
    /// Switch hooks: run once per worktree and shell.
    #[serde(default)]
    pub switch_once_per_session: bool,
    /// Switch hooks: also run on a switch caused by creation.
    #[serde(default = "yes")]
    pub switch_run_on_create: bool,
    /// Switch hooks: also run on a switch caused by removal.
    #[serde(default)]
    pub switch_run_on_delete: bool,
    /// Passed to the script; no effect on running.
    #[serde(default)]
    pub scope: Scope,
    /// Kept for other programs; no effect on running.
    #[serde(default)]
    pub keep_open_on_completion: bool,
}

fn yes() -> bool {
    true
}

fn five_minutes() -> u32 {
    300
}

/// Keeps the schema the same on every platform.
fn without_default(schema: &mut Schema) {
    schema.remove("default");
}

impl Definition {
    /// An enabled hook with every other field at its default.
    pub fn new(name: impl Into<String>, trigger: Trigger, script: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            trigger,
            script: script.into(),
            execution_target: ExecutionTarget::default(),
            shell: Shell::default(),
            enabled: true,
            critical: false,
            timeout_seconds: five_minutes(),
            depends_on: Vec::new(),
            switch_once_per_session: false,
            switch_run_on_create: true,
            switch_run_on_delete: false,
            scope: Scope::default(),
            keep_open_on_completion: false,
        }
    }

    /// The first field with a value that its type allows and a hook does not, and the reason.
    pub(super) fn bad_field(&self) -> Option<(&'static str, String)> {
        Some(if self.name.trim().is_empty() {
            ("name", "must not be blank".into())
        } else if self.name.chars().count() > LONGEST_NAME {
            ("name", format!("has over {LONGEST_NAME} characters"))
        } else if self.name.contains(char::is_control) {
            ("name", "must not hold control characters".into())
        } else if self.script.trim().is_empty() {
            ("script", "must not be blank".into())
        } else if self.script.contains('\0') {
            ("script", "must not hold a NUL character".into())
        } else if !(1..=LONGEST_TIMEOUT).contains(&self.timeout_seconds) {
            let reason = format!("must be from 1 to {LONGEST_TIMEOUT}");
            ("timeoutSeconds", reason)
        } else {
            return None;
        })
    }
}

/// Declares an enum whose JSON word is also what it displays as.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$extra:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        #[schemars(inline)]
        #[allow(missing_docs, reason = "a documented variant turns the schema's short `enum` into a `oneOf`")]
        pub enum $name {
            $($(#[$extra])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The word for it in a hook file.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(self.as_str())
            }
        }
    };
}

words! {
    /// When a hook runs.
    Trigger {
        BeforeWorktreeCreate = "before_worktree_create",
        AfterWorktreeCreate = "after_worktree_create",
        BeforeWorktreeRemove = "before_worktree_remove",
        AfterWorktreeRemove = "after_worktree_remove",
        BeforeWorktreeSwitch = "before_worktree_switch",
        AfterWorktreeSwitch = "after_worktree_switch",
        Manual = "manual",
    }
}

words! {
    /// A hook's working folder.
    #[derive(Default)]
    ExecutionTarget {
        #[default]
        TriggerWorktree = "trigger_worktree",
        InitiatingWorktree = "initiating_worktree",
        Workspace = "workspace",
    }
}

words! {
    /// The program that runs a script.
    #[derive(Default)]
    Shell {
        #[cfg_attr(not(any(windows, target_os = "macos")), default)]
        Bash = "bash",
        #[cfg_attr(target_os = "macos", default)]
        Zsh = "zsh",
        Pwsh = "pwsh",
        #[cfg_attr(windows, default)]
        Powershell = "powershell",
    }
}

words! {
    /// What a hook says that it acts on.
    #[derive(Default)]
    Scope {
        #[default]
        Worktree = "worktree",
        Workspace = "workspace",
    }
}

impl Trigger {
    /// Whether the action is still to come, so that a critical hook can stop it.
    pub fn is_before(self) -> bool {
        self.as_str().starts_with("before_")
    }
}

/// Scripts that run when a worktree is created, removed or switched to.
#[derive(JsonSchema)]
#[schemars(title = "Worktree hooks")]
#[expect(dead_code, reason = "only its schema is used")]
struct HookFile {
    /// The version of this format.
    #[schemars(extend("const" = VERSION))]
    version: u32,
    /// The hooks.
    #[schemars(length(max = MOST_HOOKS))]
    hooks: Vec<Definition>,
}

/// The JSON Schema of both hook files.
pub fn file_schema() -> Schema {
    schema_for!(HookFile)
}
