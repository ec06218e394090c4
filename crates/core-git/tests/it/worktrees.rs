//! The list of worktrees, and the default branch.

use gitward_core_git::Worktree;
use gitward_testkit::{Sandbox, TestRepo};

use crate::open;

fn beside(repo: &TestRepo, name: &str) -> TestRepo {
    TestRepo::at(repo.sandbox(), repo.sandbox().root().join(name))
}

fn porcelain(worktree: &Worktree) -> String {
    let mut lines = vec![format!("worktree {}", worktree.path.display())];
    lines.extend(worktree.head.iter().map(|id| format!("HEAD {id}")));
    lines.push(match &worktree.branch {
        Some(branch) => format!("branch refs/heads/{branch}"),
        None if worktree.bare => "bare".into(),
        None => "detached".into(),
    });
    if worktree.locked {
        let reason = worktree.lock_reason.as_deref().unwrap_or_default();
        lines.push(format!("locked {reason}").trim_end().into());
    }
    if worktree.missing {
        lines.push("prunable gitdir file points to non-existent location".into());
    }
    lines.join("\n") + "\n"
}

#[track_caller]
fn assert_listed_as_by_git(repo: &TestRepo) {
    let listed: Vec<_> = open(repo)
        .worktrees()
        .unwrap()
        .iter()
        .map(porcelain)
        .collect();
    assert_eq!(
        listed.join("\n"),
        repo.git(&["worktree", "list", "--porcelain"])
    );
}

#[test]
fn every_kind_of_worktree_is_listed_as_git_lists_it() {
    for format in ["--ref-format=files", "--ref-format=reftable"] {
        let repo = TestRepo::init(&Sandbox::new(), "repo", &[format]);
        repo.commit_file("f", "base\n", "base");
        repo.git(&["worktree", "add", "-q", "--detach", "../z detached"]);
        for name in ["../a/b", "../a-c", "../gone"] {
            repo.git(&["worktree", "add", "-q", name]);
        }
        repo.git(&["worktree", "lock", "../a/b"]);
        repo.git(&["worktree", "lock", "--reason", "in use", "../a-c"]);
        std::fs::remove_dir_all(beside(&repo, "gone").path()).unwrap();
        let linked = beside(&repo, "a-c");
        linked.commit_file("g", "g\n", "g");

        assert_listed_as_by_git(&repo);
        assert_listed_as_by_git(&linked);
        let listed = open(&linked).worktrees().unwrap();
        let flags: Vec<_> = listed.iter().map(|w| (w.main, w.current)).collect();
        assert_eq!(flags[..3], [(true, false), (false, true), (false, false)]);
    }
}

#[test]
fn a_bare_repository_lists_itself_first() {
    let repo = TestRepo::base();
    repo.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    let bare = beside(&repo, "bare.git");
    bare.git(&["worktree", "add", "-q", "../linked"]);
    assert_listed_as_by_git(&bare);
    assert_listed_as_by_git(&beside(&repo, "linked"));
}

#[test]
fn a_relative_gitdir_file_is_resolved() {
    let repo = TestRepo::base();
    repo.git(&["worktree", "add", "-q", "../linked"]);
    let before = open(&repo).worktrees().unwrap();
    repo.write(".git/worktrees/linked/gitdir", "../../../../linked/.git\n");
    assert_eq!(open(&repo).worktrees().unwrap(), before);
}

#[test]
fn the_default_branch_follows_the_remote_and_then_convention() {
    let name = |repo: &TestRepo| open(repo).default_branch().unwrap().map(|(name, _)| name);
    assert_eq!(name(&TestRepo::empty()), None);

    let repo = TestRepo::fork();
    repo.git(&["switch", "-q", "t"]);
    assert_eq!(name(&repo).unwrap(), "main");

    repo.git(&["clone", "-q", ".", "../clone"]);
    let clone = beside(&repo, "clone");
    clone.git(&["switch", "-q", "main"]);
    assert_eq!(name(&clone).unwrap(), "t");
    clone.git(&["branch", "-qD", "t"]);
    assert_eq!(name(&clone).unwrap(), "origin/t");
}
