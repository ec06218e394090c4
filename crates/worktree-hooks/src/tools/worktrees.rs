//! The tools with which an agent starts and ends its work.

use gitward_mcp_protocol::{Annotations, Tool, ToolSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::Binder;
use crate::{Caller, Permission, ReportRequest, Result, Workspace};

pub(super) fn tools(anyone: Binder<'_>) -> ToolSet {
    let create = Tool::declare(
        "create_worktree",
        "Create worktree",
        "Makes a worktree of your own, on a new or an existing branch, and runs its set-up hooks. If `ready` is false, wait with list_hook_runs. Needs the `worktrees` permission.",
        Annotations::CHANGE.open_world(),
    );
    let remove = Tool::declare(
        "remove_worktree",
        "Remove worktree",
        "Moves a managed worktree to a trash, from which the user can restore it for seven days. Uncommitted work needs `force`. Needs the `worktrees` permission.",
        Annotations::DESTRUCTIVE.open_world(),
    );
    let report = Tool::declare(
        "report_session_done",
        "Report session done",
        "Tells the user that your work in a worktree is finished. Call it once, at the end.",
        Annotations::CHANGE,
    );
    let permitted = anyone.needing(Permission::Worktrees);
    ToolSet::from_iter([
        permitted.bind(create.waits(), |workspace, request| {
            workspace.create_worktree(request, Caller::Agent)
        }),
        permitted.bind(remove.waits(), |workspace, request| {
            workspace.remove_worktree(request, Caller::Agent)
        }),
        anyone.bind(report, report_and_notify),
    ])
}

/// A report has been stored.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Acknowledgement {
    /// Always true.
    acknowledged: bool,
    /// The worktree's root.
    worktree_path: String,
}

fn report_and_notify(workspace: &Workspace, request: &ReportRequest) -> Result<Acknowledgement> {
    let report = workspace.report_session_done(request)?;
    let body = report.summary.as_ref().unwrap_or(&report.worktree_path);
    gitward_host::notify(&report.headline(), body);
    Ok(Acknowledgement {
        acknowledged: true,
        worktree_path: report.worktree_path,
    })
}
