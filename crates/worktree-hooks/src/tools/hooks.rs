//! The tools that list, run and edit hooks.

use gitward_mcp_protocol::{Annotations, Tool, ToolSet};

use super::Binder;
use crate::{Caller, Permission, Workspace};

pub(super) fn tools(anyone: Binder<'_>) -> ToolSet {
    let list = Tool::declare(
        "list_hooks",
        "List hooks",
        "Lists the scripts that run around worktree changes or on request, and whether each is trusted to run.",
        Annotations::READ,
    );
    let runs = Tool::declare(
        "list_hook_runs",
        "List hook runs",
        "Shows a worktree's hook runs, newest first, with the end of their output. Use `waitSeconds` to wait for running ones.",
        Annotations::READ,
    );
    let run = Tool::declare(
        "run_hook",
        "Run hook",
        "Runs one trusted, enabled hook for a worktree. If it is still `running`, follow it with list_hook_runs. Needs the `run-hooks` permission.",
        Annotations::DESTRUCTIVE.open_world(),
    );
    ToolSet::from_iter([
        anyone.bind(list, Workspace::list_hooks),
        anyone.bind(runs.waits(), Workspace::list_hook_runs),
        (anyone.needing(Permission::RunHooks)).bind(run.waits(), |workspace, request| {
            workspace.run_hook(request, Caller::Agent)
        }),
    ])
    .merge(editing(anyone.needing(Permission::EditHooks)))
}

fn editing(permitted: Binder<'_>) -> ToolSet {
    let edit = |name, title, description, annotations| {
        let description = format!("{description} Needs the `edit-hooks` permission.");
        Tool::declare(name, title, description, annotations)
    };
    let create = edit(
        "create_local_hook",
        "Create local hook",
        "Adds a trusted hook to this workspace, outside version control.",
        Annotations::CHANGE,
    );
    let update = edit(
        "update_local_hook",
        "Update local hook",
        "Sets the given fields of a local hook; they are those of create_local_hook.",
        Annotations::DESTRUCTIVE.idempotent(),
    );
    let delete = edit(
        "delete_local_hook",
        "Delete local hook",
        "Deletes a local hook, and takes it out of the others' `dependsOn`.",
        Annotations::DESTRUCTIVE.idempotent(),
    );
    let toggle = edit(
        "toggle_local_hook",
        "Toggle local hook",
        "Turns a local hook on or off, keeping its definition.",
        Annotations::CHANGE.idempotent(),
    );
    ToolSet::from_iter([
        permitted.bind(create, Workspace::create_local_hook),
        permitted.bind(update, Workspace::update_local_hook),
        permitted.bind(delete, Workspace::delete_local_hook),
        permitted.bind(toggle, Workspace::toggle_local_hook),
    ])
}
