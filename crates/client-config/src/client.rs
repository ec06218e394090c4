//! The clients, and where each keeps its servers.

use std::env;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{ConfigFile, Error, Format, Result, Scope};

/// An MCP client whose configuration can be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    /// Claude Code.
    Claude,
    /// Cursor.
    Cursor,
    /// Kiro.
    Kiro,
    /// Gemini CLI.
    Gemini,
    /// Codex CLI.
    Codex,
    /// Visual Studio Code.
    VsCode,
}

impl Client {
    /// Every client, in the order in which to show them.
    pub const ALL: [Self; 6] = [
        Self::Claude,
        Self::Cursor,
        Self::Kiro,
        Self::Gemini,
        Self::Codex,
        Self::VsCode,
    ];

    /// What a person types, such as `vscode`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Cursor => "cursor",
            Self::Kiro => "kiro",
            Self::Gemini => "gemini",
            Self::Codex => "codex",
            Self::VsCode => "vscode",
        }
    }

    /// What a person reads, such as `VS Code`.
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Kiro => "Kiro",
            Self::Gemini => "Gemini CLI",
            Self::Codex => "Codex CLI",
            Self::VsCode => "VS Code",
        }
    }

    /// Where a server that belongs to one project goes by default. Gemini and Codex skip a project's
    /// file unless the folder is trusted, so theirs is the user's.
    pub fn usual_scope(self) -> Scope {
        match self {
            Self::Gemini | Self::Codex => Scope::User,
            _ => Scope::Project,
        }
    }

    /// The file that counts only in the folder `project`.
    pub fn project_file(self, project: &Path) -> ConfigFile {
        let names: &[&str] = match self {
            Self::Claude => &[".mcp.json"],
            Self::Cursor => &[".cursor", "mcp.json"],
            Self::Kiro => &[".kiro", "settings", "mcp.json"],
            Self::Gemini => &[".gemini", "settings.json"],
            Self::Codex => &[".codex", "config.toml"],
            Self::VsCode => &[".vscode", "mcp.json"],
        };
        ConfigFile::new(self, project.join(PathBuf::from_iter(names)))
    }

    /// The file that counts in every folder.
    pub fn user_file(self, home: &Home) -> ConfigFile {
        let path = match self {
            Self::Claude => home.claude.join(".claude.json"),
            Self::Codex => home.codex.join("config.toml"),
            Self::VsCode => home.settings.join("Code").join("User").join("mcp.json"),
            Self::Gemini => return self.project_file(&home.gemini),
            Self::Cursor | Self::Kiro => return self.project_file(&home.folder),
        };
        ConfigFile::new(self, path)
    }

    pub(crate) fn format(self) -> Format {
        match self {
            Self::Codex => Format::Toml,
            _ => Format::Json,
        }
    }

    /// The top-level key that holds the servers.
    pub(crate) fn section(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::VsCode => "servers",
            _ => "mcpServers",
        }
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Client {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        (Self::ALL.into_iter())
            .find(|client| client.name().eq_ignore_ascii_case(typed))
            .ok_or_else(|| Error::UnknownClient(typed.to_owned()))
    }
}

/// The folders that hold the user-level files.
#[derive(Clone, Debug)]
pub struct Home {
    folder: PathBuf,
    claude: PathBuf,
    codex: PathBuf,
    gemini: PathBuf,
    /// Where desktop programs keep their settings on this platform.
    settings: PathBuf,
}

impl Home {
    /// The usual places below `folder`, whatever the environment says.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self::with_variables(folder.into(), |_| None)
    }

    /// This user's, honouring `CLAUDE_CONFIG_DIR`, `CODEX_HOME`, `GEMINI_CLI_HOME`, and
    /// `XDG_CONFIG_HOME` or `APPDATA`.
    pub fn from_env() -> Result<Self> {
        // `absolute` refuses an empty path, so an empty variable counts as unset.
        let absolute = |path: PathBuf| std::path::absolute(path).ok();
        let folder = env::home_dir().and_then(absolute).ok_or(Error::NoHome)?;
        Ok(Self::with_variables(folder, |name| {
            absolute(env::var_os(name)?.into())
        }))
    }

    fn with_variables(folder: PathBuf, variable: impl Fn(&str) -> Option<PathBuf>) -> Self {
        let settings = if cfg!(target_os = "macos") {
            folder.join("Library/Application Support")
        } else if cfg!(windows) {
            variable("APPDATA").unwrap_or_else(|| folder.join(r"AppData\Roaming"))
        } else {
            variable("XDG_CONFIG_HOME").unwrap_or_else(|| folder.join(".config"))
        };
        Self {
            claude: variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| folder.clone()),
            codex: variable("CODEX_HOME").unwrap_or_else(|| folder.join(".codex")),
            gemini: variable("GEMINI_CLI_HOME").unwrap_or_else(|| folder.clone()),
            settings,
            folder,
        }
    }
}
