//! The console of `workspace-mcp serve`.

mod diff;
mod editor;
mod hooks;
mod parts;
mod removal;
mod reports;
mod runs;
mod server;
mod switch;
mod worktree;
mod worktrees;

use gitward_worktree_hooks::Workspace;
use xxhash_rust::xxh3::xxh3_128;

pub use switch::{EndpointSwitch, Listening};

use crate::{Done, Fault, Fields, Frame, Page, Product, Tab};

/// The name under which a workspace's console is started and found.
pub fn name(workspace: &Workspace) -> String {
    let id = xxh3_128(workspace.path().as_os_str().as_encoded_bytes());
    format!("workspace-{id:032x}")
}

/// A workspace's worktrees, hooks, reports and server.
pub struct WorkspaceConsole {
    /// The workspace, with the permissions of this run.
    pub workspace: Workspace,
    /// Its MCP endpoint.
    pub switch: EndpointSwitch,
}

impl Product for WorkspaceConsole {
    fn frame(&self) -> Frame {
        let tabs = [
            Tab::new("", "Worktrees"),
            Tab::new("reports", "Reports"),
            Tab::new("hooks", "Hooks"),
            Tab::new("runs", "Hook runs"),
            Tab::new("trash", "Trash"),
            Tab::new("server", "Server"),
        ];
        Frame {
            subject: Some(self.workspace.path().display().to_string()),
            toasts: reports::toasts(&self.workspace),
            ..Frame::new("workspace-mcp", tabs)
        }
    }

    fn page(&self, name: &str, query: &Fields) -> Result<Page, Fault> {
        let Self { workspace, switch } = self;
        match name {
            "" => worktrees::page(workspace, switch),
            "worktree" => worktree::page(workspace, query),
            "diff" => diff::page(workspace, query),
            "remove" => removal::page(workspace, query),
            "trash" => removal::trash_page(workspace),
            "reports" => reports::page(workspace, query),
            "hooks" => hooks::page(workspace, query),
            "trust" => hooks::trust_page(workspace, query),
            "edit" => editor::page(workspace, query),
            "runs" => runs::page(workspace, query),
            "server" => server::page(workspace, switch),
            _ => Err(Fault::unknown(name)),
        }
    }

    fn act(&self, name: &str, fields: &Fields) -> Result<Done, Fault> {
        let Self { workspace, switch } = self;
        match name {
            "create" => worktrees::create(workspace, fields),
            "remove" => removal::remove(workspace, fields),
            "restore" => removal::restore(workspace, fields),
            "trust" => hooks::trust(workspace, fields),
            "untrust" => hooks::untrust(workspace, fields),
            "toggle" => hooks::toggle(workspace, fields),
            "delete" => hooks::delete(workspace, fields),
            "run" => hooks::run(workspace, fields),
            "save" => editor::save(workspace, fields),
            "turn-on" => server::turn_on(workspace, switch),
            "turn-off" => Ok(server::turn_off(switch)),
            "port" => server::set_port(workspace, switch, fields),
            "rotate" => server::rotate(workspace),
            "connect" => server::connect(workspace, fields),
            "disconnect" => server::disconnect(workspace, fields),
            "permit" => server::permit(workspace, fields),
            "revoke" => server::revoke(workspace, fields),
            _ => Err(Fault::unknown(name)),
        }
    }
}
