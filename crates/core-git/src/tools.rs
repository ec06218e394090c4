//! The reads as MCP tools.

use std::path::{Path, PathBuf};

use gitward_mcp_protocol::{
    Annotations, CallContext, Declaration, NoArguments, Paging, Tool, ToolError, ToolSet,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::change::ChangeError;
use crate::{Access, Error, Repo, Result};

/// The read tools, confined to what `access` allows.
///
/// Every list in a result is paged, so that a client can join them all and repeat nothing.
pub fn read_tools(access: &Access) -> ToolSet {
    ToolSet::from_iter([
        read(
            "ffgit_status",
            "Status",
            "Start here: the branch, any unfinished merge or rebase, and all uncommitted changes.",
        )
        .paged(Paging::over([
            "conflicted",
            "staged",
            "unstaged",
            "untracked",
            "expected",
            "worktrees",
        ]))
        .handler_with(on_repo(access, |repo, NoArguments {}| repo.status())),
        read(
            "ffgit_branches",
            "Branches",
            "List local and remote branches, with upstreams and ahead/behind counts.",
        )
        .paged(Paging::over(["branches"]))
        .handler_with(on_repo(access, |repo, NoArguments {}| repo.branches())),
        read(
            "ffgit_log",
            "Log",
            "List or search commits, newest first. Filters combine.",
        )
        .paged(Paging::over(["commits"]))
        .handler_with(on_repo(access, |repo, request| repo.log(&request))),
        read(
            "ffgit_show_commit",
            "Show commit",
            "Read a commit's full message and changed files. For its patch, use ffgit_diff.",
        )
        .paged(Paging::over(["parents", "message", "files"]))
        .handler_with(on_repo(access, |repo, request| repo.show_commit(&request))),
        read(
            "ffgit_diff",
            "Diff",
            "See changes as a patch: unstaged by default, or staged, or between commits.",
        )
        .paged(Paging::over(["files", "expected", "patch"]))
        .handler_with(on_repo(access, |repo, request| repo.diff(&request))),
        read(
            "ffgit_blame",
            "Blame",
            "Find the commit that last changed each line of a file.",
        )
        .paged(
            Paging::over(["hunks"])
                .numbering("text", "start_line", "end_line")
                .side_table("commits", "hunks", "commit"),
        )
        .handler_with(on_repo(access, |repo, request| repo.blame(&request))),
        read(
            "ffgit_line_history",
            "Line history",
            "See how a range of lines came to be: each commit that changed it, with its patch.",
        )
        .paged(Paging::over(["commits"]).splitting(["patch"]))
        .handler_with(on_repo(access, |repo, request| repo.line_history(&request))),
        read(
            "ffgit_grep",
            "Grep",
            "Find literal text in tracked files. Binary files are only named.",
        )
        .paged(Paging::over(["matches", "not_searched"]).clipping("matches"))
        .handler_with(on_repo(access, |repo, request| repo.grep(&request))),
        read(
            "ffgit_conflicts",
            "Conflicts",
            "See each unresolved conflict, and which commit or branch ours and theirs are.",
        )
        .paged(Paging::over(["files"]).splitting(["ours", "base", "theirs"]))
        .handler_with(on_repo(access, |repo, request| repo.conflicts(&request))),
        read(
            "ffgit_backups",
            "Backups",
            "List this worktree's recovery copies, newest first. The user can restore one.",
        )
        .paged(Paging::over(["backups"]))
        .handler_with(on_repo(access, |repo, NoArguments {}| repo.backups())),
    ])
}

/// The argument that every tool takes beside its own.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Which {
    /// Default: current repo.
    repo_path: Option<PathBuf>,
}

impl Which {
    /// The path, if the caller gave one.
    pub fn named(&self) -> Option<&Path> {
        (self.repo_path.as_deref()).filter(|path| !path.as_os_str().is_empty())
    }
}

fn read(name: &'static str, title: &str, description: &str) -> Declaration {
    Tool::declare(name, title, description, Annotations::READ)
}

/// A handler for [`Declaration::handler_with`] that puts `question` to the repository which the
/// caller names in `repo_path`. It opens only what `access` allows, and stops when the call is
/// cancelled. With this, a tool of one's own behaves like the [`read_tools`].
pub fn on_repo<Request, Answer>(
    access: &Access,
    question: fn(&Repo, Request) -> Result<Answer>,
) -> impl Fn(Which, Request, &CallContext) -> Result<Answer> + use<Request, Answer> {
    let access = access.clone();
    move |which, request, call| {
        let repo = access.open(which.named())?;
        question(&repo.with_cancel(call.cancel().clone()), request)
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

impl From<ChangeError> for ToolError {
    fn from(error: ChangeError) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}
