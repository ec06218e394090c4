//! What a person or another program can do to a repository between two calls.

use std::fs;

use fastrand::Rng;
use gitward_testkit::{TestRepo, dirty};

type Change = fn(&TestRepo, &mut Rng);

/// In some states git refuses one of these, which is as good a step as any.
pub const CHANGES: &[(&str, Change)] = &[
    ("edit", |repo, rng| dirty(repo, rng.u64(..), 6)),
    ("edit in disguise", edit_keeping_size_and_time),
    ("move a folder", |repo, _| {
        fs::rename(repo.path().join("src"), repo.path().join("moved")).ok();
    }),
    ("stage", |repo, _| run(repo, "add --all")),
    ("unstage", |repo, _| run(repo, "reset")),
    ("untrack", |repo, _| run(repo, "rm -rf --cached docs")),
    ("stash", |repo, _| run(repo, "stash --include-untracked")),
    ("commit", |repo, _| run(repo, "commit --all -mMore")),
    ("amend", |repo, _| {
        run(repo, "commit --amend --allow-empty -mOther");
    }),
    ("rewind", |repo, _| run(repo, "reset --hard HEAD~2")),
    ("switch", |repo, rng| {
        let branch = any_ref(repo, rng, "refs/heads");
        run(repo, &format!("switch --force {branch}"));
    }),
    ("branch and tag", |repo, _| {
        run(repo, "branch --track deep/er/new main");
        run(repo, "tag --annotate -mTag deep/tag HEAD~1");
    }),
    ("move an upstream", |repo, _| {
        run(repo, "update-ref refs/remotes/origin/main HEAD~3");
    }),
    ("delete refs", |repo, rng| {
        for (command, kind) in [("branch -D", "refs/heads"), ("tag -d", "refs/tags")] {
            run(repo, &format!("{command} {}", any_ref(repo, rng, kind)));
        }
    }),
    ("pack refs", |repo, _| run(repo, "pack-refs --all")),
    ("replace", |repo, _| run(repo, "replace --graft HEAD~2")),
    ("repack", |repo, _| run(repo, "repack -ad")),
    ("rewrite and prune", |repo, _| {
        run(repo, "commit --amend --allow-empty -mRewritten");
        run(repo, "reflog expire --expire=now --all");
        run(repo, "gc --prune=now");
    }),
    ("ignore", |repo, rng| {
        let files = [".gitignore", "src/.gitignore", ".git/info/exclude"];
        let rules = ["new-*\n", "*\n", "src/\n", "*.*\n!*.rs\n"];
        repo.write(rng.choice(files).unwrap(), rng.choice(rules).unwrap());
    }),
    ("ignore for the user", |repo, _| {
        repo.write(repo.sandbox().home().join(".config/git/ignore"), "new-*\n");
    }),
    ("attributes", |repo, rng| {
        let files = [
            ".gitattributes",
            "src/.gitattributes",
            ".git/info/attributes",
        ];
        let rules = ["* -diff\n", "* binary\n", "* diff=rust\n"];
        repo.write(rng.choice(files).unwrap(), rng.choice(rules).unwrap());
    }),
    ("mailmap", |repo, rng| {
        let entry = format!("Tester {} <test@example.com>\n", rng.u8(..));
        repo.write(".mailmap", entry);
    }),
    ("configure a mailmap", |repo, _| {
        repo.write(".git/names", "Renamed Tester <second@example.com>\n");
        run(repo, "config mailmap.file .git/names");
    }),
    ("configure", |repo, rng| {
        let settings = [
            "core.fileMode false",
            "core.abbrev 12",
            "diff.algorithm histogram",
            "diff.renames false",
            "branch.main.merge refs/heads/topic/1",
        ];
        for setting in rng.choose_multiple(settings, 3) {
            let level = rng.choice(["--local", "--global"]).unwrap();
            run(repo, &format!("config {level} {setting}"));
        }
    }),
];

fn run(repo: &TestRepo, command: &str) {
    let output = repo.try_git(&command.split_whitespace().collect::<Vec<_>>());
    assert_ne!(output.status.code(), Some(129), "bad usage: git {command}");
}

fn any_ref(repo: &TestRepo, rng: &mut Rng, namespace: &str) -> String {
    let names = repo.git(&["for-each-ref", "--format=%(refname:lstrip=2)", namespace]);
    let names: Vec<_> = names.lines().collect();
    rng.choice(names).unwrap_or("none").to_owned()
}

/// Overwrites an edited file in place, so that only its change time tells.
fn edit_keeping_size_and_time(repo: &TestRepo, _: &mut Rng) {
    let edited = repo.git(&["ls-files", "--modified", "-z"]);
    for path in edited.split('\0').map(|name| repo.path().join(name)) {
        if let Ok(before) = path.symlink_metadata()
            && before.is_file()
        {
            repo.write(&path, repo.read(&path).to_ascii_uppercase());
            let file = fs::File::options().write(true).open(&path).unwrap();
            file.set_modified(before.modified().unwrap()).unwrap();
        }
    }
}
