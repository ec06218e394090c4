//! The state of the worktree and the branches.

use std::ffi::OsString;

use serde_json::{Value, json};

use super::{Topic, change, fields, git, number, text, words};
use crate::TestRepo;
use crate::history::lines;
use crate::path::{native, records, shown};

pub struct Status;

impl Topic for Status {
    fn tool(&self) -> &'static str {
        "ffgit_status"
    }

    fn git_arguments(&self) -> Vec<OsString> {
        words!["status", "--porcelain=v2", "--branch", "-uall", "-z"]
    }

    fn expected(&self, output: &[u8], _: &TestRepo) -> Value {
        let mut status = json!({
            "branch": null, "head": null, "upstream": null,
            "staged": [], "unstaged": [], "untracked": [], "conflicted": [],
        });
        let mut records = records(output);
        while let Some(record) = records.next() {
            match record[0] {
                b'#' => read_header(&mut status, record),
                b'?' => push(&mut status["untracked"], shown(&record[2..])),
                b'u' => push(
                    &mut status["conflicted"],
                    shown(fields::<11>(record, b' ')[10]),
                ),
                kind => {
                    let (path, old_path) = match kind {
                        b'1' => (fields::<9>(record, b' ')[8], None),
                        _ => (fields::<10>(record, b' ')[9], records.next()),
                    };
                    for (list, letter) in [("staged", record[2]), ("unstaged", record[3])] {
                        if letter != b'.' {
                            push(&mut status[list], change(letter, path, old_path));
                        }
                    }
                }
            }
        }
        status
    }
}

fn push(list: &mut Value, item: impl Into<Value>) {
    list.as_array_mut().unwrap().push(item.into());
}

fn read_header(status: &mut Value, record: &[u8]) {
    match fields(record, b' ') {
        [_, _, b"(initial)" | b"(detached)"] => {}
        [_, b"branch.oid", id] => status["head"] = text(id).into(),
        [_, b"branch.head", name] => status["branch"] = text(name).into(),
        [_, b"branch.upstream", name] => status["upstream"] = text(name).into(),
        [_, b"branch.ab", counts] => {
            let [ahead, behind] = fields(counts, b' ').map(|count| number(count).abs());
            (status["ahead"], status["behind"]) = (ahead.into(), behind.into());
        }
        _ => {}
    }
}

pub struct Branches;

impl Topic for Branches {
    fn tool(&self) -> &'static str {
        "ffgit_branches"
    }

    fn git_arguments(&self) -> Vec<OsString> {
        let format = "--format=%(refname)%00%(symref)%00%(HEAD)%00%(objectname)%00\
                      %(upstream:lstrip=2)%00%(upstream:track,nobracket)";
        words!["for-each-ref", format, "refs/heads", "refs/remotes"]
    }

    fn expected(&self, output: &[u8], _: &TestRepo) -> Value {
        let lines = lines(output).into_iter();
        let branches: Vec<_> = lines
            .filter_map(|line| branch(line.trim_ascii_end()))
            .collect();
        json!({"branches": branches})
    }
}

/// A branch, unless the ref only points at one, as `origin/HEAD` does.
fn branch(line: &[u8]) -> Option<Value> {
    let [full_name, target, marker, id, upstream, track] = fields(line, 0);
    let [_, namespace, name] = fields(full_name, b'/');
    let mut branch = json!({
        "name": text(name),
        "remote": namespace == b"remotes",
        "current": marker == b"*",
        "id": text(id),
        "upstream": (!upstream.is_empty()).then(|| text(upstream)),
        "upstream_gone": track == b"gone",
    });
    if !upstream.is_empty() && track != b"gone" {
        (branch["ahead"], branch["behind"]) = (json!(0), json!(0));
        for (side, count) in text(track)
            .split(", ")
            .filter_map(|part| part.split_once(' '))
        {
            branch[side] = number(count.as_bytes()).into();
        }
    }
    target.is_empty().then_some(branch)
}

pub struct Conflicts;

impl Topic for Conflicts {
    fn tool(&self) -> &'static str {
        "ffgit_conflicts"
    }

    fn git_arguments(&self) -> Vec<OsString> {
        words!["diff", "--diff-filter=U"]
    }

    fn expected(&self, _: &[u8], repo: &TestRepo) -> Value {
        let paths = git(repo, words!["diff", "--diff-filter=U", "--name-only", "-z"]);
        let file = |path| json!({"path": shown(path), "blocks": blocks(&repo.read(native(path)))});
        let files: Vec<_> = records(&paths).map(file).collect();
        json!({"operation": {"kind": "merge"}, "files": files})
    }
}

/// The blocks that git marked in a file. An attribute can make its markers longer.
fn blocks(content: &[u8]) -> Vec<Value> {
    let lines = lines(content);
    let marked = |marker: &'static [u8]| {
        let numbered = lines.iter().zip(1..);
        numbered.filter_map(move |(line, number)| line.starts_with(marker).then_some(number))
    };
    (marked(b"<<<<<<<")
        .zip(marked(b"======="))
        .zip(marked(b">>>>>>>")))
    .map(|((start, middle), end): ((usize, usize), usize)| {
        json!({
            "start_line": start,
            "end_line": end,
            "ours": text(&lines[start..middle - 1].concat()),
            "theirs": text(&lines[middle..end - 1].concat()),
        })
    })
    .collect()
}
