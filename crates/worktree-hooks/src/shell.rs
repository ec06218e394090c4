//! The function with which a person's shell changes to another worktree.

use crate::hooks::HookError;
use crate::{Error, Result};

/// The variable in which the function from [`shell_init`] names its shell.
pub const SESSION_VARIABLE: &str = "GITWARD_SESSION";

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
