//! Which branches go, and what pruning takes.

use super::*;

fn with_branch() -> Value {
    json!({"deleteBranch": true})
}

#[test]
fn a_branch_goes_only_if_its_work_is_elsewhere() {
    let project = Project::new();
    let worktrees = ["unmerged", "merged", "squashed", "feature/new"].map(|it| project.add(it));
    for (worktree, file) in worktrees.iter().zip(["u", "m", "s"]) {
        worktree.commit_file(file, "1\n", "first");
        worktree.commit_file(file, "2\n", "second");
    }
    project.main.git(&["merge", "-q", "merged"]);
    project.main.git(&["merge", "-q", "--squash", "squashed"]);
    project.main.commit_all("squash");

    let kept = project.remove(&worktrees[0], with_branch());
    assert!(!kept.delete_branch && project.has_branch("unmerged"));
    assert!(kept.warning.expect("a reason").contains("2 commits"));
    for worktree in &worktrees[1..] {
        let removed = project.remove(worktree, with_branch());
        assert_eq!((removed.delete_branch, removed.warning), (true, None));
        assert!(!project.has_branch(&removed.branch_name.expect("a branch")));
    }
    assert!(!project.workspace.managed_folder().join("feature").exists());
}

#[test]
fn force_spares_the_default_branch_and_one_in_use() {
    let project = Project::new();
    let (a, b) = (project.add("a"), project.add("b"));
    project
        .main
        .git(&["switch", "-q", "--ignore-other-worktrees", "b"]);
    a.git(&["switch", "-q", "main"]);
    for (worktree, branch, reason) in [(a, "main", "default"), (b, "b", "checked out")] {
        let removed = project.remove(&worktree, forced());
        assert!(removed.warning.expect("a reason").contains(reason));
        assert!(!removed.delete_branch && project.has_branch(branch));
    }
}

#[test]
fn of_two_branches_with_the_same_work_one_stays() {
    let project = Project::new();
    let (a, b) = (project.add("a"), project.add("b"));
    a.commit_file("g", "g\n", "work");
    b.git(&["merge", "-q", "a"]);
    std::thread::scope(|scope| {
        for worktree in [&a, &b] {
            scope.spawn(|| project.remove(worktree, with_branch()));
        }
    });
    assert_ne!(project.has_branch("a"), project.has_branch("b"));
}

#[test]
fn pruning_takes_finished_work_and_explains_the_rest() {
    let project = Project::new();
    let names = ["abandoned", "dirty", "done", "fresh", "open"];
    let [_, dirty, done, _, open] = names.map(|name| project.add(name));
    for (worktree, file) in [(&dirty, "1"), (&done, "2"), (&open, "3")] {
        worktree.commit_file(file, "work\n", "work");
    }
    project.main.git(&["merge", "-q", "dirty", "done"]);
    dirty.write("notes", "more");
    let added = project.main.path().join(".git/worktrees/abandoned/gitdir");
    let added = std::fs::File::options()
        .write(true)
        .open(added)
        .expect("the file");
    added
        .set_modified(std::time::UNIX_EPOCH)
        .expect("an old date");

    let pruned = project.workspace.prune().expect("pruning");
    let removed = pruned.removed.iter().map(|it| it.branch_name.as_deref());
    assert_eq!(Vec::from_iter(removed), [Some("abandoned"), Some("done")]);
    assert_eq!(pruned.kept.len(), 3);
    for (kept, reason) in pruned
        .kept
        .iter()
        .zip(["notes", "no commits yet", "not merged"])
    {
        assert!(kept.reason.contains(reason), "{kept:?}");
    }
}
