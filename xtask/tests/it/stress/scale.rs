//! Each job at the usual size and at ten times it. The answers are checked, and so is the growth of
//! memory. Processor times are printed as the rows of a table.

use std::io::{BufWriter, Write};
use std::process::Stdio;
use std::time::Duration;

use gitward_testkit::{History, McpClient, Sandbox, TestRepo, Usage, effort};
use serde_json::{Value, json};

use super::servers::{mirrorer, reader, workspace};

/// Tables that double as they fill can be twice as large as they need be.
const MOST_GROWTH: f64 = 20.0;

#[derive(Default)]
struct Costs(Vec<(&'static str, Usage)>);

impl Costs {
    /// All that a new server spends on `job`, on starting, and on the work that it goes on with.
    fn of(&mut self, name: &'static str, server: McpClient, job: impl FnOnce(&McpClient)) {
        job(&server);
        let quiet = Duration::from_millis(effort(0, 400));
        let usage = Usage::once_idle(server.process_id(), quiet);
        self.0.extend(usage.map(|usage| (name, usage)));
    }

    /// One call, whose answer must have `length` items in `list`.
    fn of_call(
        &mut self,
        name: &'static str,
        server: McpClient,
        call: (&str, Value),
        list: &str,
        length: usize,
    ) {
        let (tool, mut arguments) = call;
        arguments["max_bytes"] = json!(1_000_000);
        self.of(name, server, |server| {
            let answer = server.call_all(tool, arguments).unwrap();
            assert_eq!(answer[list].as_array().unwrap().len(), length, "{name}");
        });
    }
}

fn compare(unit: &str, usual: usize, jobs: fn(usize, &mut Costs)) {
    let [small, large] = [usual, usual * 10].map(|size| {
        let mut costs = Costs::default();
        jobs(size, &mut costs);
        costs.0
    });
    eprintln!("\n{usual} and {} {unit}", usual * 10);
    for ((name, small), (_, large)) in small.iter().zip(&large) {
        let [before, after] = [small, large].map(|usage| usage.cpu.as_secs_f64());
        let (low, high) = (small.peak, large.peak);
        eprintln!("| {name} | {before:.2} | {after:.2} | {low:.0} | {high:.0} |");
        assert!(high <= low * MOST_GROWTH, "{name}");
    }
}

/// A repository of `commits` in a line. The first adds `files`, and each other one changes one of
/// them but the last. The latest `refs` each have a branch.
fn generated(commits: usize, files: usize, refs: usize) -> TestRepo {
    let repo = TestRepo::empty();
    let mut import = repo.git_command(&["fast-import", "--quiet"]);
    let mut import = import.stdin(Stdio::piped()).spawn().unwrap();
    let mut stream = BufWriter::new(import.stdin.take().unwrap());
    for commit in 0..commits {
        let date = 1_000_000_000 + commit * 60;
        let head = format!("commit refs/heads/main\nmark :{}", commit + 1);
        writeln!(
            stream,
            "{head}\ncommitter Test <test@example.com> {date} +0000"
        )
        .unwrap();
        writeln!(stream, "data <<.\nChange {commit}.\n.").unwrap();
        let one = commit % (files - 1);
        for file in if commit == 0 { 0..files } else { one..one + 1 } {
            let content = format!("file {file};\nversion {commit};");
            writeln!(
                stream,
                "M 644 inline {}\ndata <<.\n{content}\n.",
                path(file)
            )
            .unwrap();
        }
    }
    for number in 0..refs {
        writeln!(
            stream,
            "reset refs/heads/b{number}\nfrom :{}",
            commits - number
        )
        .unwrap();
    }
    drop(stream);
    assert!(import.wait().unwrap().success());
    repo.git(&["reset", "--quiet", "--hard"]);
    repo
}

fn path(file: usize) -> String {
    format!("{}/{}/{file}", file % 5, file / 5 % 100)
}

fn sync_all(server: &McpClient, expected: usize) {
    server.call("sync_repos", json!({})).unwrap();
    loop {
        let status = server.call("get_sync_status", json!({"wait_seconds": 45}));
        let status = status.unwrap();
        let count = |wanted: &str| {
            let all = status.as_array().unwrap().iter();
            all.filter(|repo| repo["lastStatus"] == wanted).count()
        };
        if count("queued") + count("running") == 0 {
            return assert_eq!(count("success"), expected, "{status}");
        }
    }
}

fn register(server: &McpClient, source: &TestRepo, name: &str) -> TestRepo {
    let target = source.sandbox().root().join(format!("{name}.git"));
    let pair = json!({"name": name, "source": source.path(), "target": target});
    server.call("add_repo", pair).unwrap();
    TestRepo::at(source.sandbox(), target)
}

fn mirror(source: &TestRepo, count: usize, costs: &mut Costs) {
    let (sandbox, mut targets): (&Sandbox, _) = (source.sandbox(), Vec::new());
    costs.of("Register", mirrorer(sandbox), |server| {
        targets.extend((0..count).map(|number| register(server, source, &format!("m{number}"))));
    });
    for name in ["First sync", "Sync with nothing new"] {
        costs.of(name, mirrorer(sandbox), |server| sync_all(server, count));
    }
    source.git(&["commit", "--quiet", "--allow-empty", "--message", "More"]);
    costs.of("Sync of one commit", mirrorer(sandbox), |server| {
        sync_all(server, count)
    });
    assert_eq!(
        targets[count - 1].git(&["show-ref"]),
        source.git(&["show-ref"])
    );
}

#[test]
fn commits() {
    compare("commits", effort(100, 80_000), |commits, costs| {
        let repo = generated(commits, 25, 0);
        let mut log = |name, filter, found| {
            costs.of_call(name, reader(&repo), ("ffgit_log", filter), "commits", found);
        };
        log("Log, latest 50", json!({}), 50);
        log("Log by message", json!({"message": "Change 1."}), 1);
        log("Log by path", json!({"path": path(24)}), 1);
        log("Log by code", json!({"code": "file 24;"}), 1);
        let blame = ("ffgit_blame", json!({"path": path(3)}));
        costs.of_call("Blame", reader(&repo), blame, "hunks", 2);
        let line = json!({"path": path(3), "start_line": 1, "end_line": 1});
        costs.of_call(
            "Line history",
            reader(&repo),
            ("ffgit_line_history", line),
            "commits",
            1,
        );
        repo.git(&[
            "worktree",
            "add",
            "--quiet",
            "../old",
            &format!("main~{}", commits - 1),
        ]);
        costs.of("Worktrees, one far behind", workspace(&repo), |server| {
            let listed = server.call("list_worktrees", json!({"withStatus": true}));
            assert_eq!(listed.unwrap()[1]["behind"], commits - 1);
        });
    });
}

#[test]
fn files() {
    compare("files", effort(50, 5_000), |files, costs| {
        let repo = generated(1, files, 0);
        let mut read =
            |name, call, list, length| costs.of_call(name, reader(&repo), call, list, length);
        read("Status, clean", ("ffgit_status", json!({})), "unstaged", 0);
        read(
            "Grep",
            ("ffgit_grep", json!({"text": "file 7;"})),
            "matches",
            1,
        );
        read(
            "Show all added, every page",
            ("ffgit_show_commit", json!({"commit": "HEAD"})),
            "files",
            files,
        );
        for file in 0..files {
            repo.write(path(file), format!("file {file};\nedited\n"));
        }
        read(
            "Status, all edited",
            ("ffgit_status", json!({})),
            "unstaged",
            files,
        );
        read(
            "Diff, all edited, every page",
            ("ffgit_diff", json!({})),
            "files",
            files,
        );
        costs.of("Diff, all edited, first page", reader(&repo), |server| {
            let page = server.call("ffgit_diff", json!({})).unwrap();
            assert_eq!(page["files"][0]["path"], path(0));
        });
        let here = ("predict_conflicts", json!({"worktreePath": repo.path()}));
        costs.of_call(
            "Predict conflicts, all edited",
            workspace(&repo),
            here,
            "conflicts",
            0,
        );
        costs.of("Create and remove a worktree", workspace(&repo), |server| {
            let created = server.call("create_worktree", json!({"newBranch": "new"}));
            let there = json!({"worktreePath": created.unwrap()["worktreePath"]});
            server.call("remove_worktree", there).unwrap();
        });
    });
}

#[test]
fn refs() {
    compare("refs", effort(10, 1_000), |refs, costs| {
        let repo = generated(refs + 50, 25, refs);
        repo.git(&["pack-refs", "--all"]);
        let branches = || ("ffgit_branches", json!({}));
        costs.of_call("Branches", reader(&repo), branches(), "branches", refs + 1);
        costs.of_call(
            "Log, latest 50",
            reader(&repo),
            ("ffgit_log", json!({})),
            "commits",
            50,
        );
        mirror(&repo, 1, costs);
        let tracking =
            |number| format!("[branch \"b{number}\"]\nremote = .\nmerge = refs/heads/main\n");
        let sections: String = (0..refs).map(tracking).collect();
        repo.write(
            ".git/config",
            [repo.read(".git/config"), sections.into()].concat(),
        );
        costs.of_call(
            "Branches, each behind main",
            reader(&repo),
            branches(),
            "branches",
            refs + 1,
        );
    });
}

#[test]
fn thousands_of_branches_with_one_upstream_are_counted_as_by_git() {
    let history = History {
        commits: 2_500,
        branches: 20,
        ..History::new(3)
    };
    let repo = history.build();
    let commits = repo.git(&["rev-list", "--all"]);
    let mut config = String::from_utf8(repo.read(".git/config")).unwrap();
    for commit in commits.lines() {
        repo.write(
            format!(".git/refs/heads/at-{commit}"),
            format!("{commit}\n"),
        );
        config += &format!("[branch \"at-{commit}\"]\nremote = .\nmerge = refs/heads/main\n");
    }
    repo.write(".git/config", config);
    let listed = reader(&repo).call_all("ffgit_branches", json!({"max_bytes": 1_000_000}));
    let listed = listed.unwrap()["branches"].take();
    let branches = listed.as_array().unwrap().iter();
    for branch in branches
        .filter(|branch| branch["upstream"] == "main")
        .step_by(effort(50, 1))
    {
        let range = format!("{}...main", branch["id"].as_str().unwrap());
        let counts = repo.git(&["rev-list", "--left-right", "--count", &range]);
        assert_eq!(
            format!("{}\t{}", branch["ahead"], branch["behind"]),
            counts,
            "{range}"
        );
    }
}

#[test]
fn mirrors() {
    compare("mirrors", effort(1, 100), |mirrors, costs| {
        mirror(&TestRepo::fork(), mirrors, costs);
    });
}
