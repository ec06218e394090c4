//! The manifests of the MCPB bundles.

use cargo_metadata::Package;
use serde_json::{Value, json};

use super::index::Repository;
use super::target::Target;

/// A server that a client starts, and talks to over stdio.
pub struct Server {
    pub app: &'static str,
    pub title: &'static str,
    /// What its user has to do, beside installing it.
    advice: &'static str,
    launch: fn() -> Launch,
}

/// The settings that a client asks its user for, and where they go.
struct Launch {
    settings: Value,
    args: Value,
    env: Value,
}

pub const BUNDLED: [Server; 2] = [
    Server {
        app: "approval-mcp",
        title: "gitward: read and change repositories",
        advice: "Reading needs nothing more. To be asked about changes, install git and gitward's programs, \
            and keep `approval-mcp app` running in a terminal.",
        launch: || Launch {
            settings: json!({"allowed_folders": {
                "type": "directory",
                "title": "Allowed folders",
                "description": "Agents may use the repositories in these folders, and no others.",
                "multiple": true,
                "required": true,
            }}),
            args: json!(["--allow", "${user_config.allowed_folders}"]),
            env: json!({}),
        },
    },
    Server {
        app: "sync-mcp",
        title: "gitward: mirror repositories",
        advice: "Install git and gitward's programs first. `sync-mcp key` prints the API key, \
            and `sync-mcp allow-target` lets agents send repositories to a host.",
        launch: || Launch {
            settings: json!({
                "api_key": {
                    "type": "string",
                    "title": "API key",
                    "description": "What `sync-mcp key` prints.",
                    "sensitive": true,
                    "required": true,
                },
                "language": {
                    "type": "string",
                    "title": "Language",
                    "description": "en for English, or zh for Chinese.",
                    "default": "en",
                },
            }),
            args: json!(["mcp"]),
            env: json!({
                "GIT_REPO_SYNC_API_KEY": "${user_config.api_key}",
                "GIT_REPO_SYNC_LANG": "${user_config.language}",
            }),
        },
    },
];

impl Server {
    pub fn entry_point(&self, target: &Target) -> String {
        format!("server/{}", target.program(self.app))
    }

    pub fn manifest(
        &self,
        package: &Package,
        target: &Target,
        repository: Option<&Repository>,
    ) -> Value {
        let Launch {
            mut settings,
            args,
            mut env,
        } = (self.launch)();
        // Without a default, a setting that is left blank would arrive as its own placeholder.
        settings["state_folder"] = json!({
            "type": "directory",
            "title": "State folder",
            "description": "Leave this empty, unless you set GITWARD_HOME for gitward's commands.",
            "default": "",
        });
        env["GITWARD_HOME"] = json!("${user_config.state_folder}");
        let entry_point = self.entry_point(target);
        let mut manifest = json!({
            "manifest_version": "0.3",
            "name": self.app,
            "display_name": self.title,
            "version": package.version,
            "description": package.description,
            "long_description": self.advice,
            "author": {"name": "The gitward authors"},
            "license": package.license,
            "server": {
                "type": "binary",
                "entry_point": entry_point,
                "mcp_config": {"command": format!("${{__dirname}}/{entry_point}"), "args": args, "env": env},
            },
            "tools_generated": true,
            "compatibility": {"platforms": [target.platform]},
            "user_config": settings,
        });
        if let Some(repository) = repository {
            manifest["repository"] = json!({"type": "git", "url": repository.url()});
        }
        manifest
    }
}
