//! How to reach one server, in no client's shape.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;

use crate::{Error, Result};

/// Names the state folder, which a server must share with the commands that a person runs.
pub(crate) const STATE_VARIABLE: &str = "GITWARD_HOME";

/// What git needs to find its settings, keys and credentials, and a server to find its state folder.
const NEEDED_BY_GIT: [&str; 27] = [
    "SSH_AUTH_SOCK",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_SSH_VARIANT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_EXEC_PATH",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "GNUPGHOME",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "ALL_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "all_proxy",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];

/// One server in a client's configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name under which the client lists it.
    pub name: String,
    /// How the client reaches it.
    pub transport: Transport,
}

/// How a client reaches a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transport {
    /// The client starts it, and talks to it on stdin and stdout.
    Stdio(Launch),
    /// It is already running.
    Http {
        /// Its endpoint.
        url: String,
        /// The bearer token.
        token: Option<String>,
    },
}

/// How to start a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// The program.
    pub command: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables with fixed values. One whose name ends in `_KEY` or `_TOKEN` is a secret.
    pub env: BTreeMap<String, String>,
    /// Variables that it gets from the client's own environment, where the client can be told so.
    pub pass_on: Vec<String>,
}

impl Entry {
    /// A server that the client starts.
    pub fn stdio(name: impl Into<String>, launch: Launch) -> Self {
        Self {
            name: name.into(),
            transport: Transport::Stdio(launch),
        }
    }

    /// A running server that wants a bearer token.
    pub fn http(name: impl Into<String>, url: impl Into<String>, token: impl Into<String>) -> Self {
        let (url, token) = (url.into(), Some(token.into()));
        Self {
            name: name.into(),
            transport: Transport::Http { url, token },
        }
    }

    /// How to start the server, if the client does that.
    pub fn launch(&self) -> Option<&Launch> {
        match &self.transport {
            Transport::Stdio(launch) => Some(launch),
            Transport::Http { .. } => None,
        }
    }

    /// Whether a file with this entry must be kept from git and from other users.
    pub fn holds_secret(&self) -> bool {
        match &self.transport {
            Transport::Stdio(launch) => {
                (launch.env.keys()).any(|name| name.ends_with("_KEY") || name.ends_with("_TOKEN"))
            }
            Transport::Http { token, .. } => token.is_some(),
        }
    }
}

impl Launch {
    /// The running program by its absolute path, with `GITWARD_HOME` if that is set, and with the
    /// variables that git needs passed on.
    pub fn this_program(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Self> {
        let program = env::current_exe().map_err(Error::UnknownProgram)?;
        let mut launch = Self {
            command: text(program)?,
            args: args.into_iter().map(text).collect::<Result<_>>()?,
            env: BTreeMap::new(),
            pass_on: NEEDED_BY_GIT.map(str::to_owned).into(),
        };
        if let Some(state) = env::var_os(STATE_VARIABLE).filter(|state| !state.is_empty()) {
            // The client starts the server in a folder of its own choosing.
            let state = PathBuf::from(state);
            let absolute = gitward_host::expand_home(&state).and_then(std::path::absolute);
            launch = launch.with_env(STATE_VARIABLE, text(absolute.map_err(Error::io(&state))?)?);
        }
        Ok(launch)
    }

    /// Adds a variable with a fixed value.
    #[must_use]
    pub fn with_env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }
}

fn text(word: impl AsRef<OsStr>) -> Result<String> {
    let word = word.as_ref();
    (word.to_str().map(str::to_owned)).ok_or_else(|| Error::NotUnicode(word.into()))
}
