//! Questions about a moving worktree, and how git answers each.

use gitward_testkit::TestRepo;
use serde_json::{Value, json};

/// A file that no step touches, and a word that only it holds.
pub const STILL: &str = "stillness";
/// A file that each commit on `main` changes.
pub const BUSY: &str = "main/0";

pub struct View {
    pub tool: &'static str,
    pub arguments: fn() -> Value,
    /// The part of an answer that is compared.
    pub gist: fn(&Value) -> Value,
    pub truth: fn(&TestRepo) -> Value,
    /// Whether the truth is known even in the middle of a rebase.
    pub steady: bool,
}

const fn view(
    tool: &'static str,
    gist: fn(&Value) -> Value,
    truth: fn(&TestRepo) -> Value,
) -> View {
    View {
        tool,
        arguments: || json!({}),
        gist,
        truth,
        steady: false,
    }
}

pub static VIEWS: [View; 11] = [
    view(
        "get_worktree_status",
        |answer| each(&answer["files"], porcelain_line),
        |repo| lines(repo, "--no-optional-locks status --porcelain -uall"),
    ),
    view(
        "get_worktree_diff",
        |answer| json!([answer["diff"], answer["untracked"]]),
        |repo| json!([text(repo, "diff-index -p HEAD"), untracked(repo)]),
    ),
    view(
        "ffgit_status",
        |answer| {
            let [staged, unstaged] =
                ["staged", "unstaged"].map(|list| column(&answer[list], "path"));
            json!([[answer["head"]], staged, unstaged, answer["untracked"]])
        },
        |repo| {
            let staged = lines(repo, "diff-index --cached --name-only HEAD");
            let unstaged = lines(repo, "diff-files --name-only");
            json!([
                lines(repo, "rev-parse HEAD"),
                staged,
                unstaged,
                untracked(repo)
            ])
        },
    ),
    view(
        "ffgit_diff",
        |answer| answer["patch"].clone(),
        |repo| text(repo, "diff-files -p"),
    ),
    View {
        arguments: || json!({"ref": "HEAD", "limit": 5}),
        ..view(
            "ffgit_log",
            |answer| column(&answer["commits"], "id"),
            |repo| lines(repo, "rev-list -5 HEAD"),
        )
    },
    View {
        arguments: || json!({"path": BUSY}),
        ..view(
            "ffgit_blame",
            |answer| json!([answer["hunks"][0]["text"], answer["hunks"][0]["commit"]]),
            |repo| {
                let blame = repo.git(&["blame", "--porcelain", BUSY]);
                let commit = Some(&blame[..12]).filter(|id| *id != "000000000000");
                json!([String::from_utf8(repo.read(BUSY)).unwrap(), commit])
            },
        )
    },
    View {
        arguments: || json!({"text": STILL}),
        steady: true,
        ..view(
            "ffgit_grep",
            |answer| column(&answer["matches"], "path"),
            |_| json!([STILL]),
        )
    },
    View {
        steady: true,
        ..view(
            "ffgit_branches",
            |answer| {
                let names = column(&answer["branches"], "name");
                json!(
                    ["main", "moving"].map(|name| names.as_array().unwrap().contains(&json!(name)))
                )
            },
            |_| json!([true, true]),
        )
    },
    View {
        steady: true,
        ..view(
            "ffgit_conflicts",
            |answer| answer["files"].clone(),
            |_| json!([]),
        )
    },
    View {
        steady: true,
        ..view(
            "predict_conflicts",
            |answer| answer["conflicts"].clone(),
            |_| json!([]),
        )
    },
    View {
        arguments: || json!({"withStatus": true}),
        steady: true,
        ..view(
            "list_worktrees",
            |answer| {
                each(answer, |one| {
                    json!([one["statusError"], one["head"].is_string()])
                })
            },
            |_| json!([[null, true], [null, true]]),
        )
    },
];

fn porcelain_line(file: &Value) -> Value {
    let [index, disk, path] =
        ["indexStatus", "workTreeStatus", "path"].map(|field| file[field].as_str().unwrap());
    json!(format!("{index}{disk} {path}"))
}

fn each(list: &Value, part: impl Fn(&Value) -> Value) -> Value {
    list.as_array().unwrap().iter().map(part).collect()
}

fn column(list: &Value, field: &str) -> Value {
    each(list, |item| item[field].clone())
}

fn text(repo: &TestRepo, command: &str) -> Value {
    let words: Vec<_> = command.split(' ').collect();
    json!(String::from_utf8(repo.git_bytes(&words)).unwrap())
}

fn lines(repo: &TestRepo, command: &str) -> Value {
    text(repo, command).as_str().unwrap().lines().collect()
}

fn untracked(repo: &TestRepo) -> Value {
    lines(repo, "ls-files --others --exclude-standard")
}
