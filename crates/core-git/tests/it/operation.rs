//! Unfinished operations, as git leaves them.

use gitward_core_git::{Operation, OperationKind};
use gitward_testkit::{Sandbox, TestRepo};

use crate::open;

const FORMATS: [&str; 3] = [
    "--ref-format=files",
    "--ref-format=reftable",
    "--object-format=sha256",
];

/// On `main`. The second of the three commits of `t` conflicts with it.
fn three_on_t(format: &str) -> TestRepo {
    let repo = TestRepo::init(&Sandbox::new(), "repo", &[format]);
    repo.commit_file("f", "base\n", "base");
    repo.git(&["switch", "-qc", "t"]);
    repo.commit_file("one", "1\n", "one");
    repo.commit_file("f", "t\n", "two");
    repo.commit_file("three", "3\n", "three");
    repo.git(&["switch", "-q", "main"]);
    repo.commit_file("f", "main\n", "on main");
    repo
}

#[track_caller]
fn stopped_by(repo: &TestRepo, command: &[&str]) -> Operation {
    assert!(!repo.try_git(command).status.success());
    open(repo).operation().unwrap().unwrap()
}

fn at_second_step(repo: &TestRepo, kind: OperationKind) -> Operation {
    Operation {
        kind,
        step: Some(2),
        total: Some(3),
        commit: Some(repo.git(&["rev-parse", "t~"])),
        subject: Some("two".into()),
        ..Operation::default()
    }
}

#[test]
fn a_merge_names_its_commit_until_it_is_aborted() {
    for format in FORMATS {
        let repo = three_on_t(format);
        let merge = stopped_by(&repo, &["merge", "t"]);
        assert_eq!(merge.kind, OperationKind::Merge);
        assert_eq!(merge.commit, Some(repo.git(&["rev-parse", "t"])));
        repo.git(&["merge", "--abort"]);
        assert_eq!(open(&repo).operation().unwrap(), None);
    }
}

#[test]
fn both_rebase_back_ends_report_the_same_progress() {
    for format in FORMATS {
        let repo = three_on_t(format);
        for back_end in ["--merge", "--apply"] {
            let expected = Operation {
                branch: Some("t".into()),
                onto: Some(repo.git(&["rev-parse", "main"])),
                ..at_second_step(&repo, OperationKind::Rebase)
            };
            let rebase = stopped_by(&repo, &["rebase", back_end, "main", "t"]);
            assert_eq!(rebase, expected, "{format} {back_end}");
            repo.git(&["rebase", "--abort"]);
        }
    }
}

#[test]
fn a_sequence_of_picks_is_seen_at_a_step_and_between_steps() {
    for format in FORMATS {
        let repo = three_on_t(format);
        let expected = at_second_step(&repo, OperationKind::CherryPick);
        assert_eq!(stopped_by(&repo, &["cherry-pick", "main..t"]), expected);

        repo.commit_file("f", "both\n", "two, resolved");
        let between = Operation {
            commit: None,
            subject: None,
            ..expected
        };
        assert_eq!(open(&repo).operation().unwrap(), Some(between));
        repo.git(&["cherry-pick", "--continue"]);
        assert_eq!(open(&repo).operation().unwrap(), None);
    }
}

#[test]
fn a_revert_names_the_commit_being_undone() {
    for format in FORMATS {
        let revert = stopped_by(&three_on_t(format), &["revert", "t~"]);
        assert_eq!(revert.kind, OperationKind::Revert);
        assert_eq!(revert.subject.as_deref(), Some("two"));
    }
}

#[test]
fn am_names_the_patch_that_failed() {
    let repo = three_on_t(FORMATS[0]);
    repo.write(
        "../mail",
        repo.git_bytes(&["format-patch", "--stdout", "main..t"]),
    );
    let expected = Operation {
        commit: None,
        ..at_second_step(&repo, OperationKind::Am)
    };
    assert_eq!(stopped_by(&repo, &["am", "../mail"]), expected);
}

#[test]
fn a_bisection_lists_its_marks_whatever_its_terms() {
    for format in FORMATS {
        let repo = three_on_t(format);
        repo.git(&[
            "bisect",
            "start",
            "--term-new=slow",
            "--term-old=fast",
            "t",
            "t~3",
        ]);
        let expected = Operation {
            kind: OperationKind::Bisect,
            branch: Some("main".into()),
            bad: Some(repo.git(&["rev-parse", "t"])),
            good: vec![repo.git(&["rev-parse", "t~3"])],
            ..Operation::default()
        };
        assert_eq!(open(&repo).operation().unwrap(), Some(expected), "{format}");
    }
}

#[test]
fn an_operation_belongs_to_one_worktree() {
    for format in FORMATS {
        let repo = three_on_t(format);
        repo.git(&["worktree", "add", "-qb", "side", "../side"]);
        let side = TestRepo::at(repo.sandbox(), repo.sandbox().root().join("side"));
        let pick = stopped_by(&side, &["cherry-pick", "t~"]);
        assert_eq!(pick.kind, OperationKind::CherryPick);
        assert_eq!(open(&repo).operation().unwrap(), None);
    }
}

#[cfg(unix)]
#[test]
fn a_state_file_that_is_a_symlink_is_not_quoted() {
    let repo = TestRepo::base();
    repo.write("../outside", "private\n");
    repo.write(".git/BISECT_LOG", "");
    std::os::unix::fs::symlink("../../outside", repo.path().join(".git/BISECT_START")).unwrap();
    assert_eq!(open(&repo).operation().unwrap().unwrap().branch, None);
}
