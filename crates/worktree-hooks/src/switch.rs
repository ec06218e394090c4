//! Moving a person's shell to another worktree.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use gitward_core_git::Worktree;

use crate::hooks::{Definition, Event, HookError, HookReport, RepoFile, Trigger};
use crate::workspace::checkouts;
use crate::{Error, Result, Workspace};

/// The variable in which the function from [`shell_init`] names its shell.
pub const SESSION_VARIABLE: &str = "GITWARD_SESSION";

/// A switch that may go ahead.
#[derive(Clone, Debug)]
pub struct Switched {
    /// The worktree to change to.
    pub path: PathBuf,
    /// What became of the switch hooks.
    pub hooks: Vec<HookReport>,
}

/// Why a shell moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchCause {
    /// The person asked for it.
    Request,
    /// It follows a worktree that has just been created.
    Creation,
    /// The worktree that it was in has been removed.
    Removal,
}

/// What switch hooks need to know about a switch.
#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub cause: SwitchCause,
    pub session: Option<String>,
}

impl Switch {
    /// Whether the hook is meant for a switch of this cause.
    pub(crate) fn concerns(&self, hook: &Definition) -> bool {
        match self.cause {
            SwitchCause::Request => true,
            SwitchCause::Creation => hook.switch_run_on_create,
            SwitchCause::Removal => hook.switch_run_on_delete,
        }
    }
}

impl Workspace {
    /// Runs the switch hooks of the worktree that has `branch` checked out, to their end.
    ///
    /// `from` is the shell's folder, and `session` any text that tells it from other shells.
    pub fn switch(&self, branch: &str, from: &Path, session: Option<&str>) -> Result<Switched> {
        let to = self.worktree_path_named(branch, from)?;
        self.switch_because(SwitchCause::Request, &to, from, session)
    }

    /// Like [`switch`](Self::switch), for a shell that moves to the worktree at `to` for any cause.
    pub fn switch_because(
        &self,
        cause: SwitchCause,
        to: &str,
        from: &Path,
        session: Option<&str>,
    ) -> Result<Switched> {
        let target = &self.find_worktree(to)?;
        self.open(target)?;
        let initiating_worktree = self.worktree_around(from)?;
        let session = session.filter(|id| !id.is_empty());
        let switch = Switch {
            cause,
            session: session.map(|id| format!("{id} {}", birth(target))),
        };
        let mut hooks = Vec::new();
        for trigger in [Trigger::BeforeWorktreeSwitch, Trigger::AfterWorktreeSwitch] {
            let event = Event {
                trigger,
                worktree: target.path.clone(),
                branch: target.branch.clone(),
                source_ref: None,
                initiating_worktree: initiating_worktree.clone(),
                repo_file: RepoFile::Folder(&target.path),
                skip: None,
            };
            let runs = self.set_off(&event, Some(&switch))?;
            runs.gate()?;
            hooks.extend(runs.reports());
        }
        Ok(Switched {
            path: target.path.clone(),
            hooks,
        })
    }

    /// The innermost worktree that holds `folder`.
    pub(crate) fn worktree_around(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let Ok(folder) = gitward_host::resolve_path(folder) else {
            return Ok(None);
        };
        let roots = checkouts(&self.repo()?)?.into_iter();
        let around = (roots.map(|known| known.path)).filter(|root| folder.starts_with(root));
        Ok(around.max_by_key(|root| root.as_os_str().len()))
    }
}

/// Tells a worktree from an earlier one at the same path, by a file that git writes only once.
fn birth(worktree: &Worktree) -> u128 {
    let file = worktree.git_dir.join("commondir").metadata();
    let written = file.and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
    (written.duration_since(UNIX_EPOCH).unwrap_or_default()).as_nanos()
}

/// A shell that [`shell_init`] can write for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InteractiveShell {
    /// Bash.
    Bash,
    /// Zsh.
    Zsh,
    /// The friendly interactive shell.
    Fish,
    /// PowerShell, of any edition.
    PowerShell,
}

impl std::str::FromStr for InteractiveShell {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "bash" => Ok(Self::Bash),
            "zsh" => Ok(Self::Zsh),
            "fish" => Ok(Self::Fish),
            "powershell" | "pwsh" => Ok(Self::PowerShell),
            _ => Err(HookError::UnknownShell(name.to_owned()).into()),
        }
    }
}

/// Code for a shell's start-up file. It defines `wsw BRANCH`, which switches and changes folder.
pub fn shell_init(shell: InteractiveShell) -> String {
    let function = match shell {
        InteractiveShell::Bash | InteractiveShell::Zsh => POSIX_FUNCTION,
        InteractiveShell::Fish => FISH_FUNCTION,
        InteractiveShell::PowerShell => POWERSHELL_FUNCTION,
    };
    function.replace("SESSION", SESSION_VARIABLE)
}

// In each of these the id is not exported, so a nested shell gets its own, and it survives
// reading the start-up file again. A process id alone would be used again by a later shell.
const POSIX_FUNCTION: &str = r#": "${_gitward_session:=$$-$RANDOM-$RANDOM}"
wsw() {
    local folder
    folder=$(SESSION=$_gitward_session command workspace-mcp switch "$@") || return
    if [ -d "$folder" ]; then builtin cd -- "$folder"; else printf '%s\n' "$folder"; fi
}
"#;

const FISH_FUNCTION: &str = r#"set -q _gitward_session; or set -g _gitward_session $fish_pid-(random)-(random)
function wsw
    set -l folder (SESSION=$_gitward_session command workspace-mcp switch $argv); or return
    if test -d "$folder"; cd "$folder"; else; printf '%s\n' $folder; end
end
"#;

const POWERSHELL_FUNCTION: &str = r#"if (-not (Test-Path Variable:global:_gitwardSession)) { $global:_gitwardSession = [guid]::NewGuid().ToString() }
function global:wsw {
    $encoding = [Console]::OutputEncoding
    try {
        [Console]::OutputEncoding = [Text.UTF8Encoding]::new()
        $env:SESSION = $global:_gitwardSession
        $folder = workspace-mcp switch @args
    } finally {
        $env:SESSION = $null
        [Console]::OutputEncoding = $encoding
    }
    if ($LASTEXITCODE -ne 0) { return }
    if ($folder -is [string]) { Set-Location -LiteralPath $folder } else { $folder }
}
"#;
