use gitward_testkit::{History, dirty};

#[test]
fn a_seed_fixes_the_history() {
    let tips = |seed| History::new(seed).build().git(&["show-ref"]);
    assert_eq!(tips(1), tips(1));
    assert_ne!(tips(1), tips(2));
}

#[test]
fn a_history_is_valid_and_holds_the_awkward_things() {
    let repo = History {
        commits: 300,
        ..History::new(1)
    }
    .build();
    repo.git(&["fsck", "--strict"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert_ne!(repo.git(&["rev-list", "--all", "--min-parents=3"]), "");
    assert!(repo.git(&["branch", "-vv"]).contains(": gone]"));

    let changes = repo.git(&["log", "--all", "--raw", "--patch"]);
    for sign in [
        " R100\t",
        " R0",
        " T\t",
        " D\t",
        "new mode",
        "Binary files",
        "No newline",
        "\r\n",
    ] {
        assert!(changes.contains(sign), "no {sign:?} in the history");
    }
}

#[test]
fn dirtying_touches_the_index_and_the_worktree() {
    let repo = History::new(1).build();
    dirty(&repo, 1, 30);
    let status = repo.git(&["status", "--porcelain"]);
    for code in ["M ", " M", "??"] {
        assert!(
            status.lines().any(|line| line.starts_with(code)),
            "{status}"
        );
    }
}
