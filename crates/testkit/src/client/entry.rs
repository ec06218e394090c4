//! Reaching a server by nothing but its entry in a client's configuration.

use serde_json::Value;

use super::{McpClient, Opening};
use crate::TestRepo;

impl McpClient {
    /// Does what `entry` says, as a client that was started in `folder` would.
    #[track_caller]
    pub fn configured(folder: &TestRepo, entry: &Value, opening: Opening) -> Self {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        if let Some(url) = entry["url"].as_str() {
            let headers = entry.get("headers").unwrap_or(&entry["http_headers"]);
            let authorization = text(&headers["Authorization"]);
            return Self::http(url, authorization.strip_prefix("Bearer ").unwrap(), opening);
        }
        let mut server = folder.sandbox().command(text(&entry["command"]));
        server.args(entry["args"].as_array().into_iter().flatten().map(text));
        // A reference to one of the client's own variables leaves that variable as it is.
        let variables = entry["env"].as_object().into_iter().flatten();
        let variables = variables.map(|(name, value)| (name, text(value)));
        server.envs(variables.filter(|(_, value)| !value.starts_with('$')));
        server.current_dir(folder.path());
        Self::stdio(server, opening)
    }
}
