//! Literal search, compared with `git grep`.

use std::time::Duration;

use gitward_core_git::{Engine, Grep, GrepRequest};
use gitward_testkit::{Fingerprint, History, TestRepo, dirty};

use crate::{engine, open};

fn request(text: &str) -> GrepRequest {
    GrepRequest {
        text: text.into(),
        ..GrepRequest::default()
    }
}

fn at_head(text: &str) -> GrepRequest {
    GrepRequest {
        revision: Some("HEAD".into()),
        ..request(text)
    }
}

fn as_git_prints(found: &Grep, prefix: &str) -> Vec<String> {
    let lines = found.matches.iter().map(|found| {
        let path = format!("{prefix}{}", found.path.as_bstr());
        let mark = if found.context { '-' } else { ':' };
        match (found.line, &found.text) {
            (Some(line), Some(text)) => format!("{path}{mark}{line}{mark}{text}"),
            _ => format!("Binary file {path} matches"),
        }
    });
    lines.collect()
}

/// Returns how many lines both found.
#[track_caller]
fn agree(engine: &Engine, repo: &TestRepo, request: &GrepRequest) -> usize {
    let context = format!("-C{}", request.context_lines.unwrap_or(0));
    let mut args = vec!["-c", "core.quotePath=false", "grep", "-Fn", &context];
    // With threads and context, git drops its first line if that names a binary file.
    args.push("--threads=1");
    args.extend(request.ignore_case.then_some("-i"));
    args.extend(["-e", &request.text]);
    args.extend(request.revision.as_deref());
    args.push("--");
    args.extend(request.path.as_deref());
    let output = (repo.git_command(&args).env("LC_ALL", "C.UTF-8"))
        .output()
        .unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    let expected: Vec<_> = output
        .split_terminator('\n')
        .filter(|line| *line != "--")
        .collect();

    let found = engine.open(repo.path()).unwrap().grep(request).unwrap();
    let prefix = request.revision.as_ref().map(|name| format!("{name}:"));
    let found = as_git_prints(&found, &prefix.unwrap_or_default());
    let difference = found
        .iter()
        .zip(&expected)
        .find(|(ours, gits)| ours != gits);
    assert_eq!(
        (difference, found.len()),
        (None, expected.len()),
        "{request:?}"
    );
    expected.len()
}

/// An engine that has sketched every file. Files that have only just been written are not.
fn warmed(repo: &TestRepo) -> Engine {
    std::thread::sleep(Duration::from_millis(50));
    let engine = engine();
    for request in [request("warm"), at_head("warm")] {
        for _ in 0..5 {
            engine.open(repo.path()).unwrap().grep(&request).unwrap();
        }
    }
    engine
}

#[test]
fn random_pieces_of_a_generated_repository_are_found_as_by_git() {
    let repo = History::new(3).build();
    dirty(&repo, 3, 12);
    let engine = warmed(&repo);
    let before = Fingerprint::of(repo.path());
    let text = repo.git(&["grep", "-hI", "......"]);
    let lines: Vec<Vec<char>> = text.lines().map(|line| line.chars().collect()).collect();
    let mut random = fastrand::Rng::with_seed(3);
    let mut total = 0;
    for _ in 0..60 {
        let line = random.choice(&lines).unwrap();
        let piece = line
            .iter()
            .skip(random.usize(..3))
            .take(random.usize(1..14));
        let request = GrepRequest {
            text: piece.collect(),
            revision: random.bool().then(|| "HEAD~2".into()),
            ignore_case: random.bool(),
            context_lines: Some(random.u32(..4)),
            path: None,
        };
        total += agree(&engine, &repo, &request);
    }
    assert!(total > 60);
    before.assert_unchanged();
}

#[test]
fn an_edit_that_keeps_size_and_modification_time_is_seen() {
    let repo = TestRepo::base();
    let engine = warmed(&repo);
    let file = repo.path().join("f");
    let modified = file.metadata().unwrap().modified().unwrap();
    repo.write("f", "edit\n");
    let written = std::fs::File::options().write(true).open(&file).unwrap();
    written.set_modified(modified).unwrap();
    assert_eq!(agree(&engine, &repo, &request("edit")), 1);
}

#[test]
fn binary_files_are_told_by_content_and_by_attribute() {
    let repo = TestRepo::empty();
    repo.write(
        ".gitattributes",
        "*.bin binary\n*.txt diff\n*.drv diff=opaque\n",
    );
    repo.git(&["config", "diff.opaque.binary", "true"]);
    for name in ["a.bin", "a.drv", "plain"] {
        repo.write(name, "word\n");
    }
    for name in ["nul", "nul.txt"] {
        repo.write(name, "\0word\n");
    }
    repo.commit_file("late", "x".repeat(8000) + "\0\nword", "add");
    for request in [request("word"), at_head("word")] {
        assert_eq!(agree(&engine(), &repo, &request), 6);
    }
}

#[test]
fn case_is_folded_beyond_ascii() {
    let repo = TestRepo::empty();
    repo.write("a", "ÄRGERLICH\närgerlich\nΣΊΣΥΦΟΣ\nSTRASSE\n");
    repo.commit_file("b", "\u{212a}elvin\n", "add");
    let engine = warmed(&repo);
    for (text, count) in [
        ("Ärgerlich", 2),
        ("σίσυφος", 1),
        ("kelvin", 1),
        ("straße", 0),
    ] {
        let request = GrepRequest {
            ignore_case: true,
            ..request(text)
        };
        assert_eq!(agree(&engine, &repo, &request), count, "{text}");
    }
}

#[test]
fn the_bytes_on_disk_are_searched_rather_than_the_blob() {
    let repo = TestRepo::empty();
    repo.write(".gitattributes", "f ident eol=crlf\n");
    repo.commit_file("f", b"$Id$\ncaf\xe9\n", "add");
    std::fs::remove_file(repo.path().join("f")).unwrap();
    repo.git(&["checkout", "-q", "f"]);
    let engine = warmed(&repo);
    assert_eq!(agree(&engine, &repo, &request("$Id: ")), 1);
    assert_eq!(agree(&engine, &repo, &at_head("$Id: ")), 0);
    assert_eq!(agree(&engine, &repo, &request("caf")), 1);
    assert!(open(&repo).grep(&request("caf")).unwrap().lossy);
}

#[test]
fn index_flags_and_stages_are_treated_as_by_git() {
    let repo = TestRepo::fork();
    for name in ["assumed", "skipped", "deleted", "dir/x", "dir.x", "dirty/x"] {
        repo.write(name, "main, committed\n");
    }
    repo.commit_all("add");
    repo.try_git(&["merge", "t"]);
    repo.git(&["update-index", "--assume-unchanged", "assumed"]);
    repo.git(&["update-index", "--skip-worktree", "skipped"]);
    for name in ["assumed", "skipped", "intended", "untracked"] {
        repo.write(name, "main, edited\n");
    }
    repo.git(&["add", "--intent-to-add", "intended"]);
    std::fs::remove_file(repo.path().join("deleted")).unwrap();
    assert_eq!(agree(&engine(), &repo, &request("main")), 6);
    for base in [request("main"), at_head("main")] {
        let path = Some("dir".into());
        assert_eq!(agree(&engine(), &repo, &GrepRequest { path, ..base }), 1);
    }
}

#[test]
fn a_sparse_checkout_is_searched_where_it_has_files() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = TestRepo::empty();
        for name in ["in/a", "out/a", "out/b"] {
            repo.write(name, "word\n");
        }
        repo.commit_all("add");
        repo.git(&["sparse-checkout", "set", index, "in"]);
        assert_eq!(agree(&engine(), &repo, &request("word")), 1);
        assert_eq!(agree(&engine(), &repo, &at_head("word")), 3);
        repo.write("out/b", "word, written by hand\n");
        assert_eq!(agree(&engine(), &repo, &request("word")), 2);
    }
}

#[cfg(unix)]
#[test]
fn symlinks_are_not_followed_and_fifos_not_opened() {
    use std::os::unix::fs::symlink;

    let repo = TestRepo::empty();
    repo.write("../outside/f", "outside\n");
    symlink("../outside/f", repo.path().join("link")).unwrap();
    for name in ["dir/f", "file", "fifo"] {
        repo.write(name, "inside\n");
    }
    repo.commit_all("add");
    repo.git(&["rm", "-qr", "dir", "file", "fifo"]);
    repo.git(&["reset", "-q"]);
    symlink("../outside", repo.path().join("dir")).unwrap();
    symlink("../outside/f", repo.path().join("file")).unwrap();
    assert!(
        repo.sandbox()
            .command("mkfifo")
            .arg("repo/fifo")
            .status()
            .unwrap()
            .success()
    );
    for request in [request("outside"), at_head("outside")] {
        assert!(open(&repo).grep(&request).unwrap().matches.is_empty());
    }
}

#[test]
fn lines_and_context_carry_across_blocks() {
    let repo = TestRepo::empty();
    let numbers: String = (0..150_000).map(|number| format!("{number}\n")).collect();
    repo.write("binary", format!("\0{numbers}"));
    repo.write("long", format!("a\n{}7777\n\nb", "x".repeat(700_000)));
    repo.commit_file("numbers", numbers, "add");
    let engine = warmed(&repo);
    for (text, context) in [("7777", 2), ("0", 0), ("00", 47), ("149999", 1)] {
        for base in [request(text), at_head(text)] {
            let context_lines = Some(context);
            assert!(
                agree(
                    &engine,
                    &repo,
                    &GrepRequest {
                        context_lines,
                        ..base
                    }
                ) > 1
            );
        }
    }
}

#[test]
fn limits_are_kept_and_said() {
    let repo = TestRepo::empty();
    repo.write("many", "a\n".repeat(800_000));
    repo.write("wide", "x".repeat(17 << 20) + "word\n");
    repo.git(&["add", "--intent-to-add", "."]);
    let found = open(&repo).grep(&request("word")).unwrap();
    assert_eq!(as_git_prints(&found, ""), ["Binary file wide matches"]);
    for text in ["a", "", "one\ntwo"] {
        let error = open(&repo).grep(&request(text)).unwrap_err();
        assert_eq!(error.code(), "invalid_argument");
    }
}
