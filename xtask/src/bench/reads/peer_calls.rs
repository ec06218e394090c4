//! Our tool calls as the peers take them. There is none where a peer would have to drop a filter.

use serde_json::{Value, json};

type Call = Option<(&'static str, Value)>;

const PAGE_OF_LOG: u64 = 50;

fn has_any(arguments: &Value, names: &[&str]) -> bool {
    names.iter().any(|name| !arguments[name].is_null())
}

/// For mcp-server-git, whose list of branches lacks ahead and behind.
pub fn python(tool: &str, ours: &Value) -> Call {
    let filters = ["ref", "message", "author", "hash", "path", "code"];
    let context = &ours["context_lines"];
    Some(match tool {
        "ffgit_status" => ("git_status", json!({})),
        "ffgit_show_commit" => ("git_show", json!({"revision": ours["commit"]})),
        "ffgit_log" if !has_any(ours, &filters) => (
            "git_log",
            json!({
                "max_count": ours["limit"].as_u64().unwrap_or(PAGE_OF_LOG),
                "start_timestamp": ours["since"], "end_timestamp": ours["until"],
            }),
        ),
        "ffgit_diff" if has_any(ours, &["path", "to"]) => return None,
        "ffgit_diff" if has_any(ours, &["from"]) => (
            "git_diff",
            json!({"target": ours["from"], "context_lines": context}),
        ),
        "ffgit_diff" if ours["staged"] == true => {
            ("git_diff_staged", json!({"context_lines": context}))
        }
        "ffgit_diff" => ("git_diff_unstaged", json!({"context_lines": context})),
        _ => return None,
    })
}

/// For @cyanheads/git-mcp-server, which blames only the worktree.
pub fn node(tool: &str, ours: &Value) -> Call {
    Some(match tool {
        "ffgit_status" => ("git_status", json!({})),
        "ffgit_branches" => ("git_branch", json!({"all": true})),
        "ffgit_show_commit" => ("git_show", json!({"object": ours["commit"], "stat": true})),
        "ffgit_log" if !has_any(ours, &["hash", "code"]) => (
            "git_log",
            json!({
                "maxCount": ours["limit"].as_u64().unwrap_or(PAGE_OF_LOG),
                "branch": ours["ref"], "grep": ours["message"], "author": ours["author"],
                "filePath": ours["path"], "since": ours["since"], "until": ours["until"],
            }),
        ),
        "ffgit_diff" => (
            "git_diff",
            json!({
                "source": ours["from"], "target": ours["to"], "staged": ours["staged"],
                "paths": ours["path"].as_str().map(|path| [path]),
                "contextLines": ours["context_lines"], "autoExclude": false,
            }),
        ),
        "ffgit_blame" if !has_any(ours, &["ref"]) => (
            "git_blame",
            json!({
                "filePath": ours["path"],
                "startLine": ours["start_line"], "endLine": ours["end_line"],
            }),
        ),
        _ => return None,
    })
}
