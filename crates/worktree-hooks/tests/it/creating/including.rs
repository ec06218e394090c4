//! `.worktreeinclude`.

use super::*;

fn ignored_in(repo: &TestRepo) -> String {
    repo.git(&["ls-files", "--others"])
}

#[test]
fn what_is_both_ignored_and_matched_is_copied() {
    let rules = ".env*\n# keys\n!.env.prod\nnode_modules/\n/conf/*.key\nnotes\n";
    let windows = format!("\u{feff}{}", rules.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for rules in [
        rules.into(),
        windows.into_bytes(),
        utf16,
        rules.replace('\n', "\r").into(),
    ] {
        let repo = TestRepo::base();
        repo.write(".gitignore", ".env*\nnode_modules\n*.log\n");
        repo.commit_file("conf/.gitignore", "*.key\n", "ignore");
        let wanted = [
            ".env",
            "app/.env.local",
            "conf/a.key",
            "node_modules/p/x.js",
        ];
        let others = [
            ".env.prod",
            "a.log",
            "notes",
            "conf/deep/b.key",
            "node_modules/p/.git/x",
        ];
        for file in wanted.iter().chain(&others) {
            repo.write(file, file);
        }
        repo.write(".worktreeinclude", rules);
        let created = create(&repo, json!({"newBranch": "a"})).unwrap();
        assert_eq!(ignored_in(&inside(&repo, &created)), wanted.join("\n"));
        assert_eq!(created.copied_files, wanted.len());
    }
}

#[test]
fn other_worktrees_and_our_own_files_are_never_copied() {
    let repo = TestRepo::base();
    repo.write(".git/info/exclude", "*\n");
    repo.write(".worktreeinclude", "*\n");
    repo.git(&["worktree", "add", "--quiet", "external"]);
    add(&repo, "a");
    workspace(&repo).set_managed_folder("trees").unwrap();
    add(&repo, "b");
    let added = add(&repo, "c");
    assert_eq!(ignored_in(&added), ".worktreeinclude");
}

#[cfg(unix)]
#[test]
fn copies_keep_their_kind_and_replace_nothing() {
    use std::fs::{self, File, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repo = TestRepo::base();
    let (at, outside) = (|path| repo.path().join(path), repo.sandbox().home());
    repo.git(&["switch", "--quiet", "--create", "t"]);
    symlink(&outside, at("door")).unwrap();
    repo.commit_file("tracked", "theirs", "t");
    repo.git(&["switch", "--quiet", "main"]);
    for file in [
        ".git/info/exclude",
        ".worktreeinclude",
        "tracked",
        "door/x",
        "keys/run",
    ] {
        repo.write(file, "*\n");
    }
    symlink(&outside, at("link")).unwrap();
    std::os::unix::net::UnixListener::bind(at("socket")).unwrap();
    for path in ["keys/run", "keys"] {
        File::open(at(path))
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
        fs::set_permissions(at(path), Permissions::from_mode(0o750)).unwrap();
    }

    let added = inside(&repo, &create(&repo, json!({"branch": "t"})).unwrap());
    assert_eq!(added.read("tracked"), b"theirs");
    assert!(!outside.join("x").exists() && !added.path().join("socket").exists());
    assert_eq!(added.path().join("link").read_link().unwrap(), outside);
    for path in ["keys/run", "keys"] {
        let copy = added.path().join(path).metadata().unwrap();
        assert_eq!(copy.permissions().mode() & 0o777, 0o750);
        assert_eq!(copy.modified().unwrap(), std::time::UNIX_EPOCH);
    }
}
