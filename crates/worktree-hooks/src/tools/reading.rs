//! The tools that show worktrees and the work in them.

use gitward_mcp_protocol::{Annotations, NoArguments, Paging, Tool, ToolSet};

use super::Binder;
use crate::Workspace;

pub(super) fn tools(anyone: Binder<'_>) -> ToolSet {
    let read =
        |name, title, description| Tool::declare(name, title, description, Annotations::READ);
    let list = read(
        "list_worktrees",
        "List worktrees",
        "Lists the workspace's worktrees. Start here: other tools take one of these paths.",
    );
    let info = read(
        "get_workspace_info",
        "Workspace info",
        "Shows the workspace's folders, and which permissions a person has granted.",
    );
    let status = read(
        "get_worktree_status",
        "Worktree status",
        "Lists a worktree's staged, unstaged, conflicted and untracked files, with git's status letters.",
    )
    .paged(Paging::over(["files"]));
    let diff = read(
        "get_worktree_diff",
        "Worktree diff",
        "Shows a worktree's uncommitted changes as a patch, and names its untracked files. With `base`, shows all the work done there, commits included.",
    )
    .paged(Paging::over(["untracked", "diff"]));
    let predict = read(
        "predict_conflicts",
        "Predict conflicts",
        "Names the files in which a worktree, uncommitted edits included, would conflict with the default branch and each other worktree. Use it before a large edit or a merge.",
    )
    .paged(Paging::over(["conflicts"]));
    ToolSet::from_iter([
        anyone.bind(list, Workspace::list_worktrees),
        anyone.bind(info, |workspace, NoArguments {}| workspace.info()),
        anyone.bind(status, Workspace::worktree_status),
        anyone.bind(diff, Workspace::worktree_diff),
        anyone.bind(predict, Workspace::predict_conflicts),
    ])
}
