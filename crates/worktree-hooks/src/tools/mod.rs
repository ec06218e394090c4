//! The workspace's calls as MCP tools.

mod hooks;
mod reading;
mod worktrees;

use gitward_mcp_protocol::{CallContext, Declaration, Tool, ToolError, ToolSet};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::hooks::HookError;
use crate::{Error, Permission, Result, Workspace};

/// Every tool, acting on `workspace`. Those that lack their permission are listed, and refuse.
pub fn all(workspace: &Workspace) -> ToolSet {
    let binder = Binder {
        workspace,
        needs: None,
    };
    (reading::tools(binder).merge(worktrees::tools(binder))).merge(hooks::tools(binder))
}

/// Makes tools out of a workspace's methods.
#[derive(Clone, Copy)]
struct Binder<'a> {
    workspace: &'a Workspace,
    needs: Option<Permission>,
}

impl Binder<'_> {
    /// For tools that refuse, before they act on any argument, while `permission` is not granted.
    fn needing(self, permission: Permission) -> Self {
        Self {
            needs: Some(permission),
            ..self
        }
    }

    /// Pairs a declaration with the call that answers it, which stops if the client cancels.
    fn bind<Request, Answer>(
        self,
        declaration: Declaration,
        answer: fn(&Workspace, &Request) -> Result<Answer>,
    ) -> Tool
    where
        Request: DeserializeOwned + JsonSchema + 'static,
        Answer: Serialize + JsonSchema + 'static,
    {
        let (workspace, needs) = (self.workspace.clone(), self.needs);
        declaration.handler(move |request, call: &CallContext| {
            if let Some(permission) = needs {
                workspace.require(permission)?;
            }
            answer(&workspace.with_cancel(call.cancel()), &request)
        })
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

impl From<HookError> for ToolError {
    fn from(error: HookError) -> Self {
        Error::from(error).into()
    }
}
