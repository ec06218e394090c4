//! LFS content, with git-lfs as the judge.

mod local;
mod network;
mod server;

use std::fs;
use std::path::PathBuf;

use gitward_testkit::TestRepo;
use sha2::{Digest, Sha256};

use crate::Rig;

fn oid(content: &str) -> String {
    hex::encode(Sha256::digest(content))
}

fn pointer(content: &str) -> String {
    let (oid, size) = (oid(content), content.len());
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n")
}

/// Where git-lfs keeps `content` for `repo`.
fn stored(repo: &TestRepo, content: &str) -> PathBuf {
    let git_dir = repo.git(&["rev-parse", "--absolute-git-dir"]);
    let oid = oid(content);
    let path = format!("lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]);
    PathBuf::from(git_dir.trim()).join(path)
}

fn holds(repo: &TestRepo, content: &str) -> bool {
    fs::read(stored(repo, content)).is_ok_and(|bytes| bytes == content.as_bytes())
}

fn store(repo: &TestRepo, content: &str) {
    let path = stored(repo, content);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Commits a pointer and stores its content, as git-lfs would.
fn commit(repo: &TestRepo, path: &str, content: &str) {
    store(repo, content);
    repo.commit_file(path, pointer(content), "add");
}

/// A source whose `*.bin` files are in LFS.
fn tracking() -> Rig {
    let rig = Rig::new();
    let attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n";
    rig.source
        .commit_file(".gitattributes", attributes, "track");
    rig
}

/// Content on an old commit, a side branch, a tag of its own, and `main`.
const SPREAD: [&str; 4] = ["old", "on a side branch", "only tagged", "new"];

fn spread(source: &TestRepo) {
    commit(source, "a.bin", SPREAD[0]);
    source.git(&["switch", "-c", "side"]);
    commit(source, "deep/er/b.bin", SPREAD[1]);
    source.git(&["switch", "--detach", "main"]);
    commit(source, "c.bin", SPREAD[2]);
    source.git(&["tag", "-m", "tag", "v1"]);
    source.git(&["switch", "main"]);
    commit(source, "a.bin", SPREAD[3]);
}

/// Deletes all but the target, and runs the manual's steps on it.
fn bring_back(rig: Rig, target: &str) {
    let (sandbox, source) = (rig.source.sandbox().clone(), rig.source.path().to_owned());
    let refs = crate::refs(&rig.source);
    drop(rig);
    for folder in [source, sandbox.root().join("base"), sandbox.state()] {
        fs::remove_dir_all(folder).unwrap();
    }
    let manual = include_str!("../../../../../docs/sync.md");
    let (_, section) = manual.split_once("## Getting a repository back").unwrap();
    let steps = section
        .split("```")
        .nth(1)
        .unwrap()
        .strip_prefix("sh")
        .unwrap();
    let mut shell = sandbox.command("sh");
    shell
        .args(["-ec", steps])
        .env("TARGET", target)
        .env("no_proxy", "*");
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let back = TestRepo::at(&sandbox, sandbox.root().join("restored"));
    assert_eq!(crate::refs(&back), refs);
    assert_eq!(back.git(&["status", "--porcelain"]), "");
    assert!(SPREAD.iter().all(|content| holds(&back, content)));
    assert_eq!(back.read("a.bin"), SPREAD[3].as_bytes());
    back.git(&["switch", "side"]);
    assert_eq!(back.read("deep/er/b.bin"), SPREAD[1].as_bytes());
}
