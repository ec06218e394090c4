//! Codex takes any setting as `-c KEY=TOML`.

use gitward_client_config::{Entry, Transport};
use gitward_host::Program;
use toml_edit::{Array, InlineTable, Value};

pub(super) fn with_servers<'a>(mut program: Program<'a>, servers: &[Entry]) -> Program<'a> {
    for (number, Entry { name, transport }) in servers.iter().enumerate() {
        let mut settings: Vec<(_, Value)> = Vec::new();
        match transport {
            Transport::Stdio(launch) => settings.extend([
                ("command", (&launch.command).into()),
                ("args", Array::from_iter(&launch.args).into()),
                ("env", InlineTable::from_iter(&launch.env).into()),
                ("env_vars", Array::from_iter(&launch.pass_on).into()),
            ]),
            Transport::Http { url, token } => {
                settings.push(("url", url.into()));
                if let Some(token) = token {
                    let variable = format!("GITWARD_MCP_TOKEN_{number}");
                    program = program.env(&variable, token);
                    settings.push(("bearer_token_env_var", variable.into()));
                }
            }
        }
        for (key, value) in settings {
            program = program.args(["-c", &format!("mcp_servers.{name}.{key}={value}")]);
        }
    }
    program
}
