//! Checks of a server's entries in the files of MCP clients.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;

use gitward_client_config::{Client, Clients, ConfigFile, Entry, Error, Home, Launch, Transport};
use gitward_host::{find_program, resolve_path, shell_word};
use gitward_store::{Secret, StateDir};

use super::{Checkup, is_open_to_others};
use crate::{Failure, current_project, phrase, user_clients};

/// What an entry must present to be let in.
#[derive(Clone, Copy, Debug)]
pub enum Expected<'a> {
    /// Nothing.
    Nothing,
    /// Over HTTP, this address and this token.
    Endpoint {
        /// The address.
        url: &'a str,
        /// The bearer token.
        token: &'a str,
    },
    /// A key, in `--api-key` or else in a variable.
    Key {
        /// The variable's name.
        variable: &'a str,
        /// The key.
        key: &'a Secret,
    },
}

/// Where an entry may be.
#[derive(Clone, Debug)]
pub struct Spot {
    /// The client's file.
    pub file: ConfigFile,
    /// The entry's name there.
    pub name: String,
    /// What `connect CLIENT` needs besides, to write this entry anew.
    pub options: &'static str,
}

impl Spot {
    fn connect(&self) -> String {
        let command = format!("connect {} {}", self.file.client(), self.options);
        command.trim_end().to_owned()
    }
}

enum Fault {
    ProgramGone(String),
    FolderGone(String),
    StaleAddress(String),
    StaleToken,
    WrongKey,
    NoKey,
    Readable,
    Tracked,
}

impl Checkup {
    /// Checks the entry `name` in every client's files: the user's, and the current project's.
    pub fn usual_entries(&mut self, name: &str, expected: Expected<'_>) {
        let project = current_project();
        let spots = |home: &Home| {
            let of_user = Client::ALL.map(|client| (client.user_file(home), "--scope user"));
            let of_project = (project.iter()).flat_map(|project| {
                Client::ALL.map(|it| (it.project_file(project), "--scope project"))
            });
            let spot = |(file, options)| Spot {
                file,
                name: name.to_owned(),
                options,
            };
            of_user.into_iter().chain(of_project).map(spot).collect()
        };
        self.entries(spots, expected);
    }

    /// Checks each entry that one of the `spots` turns out to hold.
    pub fn entries(&mut self, spots: impl FnOnce(&Home) -> Vec<Spot>, expected: Expected<'_>) {
        let Some(clients) = self.require("clients", user_clients().map_err(Failure::client)) else {
            return;
        };
        let findings_before = self.findings.len();
        let (mut seen, mut unreadable) = (BTreeSet::new(), BTreeSet::new());
        for spot in spots(clients.home()) {
            let path = spot.file.path().to_owned();
            if !seen.insert((path.clone(), spot.name.clone())) {
                continue;
            }
            match spot.file.read(&spot.name) {
                Ok(Some(entry)) => self.entry(&clients, &spot, &entry, expected),
                Err(error) if unreadable.insert(path) => self.unreadable(&spot.file, &error),
                _ => {}
            }
        }
        if self.findings.len() == findings_before {
            let (language, connect) = (
                self.service.language,
                self.service.command("connect CLIENT"),
            );
            self.warn(
                "clients",
                phrase!(language, "no client is connected", "尚未连接任何客户端"),
                phrase!(language, "Run `{connect}`.", "请运行 `{connect}`。"),
            );
        }
    }

    fn entry(&mut self, clients: &Clients, spot: &Spot, entry: &Entry, expected: Expected<'_>) {
        let file = &spot.file;
        let (language, check) = (self.service.language, file.client().name());
        let path = file.path().display();
        let mut faults = match &entry.transport {
            Transport::Http { url, token } => http_faults(url, token.as_deref(), expected),
            Transport::Stdio(launch) => match other_state(launch) {
                None => launch_faults(launch, expected),
                Some(state) => {
                    let message = phrase!(
                        language,
                        "{path} uses another state folder, {state}",
                        "{path} 使用另一个状态目录：{state}",
                    );
                    let connect = self.service.command(&spot.connect());
                    let hint = phrase!(
                        language,
                        "Set GITWARD_HOME to it and check again, or run `{connect}`.",
                        "请将 GITWARD_HOME 设为该目录后重新检查，或运行 `{connect}`。",
                    );
                    self.warn(check, message, hint);
                    launch_faults(launch, Expected::Nothing)
                }
            },
        };
        if holds_secret(entry, expected) {
            faults.extend(is_open_to_others(file.path(), 0o044).then_some(Fault::Readable));
            faults.extend(matches!(clients.tracked(file), Ok(Some(_))).then_some(Fault::Tracked));
        }
        if faults.is_empty() {
            self.ok(check, path);
        }
        for fault in faults {
            let (message, hint) = self.explain(&fault, spot);
            self.broken(check, message, hint);
        }
    }

    fn explain(&self, fault: &Fault, spot: &Spot) -> (String, String) {
        let (language, path) = (self.service.language, spot.file.path().display());
        let message = match fault {
            Fault::ProgramGone(program) => phrase!(
                language,
                "{path} starts {program}, which is gone or cannot be run",
                "{path} 要启动的程序 {program} 不存在或无法运行",
            ),
            Fault::FolderGone(folder) => phrase!(
                language,
                "{path} names the folder {folder}, which is gone",
                "{path} 指定的目录 {folder} 不存在",
            ),
            Fault::StaleAddress(url) => phrase!(
                language,
                "{path} has a stale port or address: the server's is {url}",
                "{path} 中的端口或地址已过期：服务地址是 {url}",
            ),
            Fault::StaleToken => phrase!(
                language,
                "{path} has a stale token",
                "{path} 中的令牌已失效"
            ),
            Fault::WrongKey => phrase!(
                language,
                "{path} has a wrong API key",
                "{path} 中的 API 密钥不正确"
            ),
            Fault::NoKey => phrase!(language, "{path} has no API key", "{path} 中没有 API 密钥"),
            Fault::Readable => phrase!(
                language,
                "{path} holds a secret, and other users can read it",
                "{path} 含有密钥，且其他用户可以读取",
            ),
            Fault::Tracked => phrase!(
                language,
                "{path} holds a secret, and git tracks it",
                "{path} 含有密钥，且已被 git 跟踪",
            ),
        };
        let command = match fault {
            Fault::Readable => format!("chmod 600 {}", shell_word(&path.to_string())),
            Fault::Tracked => format!("git rm --cached {}", shell_word(&path.to_string())),
            _ => self.service.command(&spot.connect()),
        };
        let hint = match fault {
            Fault::Readable | Fault::Tracked => phrase!(
                language,
                "Run `{command}`, and replace the secret if anyone may have seen it.",
                "请运行 `{command}`；如果密钥可能已泄露，请更换密钥。",
            ),
            _ => phrase!(
                language,
                "Run `{command}`, and restart the client.",
                "请运行 `{command}`，然后重启客户端。",
            ),
        };
        (message, hint)
    }

    fn unreadable(&mut self, file: &ConfigFile, error: &Error) {
        let (language, path) = (self.service.language, file.path().display());
        let (message, hint) = match error {
            // The parser's own words could quote a secret.
            Error::Unparsable { line, .. } => (
                phrase!(
                    language,
                    "{path} cannot be parsed at line {line}",
                    "{path} 第 {line} 行无法解析"
                ),
                phrase!(
                    language,
                    "Mend that line: the client cannot read it either.",
                    "请修正该行：客户端同样无法读取它。"
                ),
            ),
            _ => (
                phrase!(language, "{error}", "无法读取客户端配置：{error}"),
                phrase!(
                    language,
                    "Check that it is a settings file which you may read.",
                    "请确认它是你有权读取的配置文件。"
                ),
            ),
        };
        self.broken(file.client().name(), message, hint);
    }
}

fn http_faults(url: &str, token: Option<&str>, expected: Expected<'_>) -> Vec<Fault> {
    let Expected::Endpoint {
        url: right_url,
        token: right_token,
    } = expected
    else {
        return Vec::new();
    };
    let is_stale = |found: &str, right| !is_reference(found) && found != right;
    let url = url.replacen("//localhost:", "//127.0.0.1:", 1);
    let address = is_stale(&url, right_url).then(|| Fault::StaleAddress(right_url.to_owned()));
    // With no token in the file, the client may take it from a variable.
    let token = token.filter(|token| is_stale(token, right_token));
    address
        .into_iter()
        .chain(token.map(|_| Fault::StaleToken))
        .collect()
}

fn launch_faults(launch: &Launch, expected: Expected<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    if !is_reference(&launch.command) && find_program(&launch.command).is_none() {
        faults.push(Fault::ProgramGone(launch.command.clone()));
    }
    let is_gone = |folder: &&String| Path::new(folder).is_absolute() && !Path::new(folder).exists();
    let folders = values_of(launch, "--allow").chain(values_of(launch, "-C"));
    faults.extend(folders.filter(is_gone).cloned().map(Fault::FolderGone));
    if let Expected::Key { variable, key } = expected {
        match presented_key(launch, variable) {
            Some(found) if !is_reference(found) && !key.matches(found) => {
                faults.push(Fault::WrongKey)
            }
            None if !launch.pass_on.iter().any(|name| name == variable)
                && env::var_os(variable).is_none() =>
            {
                faults.push(Fault::NoKey);
            }
            _ => {}
        }
    }
    faults
}

/// The arguments that follow `flag`, up to the next option.
fn values_of<'a>(launch: &'a Launch, flag: &'a str) -> impl Iterator<Item = &'a String> {
    let after_each = launch.args.split(move |arg| arg == flag).skip(1);
    after_each.flat_map(|rest| rest.iter().take_while(|arg| !arg.starts_with('-')))
}

fn presented_key<'a>(launch: &'a Launch, variable: &str) -> Option<&'a str> {
    let joined = (launch.args.iter()).find_map(|arg| arg.strip_prefix("--api-key="));
    let apart = values_of(launch, "--api-key").next();
    joined.or(apart.or(launch.env.get(variable)).map(String::as_str))
}

fn holds_secret(entry: &Entry, expected: Expected<'_>) -> bool {
    let secret = match (&entry.transport, expected) {
        (Transport::Http { token, .. }, _) => token.as_deref(),
        (Transport::Stdio(launch), Expected::Key { variable, .. }) => {
            presented_key(launch, variable)
        }
        (Transport::Stdio(_), _) => None,
    };
    secret.is_some_and(|secret| !is_reference(secret))
}

/// The state folder that the entry names, if that is not the one being checked.
fn other_state(launch: &Launch) -> Option<&String> {
    let ours = resolve_path(&StateDir::locate().ok()?).ok()?;
    let named = launch
        .env
        .get("GITWARD_HOME")
        .filter(|it| !is_reference(it))?;
    (resolve_path(named.as_ref()).ok()? != ours).then_some(named)
}

/// Whether the client will fill in a variable here, so that the value is not ours to judge.
fn is_reference(value: &str) -> bool {
    value.starts_with('$') || value.contains("${")
}
