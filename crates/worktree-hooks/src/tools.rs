//! The workspace's calls as MCP tools.

use gitward_mcp_protocol::{
    Annotations, CallContext, Declaration, NoArguments, Paging, Tool, ToolError, ToolSet,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result, Workspace};

/// Every tool, acting on `workspace`.
pub fn all(workspace: &Workspace) -> ToolSet {
    let read =
        |name, title, description| Tool::declare(name, title, description, Annotations::READ);
    ToolSet::from_iter([
        bind(
            read(
                "list_worktrees",
                "List worktrees",
                "Lists the workspace's worktrees. Start here: other tools take one of these paths.",
            ),
            workspace,
            Workspace::list_worktrees,
        ),
        bind(
            read(
                "get_workspace_info",
                "Workspace info",
                "Shows the workspace's folders, and which permissions a person has granted.",
            ),
            workspace,
            |workspace, NoArguments {}| workspace.info(),
        ),
        bind(
            read(
                "get_worktree_status",
                "Worktree status",
                "Lists a worktree's staged, unstaged, conflicted and untracked files, with git's status letters.",
            )
            .paged(Paging::over(["files"])),
            workspace,
            Workspace::worktree_status,
        ),
        bind(
            read(
                "get_worktree_diff",
                "Worktree diff",
                "Shows a worktree's uncommitted changes as a patch, and names its untracked files. With `base`, shows all the work done there, commits included.",
            )
            .paged(Paging::over(["untracked", "diff"])),
            workspace,
            Workspace::worktree_diff,
        ),
    ])
}

/// Pairs a declaration with the call that answers it, which stops if the client cancels.
fn bind<Request, Answer>(
    declaration: Declaration,
    workspace: &Workspace,
    answer: fn(&Workspace, &Request) -> Result<Answer>,
) -> Tool
where
    Request: DeserializeOwned + JsonSchema + 'static,
    Answer: Serialize + JsonSchema + 'static,
{
    let workspace = workspace.clone();
    declaration.handler(move |request, call: &CallContext| {
        answer(&workspace.with_cancel(call.cancel()), &request)
    })
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}
