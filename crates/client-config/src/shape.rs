//! An entry as each client spells it.

use serde_json::{Map, Value, json};

use crate::entry::STATE_VARIABLE;
use crate::{Client, Entry, Launch, Transport};

/// The keys of one entry, whatever the file's language.
pub(crate) type Fields = Map<String, Value>;

/// Keys that make sense for one transport only. Clients refuse an entry that has both kinds.
const STDIO_KEYS: [&str; 6] = ["command", "args", "env", "env_vars", "envFile", "cwd"];
const HTTP_KEYS: [&str; 4] = ["url", "headers", "http_headers", "env_http_headers"];
/// Other ways to name an endpoint or a token, which would win over ours.
const RIVAL_KEYS: [&str; 2] = ["httpUrl", "bearer_token_env_var"];

/// The one variable that is harmless when a client fills in nothing for it. An empty
/// `GIT_CONFIG_GLOBAL` or `GIT_SSH_COMMAND`, say, breaks git.
const SSH_AGENT: &str = "SSH_AUTH_SOCK";

const AUTHORIZATION: &str = "Authorization";

/// `entry` for `client`, keeping whatever a person added to the `old` one.
pub(crate) fn fields(client: Client, entry: &Entry, old: Option<&Fields>) -> Fields {
    let mut fields = old.cloned().unwrap_or_default();
    let (kind, foreign_keys) = match entry.transport {
        Transport::Stdio(_) => ("stdio", &HTTP_KEYS[..]),
        Transport::Http { .. } => ("http", &STDIO_KEYS[..]),
    };
    fields.retain(|key, _| {
        !foreign_keys.contains(&key.as_str()) && !RIVAL_KEYS.contains(&key.as_str())
    });
    let needs_kind = matches!(
        (client, kind),
        (Client::Claude | Client::VsCode, _) | (Client::Gemini, "http")
    );
    if needs_kind || fields.contains_key("type") {
        fields.insert("type".into(), kind.into());
    }
    match &entry.transport {
        Transport::Stdio(launch) => set_launch(&mut fields, client, launch),
        Transport::Http { url, token } => {
            fields.insert("url".into(), json!(url));
            edit_map(&mut fields, headers_key(client), |headers| {
                headers.retain(|name, _| {
                    (name == AUTHORIZATION && token.is_some())
                        || !name.eq_ignore_ascii_case(AUTHORIZATION)
                });
                headers.extend(
                    token
                        .iter()
                        .map(|token| (AUTHORIZATION.into(), format!("Bearer {token}").into())),
                );
            });
        }
    }
    fields
}

fn set_launch(fields: &mut Fields, client: Client, launch: &Launch) {
    fields.insert("command".into(), json!(launch.command));
    fields.insert("args".into(), json!(launch.args));
    if client == Client::Codex && !launch.pass_on.is_empty() {
        let listed = fields.get("env_vars").and_then(Value::as_array);
        let mut names = listed.cloned().unwrap_or_default();
        for name in launch.pass_on.iter().map(|name| json!(name)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        fields.insert("env_vars".into(), names.into());
    }
    edit_map(fields, "env", |env| {
        // A server left with another state folder would never find the app, or its key.
        env.retain(|name, _| name != STATE_VARIABLE || launch.env.contains_key(name));
        env.extend((launch.env.iter()).map(|(name, value)| (name.clone(), json!(value))));
        let wants_agent = launch.pass_on.iter().any(|name| name == SSH_AGENT);
        if let Some(reference) = reference(client, SSH_AGENT).filter(|_| wants_agent) {
            env.entry(SSH_AGENT).or_insert(reference.into());
        }
    });
}

/// Changes the map under `key`, which is left out when there is nothing to put in it.
fn edit_map(fields: &mut Fields, key: &str, edit: impl FnOnce(&mut Fields)) {
    let old = fields.get(key).and_then(Value::as_object);
    let mut map = old.cloned().unwrap_or_default();
    edit(&mut map);
    if !map.is_empty() || fields.contains_key(key) {
        fields.insert(key.into(), map.into());
    }
}

/// How `client` is told to fill in a variable. Claude Code and VS Code pass everything on anyway, and
/// Kiro fills in only what a person has approved.
fn reference(client: Client, name: &str) -> Option<String> {
    match client {
        Client::Cursor => Some(format!("${{env:{name}}}")),
        Client::Gemini => Some(format!("${{{name}}}")),
        _ => None,
    }
}

fn headers_key(client: Client) -> &'static str {
    match client {
        Client::Codex => "http_headers",
        _ => "headers",
    }
}

/// What `client` makes of `fields`; nothing, without a command or a URL.
pub(crate) fn entry(client: Client, name: &str, fields: &Fields) -> Option<Entry> {
    let text = |key: &str| Some(fields.get(key)?.as_str()?.to_owned());
    let list = |key: &str| -> Vec<String> {
        let items = fields
            .get(key)
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        items.filter_map(Value::as_str).map(str::to_owned).collect()
    };
    let pairs = |key: &str| {
        let pairs = fields
            .get(key)
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        pairs.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())))
    };
    let transport = if let Some(command) = text("command") {
        let mut launch = Launch {
            command,
            args: list("args"),
            pass_on: list("env_vars"),
            ..Launch::default()
        };
        for (name, value) in pairs("env") {
            if reference(client, &name).as_ref() == Some(&value) {
                launch.pass_on.push(name);
            } else {
                launch.env.insert(name, value);
            }
        }
        Transport::Stdio(launch)
    } else {
        let token = pairs(headers_key(client))
            .find(|(name, _)| name.eq_ignore_ascii_case(AUTHORIZATION))
            .and_then(|(_, value)| value.strip_prefix("Bearer ").map(str::to_owned));
        Transport::Http {
            url: text("httpUrl").or_else(|| text("url"))?,
            token,
        }
    };
    Some(Entry {
        name: name.to_owned(),
        transport,
    })
}
