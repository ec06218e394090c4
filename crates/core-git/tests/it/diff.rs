//! Diffs between commits, and showing one.

use gitward_core_git::{
    ChangeStatus, Diff, DiffRequest, FileChange, LARGEST_COMPARED_FILE, ShowRequest,
};
use gitward_testkit::{History, Sandbox, TestRepo};

use crate::open;

pub fn between(from: &str, to: &str) -> DiffRequest {
    DiffRequest {
        to: Some(to.to_owned()),
        ..since(from)
    }
}

pub fn since(from: &str) -> DiffRequest {
    DiffRequest {
        from: Some(from.to_owned()),
        ..DiffRequest::default()
    }
}

/// Checks the patch and the line counts, and returns the diff.
#[track_caller]
pub fn assert_as_git(repo: &TestRepo, request: &DiffRequest) -> Diff {
    let diff = open(repo).diff(request).unwrap();
    let context = request.context_lines.map(|lines| format!("-U{lines}"));
    let mut args = vec!["diff"];
    args.extend(request.staged.then_some("--staged"));
    args.extend(
        [&context, &request.from, &request.to]
            .into_iter()
            .flatten()
            .map(String::as_str),
    );
    args.push("--");
    args.extend(request.path.as_deref());
    let patch = String::from_utf8_lossy(&repo.git_bytes(&args)).into_owned();
    for (at, (ours, gits)) in diff.patch.lines().zip(patch.lines()).enumerate() {
        assert_eq!(ours, gits, "line {at} of git {args:?}");
    }
    assert_eq!(diff.patch, patch, "git {args:?}");

    args.splice(1..1, ["--numstat"]);
    let listing = repo.git(&args);
    let rows = listing.lines().take_while(|row| !row.is_empty());
    let counts: Vec<_> = rows.map(|row| row.rsplit_once('\t').unwrap().0).collect();
    assert_eq!(Vec::from_iter(diff.files.iter().map(numstat)), counts);
    diff
}

fn numstat(file: &FileChange) -> String {
    match file.binary {
        true => "-\t-".to_owned(),
        false => format!("{}\t{}", file.added, file.deleted),
    }
}

pub fn statuses(diff: &Diff) -> Vec<(String, ChangeStatus)> {
    let changes = diff.files.iter().map(|file| &file.change);
    changes
        .map(|change| (change.path.to_string(), change.status))
        .collect()
}

pub fn numbered(lines: std::ops::Range<usize>) -> String {
    lines.map(|line| format!("line {line:04}\n")).collect()
}

#[test]
fn generated_histories_compare_as_in_git() {
    for seed in 0..2 {
        let repo = History::new(seed).build();
        let commits = repo.git(&["rev-list", "--all"]);
        let commits: Vec<_> = commits.lines().collect();
        for (at, commit) in commits.iter().enumerate().step_by(2) {
            let other = commits[(at + 1 + at % 3 * 11) % commits.len()];
            assert_as_git(&repo, &between(other, commit));
        }
    }
}

#[test]
fn competing_renames_are_settled_as_in_git() {
    let repo = TestRepo::empty();
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..12 {
        repo.git(&["rm", "-rq", "--ignore-unmatch", "."]);
        for _ in 0..30 {
            let start = 4 * rng.usize(..6);
            let text = numbered(start..start + 10 * rng.usize(..4));
            let ending = rng.choice(["\n", "\n", "\r\n"]).unwrap();
            let path = format!("{round}/{}/{}", rng.u8(..3), rng.u8(..25));
            repo.write(path, text.replace('\n', ending));
        }
        repo.commit_all("another set");
        if round > 0 {
            assert_as_git(&repo, &between("HEAD~", "HEAD"));
        }
    }
    for (key, value) in [("diff.renameLimit", "2"), ("diff.renames", "false")] {
        repo.git(&["config", key, value]);
        assert_as_git(&repo, &between("HEAD~", "HEAD"));
    }
}

#[test]
fn every_kind_of_header_is_gits() {
    for format in ["sha1", "sha256"] {
        let repo = TestRepo::init(&Sandbox::new(), "repo", &["--object-format", format]);
        let first = repo.commit_file("f", "f\n", "first");
        let put = |mode: &str, path: &str, content: &[u8]| {
            repo.write("content", content);
            let blob = repo.git(&["hash-object", "-w", "content"]);
            let id = if mode == "160000" { &first } else { &blob };
            repo.git(&["update-index", "--add", "--cacheinfo", mode, id, path]);
        };
        put("100644", "becomes link", b"target");
        put("100644", "becomes-module", b"text\n");
        put("100644", "becomes-executable", b"\0same");
        put("100644", "binary", b"\0old");
        put("100644", "emptied", b"text");
        put("100644", "moves ä", numbered(0..20).as_bytes());
        put("120000", "link", b"old");
        repo.git(&["commit", "-qm", "old"]);
        repo.git(&["rm", "-q", "--cached", "moves ä"]);
        put("120000", "becomes link", b"target");
        put("160000", "becomes-module", b"");
        put("100755", "becomes-executable", b"\0same");
        put("100644", "binary", b"\0new");
        put("100644", "emptied", b"");
        put("100644", "empty", b"");
        put("100644", "latin-1", b"caf\xe9\n");
        put("100755", "moved ö", numbered(0..21).as_bytes());
        put("120000", "link", b"new");
        repo.git(&["commit", "-qm", "new"]);
        assert!(assert_as_git(&repo, &between("HEAD~", "HEAD")).lossy);
        for abbrev in ["12", "no"] {
            repo.git(&["config", "core.abbrev", abbrev]);
            assert_as_git(&repo, &between("HEAD", "HEAD~"));
        }
    }
}

#[test]
fn ambiguous_ids_are_lengthened() {
    let repo = TestRepo::base();
    (0..600).for_each(|file| repo.write(file.to_string(), numbered(file..file + 1)));
    repo.commit_all("many");
    repo.git(&["config", "core.abbrev", "4"]);
    let diff = assert_as_git(&repo, &between("HEAD~", "HEAD"));
    let is_longer = |line: &str| line.starts_with("index") && line.len() > "index 0000..0000".len();
    assert!(diff.patch.lines().any(is_longer));
}

#[test]
fn attributes_and_size_decide_what_is_binary() {
    let repo = TestRepo::base();
    repo.write(
        ".gitattributes",
        "hidden -diff\nforced diff\nmacro binary\nnamed diff=opaque\n",
    );
    repo.git(&["config", "diff.opaque.binary", "true"]);
    repo.git(&["config", "core.bigFileThreshold", "1k"]);
    ["hidden", "macro", "named"]
        .iter()
        .for_each(|name| repo.write(name, name));
    repo.write("forced", "a\0b\n");
    repo.commit_file("big", numbered(0..200), "files");
    assert_as_git(&repo, &between("HEAD~", "HEAD"));
}

#[test]
fn staged_attributes_have_no_say_between_commits() {
    let repo = TestRepo::base();
    repo.write(".gitattributes", "hidden -diff\n");
    repo.commit_file("hidden", "text\n", "files");
    std::fs::remove_file(repo.path().join(".gitattributes")).unwrap();
    let staged = DiffRequest {
        staged: true,
        ..since("HEAD~")
    };
    let has_binary = |request| {
        assert_as_git(&repo, &request)
            .patch
            .contains("Binary files")
    };
    assert!(has_binary(staged));
    assert!(!has_binary(between("HEAD~", "HEAD")));
}

#[test]
fn cosmetic_settings_are_ignored() {
    let repo = TestRepo::fork();
    let plain = assert_as_git(&repo, &between("main", "t"));
    for setting in [
        "diff.noprefix",
        "diff.mnemonicPrefix",
        "diff.suppressBlankEmpty",
    ] {
        repo.git(&["config", setting, "true"]);
    }
    assert_eq!(
        open(&repo).diff(&between("main", "t")).unwrap().patch,
        plain.patch
    );
}

#[test]
fn ranges_paths_and_context() {
    let repo = TestRepo::fork();
    repo.commit_file("d/long", numbered(0..40), "long");
    repo.commit_file("d/long", numbered(0..20) + &numbered(21..40), "shorter");
    for range in ["t..main", "t...main", "main...t", "t..", "...t", "HEAD^!"] {
        assert_as_git(&repo, &since(range));
    }
    repo.git(&["config", "diff.context", "7"]);
    let mut request = between("HEAD~", "HEAD^{tree}");
    request.path = Some("d".into());
    for context in [None, Some(0), Some(1000)] {
        request.context_lines = context;
        assert_as_git(&repo, &request);
    }
    request.stat_only = true;
    let counted = open(&repo).diff(&request).unwrap();
    assert_eq!((counted.patch.as_str(), counted.files[0].deleted), ("", 1));
}

#[test]
fn senseless_combinations_are_refused() {
    let repo = TestRepo::fork();
    let staged = |request| DiffRequest {
        staged: true,
        ..request
    };
    let only_to = DiffRequest {
        from: None,
        ..between("", "t")
    };
    for request in [
        only_to,
        staged(between("main", "t")),
        staged(since("main..t")),
        between("main..t", "t"),
        since("--output=x"),
    ] {
        let error = open(&repo).diff(&request).unwrap_err();
        assert_eq!(error.code(), "invalid_argument", "{request:?}");
    }
    assert_eq!(
        open(&repo).diff(&since("nope")).unwrap_err().code(),
        "unknown_revision"
    );
}

#[test]
fn a_file_past_the_limit_is_flagged_and_hides_no_other() {
    let repo = TestRepo::base();
    repo.write("big", vec![b'x'; LARGEST_COMPARED_FILE as usize + 1]);
    repo.commit_file("f", "changed\n", "big");
    let diff = open(&repo).diff(&between("HEAD~", "HEAD")).unwrap();
    assert!(diff.files[0].too_large && !diff.files[1].too_large);
    assert_eq!(
        diff.patch.trim_end(),
        repo.git(&["diff", "HEAD~", "HEAD", "f"])
    );
}

#[test]
fn commits_are_shown_as_in_git() {
    let repo = History::new(4).build();
    let opened = open(&repo);
    for id in repo.git(&["rev-list", "--all"]).lines() {
        let shown = opened
            .show_commit(&ShowRequest { commit: id.into() })
            .unwrap();
        let format = "--format=%H|%aN|%aE|%aI|%cN|%cE|%cI|%P|%B%x00";
        let output = repo.git(&["show", "--first-parent", "--numstat", format, id]);
        let (head, listing) = output.split_once('\0').unwrap();
        let fields = [
            shown.id,
            shown.author,
            shown.email,
            shown.date,
            shown.committer,
            shown.committer_email,
            shown.committer_date,
            shown.parents.join(" "),
            shown.message,
        ];
        assert_eq!(fields.join("|"), head.replace("Z|", "+00:00|"));
        let rows = listing
            .lines()
            .filter_map(|row| Some(row.rsplit_once('\t')?.0));
        assert_eq!(
            Vec::from_iter(shown.files.iter().map(numstat)),
            Vec::from_iter(rows)
        );
    }
}
