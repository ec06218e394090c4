use super::*;

#[cfg(unix)]
const NAMES: [&str; 8] = ["a", "a/b", "a/b/c", "a/d", "-n", "*", "e f", "g/ä"];

/// Writes and removes files, turning some into folders and back.
#[cfg(unix)]
fn churn(repo: &TestRepo, random: &mut fastrand::Rng) {
    for _ in 0..5 {
        let name = random.choice(NAMES).unwrap();
        for above in std::path::Path::new(name).ancestors() {
            let _ = std::fs::remove_file(repo.path().join(above));
        }
        let _ = std::fs::remove_dir_all(repo.path().join(name));
        if random.u8(..4) > 0 {
            repo.write(name, format!("{}\n", random.u8(..3)));
        }
    }
}

#[cfg(unix)]
#[test]
fn random_states_stage_and_unstage_as_in_git() {
    let mut applied = 0;
    for seed in 0..40 {
        let (repo, mut random) = (TestRepo::base(), fastrand::Rng::with_seed(seed));
        churn(&repo, &mut random);
        repo.commit_file("f", "more\n", "more");
        churn(&repo, &mut random);
        repo.git(&["add", "-A"]);
        churn(&repo, &mut random);
        for (command, action) in [("add", stage as fn(&[&str]) -> Action), ("reset", unstage)] {
            let name = random.choice([".", "a", "a/b", "*", "-n", "g"]).unwrap();
            let before = repo.git(&["write-tree"]);
            repo.try_git(&["--literal-pathspecs", command, "--", name]);
            let expected = repo.git(&["write-tree"]);
            repo.git(&["read-tree", &before]);
            if let Ok(plan) = open(&repo).plan(&action(&[name])) {
                let changed = repo.git(&["diff", "--name-only", &before, &expected]);
                assert_eq!(
                    plan.preview().files.len(),
                    changed.lines().count(),
                    "{seed}"
                );
                assert!(apply(&repo, plan).unwrap().notes.is_empty());
                applied += 1;
            }
            assert_eq!(
                repo.git(&["write-tree"]),
                expected,
                "{seed}: {command} {name}"
            );
        }
    }
    assert!(applied > 30);
}

#[test]
fn only_what_was_shown_is_staged() {
    let repo = TestRepo::base();
    repo.write("n", "brand new\n");
    remove(&repo, "f");
    let plan = plan(&repo, &stage(&["."]));
    assert!(plan.preview().patch.contains("+brand new"));
    repo.write("late", "x");
    apply(&repo, plan).unwrap();
    assert_eq!(status(&repo), "D  f\nA  n\n?? late");
}

#[test]
fn the_digest_follows_the_files_involved_and_no_others() {
    let repo = TestRepo::base();
    repo.write("bin", "\0one");
    let digest = || plan(&repo, &stage(&["bin"])).digest();
    let first = digest();
    repo.write("f", "unrelated");
    repo.git(&["add", "f"]);
    assert_eq!(digest(), first);
    repo.write("bin", "\0two");
    assert_ne!(digest(), first);
}

#[test]
fn expected_files_are_staged_only_by_name() {
    let repo = TestRepo::base();
    repo.commit_file(".ffignore", "*.gen\n", "expect");
    repo.write("d/x.gen", "x");
    repo.write("d/y", "y");
    run(&repo, &stage(&["d"]));
    assert_eq!(status(&repo), "A  d/y\n?? d/x.gen");
    run(&repo, &stage(&["d/x.gen"]));
    assert_eq!(plan(&repo, &commit("m", &[])).preview().files.len(), 2);
}

#[test]
fn hopeless_requests_are_refused() {
    let repo = TestRepo::base();
    repo.commit_file(".gitignore", "out\n", "ignore");
    repo.write("out/x", "x");
    repo.git(&["init", "-q", "inner"]);
    repo.write("inner/x", "x");
    for (path, code) in [
        ("f", "nothing_to_do"),
        ("nowhere", "path_not_found"),
        ("out", "ignored"),
        ("out/x", "ignored"),
        ("inner", "nested_repository"),
        ("inner/x", "nested_repository"),
        ("../x", "invalid_argument"),
    ] {
        assert_eq!(refusal(&repo, &stage(&[path])), code, "{path}");
    }
    assert_eq!(refusal(&repo, &stage(&[])), "invalid_argument");
    assert_eq!(refusal(&repo, &unstage(&["f"])), "nothing_to_do");
}

#[test]
fn a_nested_repository_is_staged_as_its_commit() {
    let repo = TestRepo::base();
    repo.git(&["init", "-q", "inner"]);
    let inner = TestRepo::at(repo.sandbox(), repo.path().join("inner"));
    for content in ["one", "two"] {
        let id = inner.commit_file("x", content, content);
        assert!(run(&repo, &commit("inner", &["inner"])).notes.is_empty());
        assert_eq!(repo.git(&["rev-parse", "HEAD:inner"]), id);
    }
    inner.write("x", "dirty");
    assert_eq!(refusal(&repo, &stage(&["."])), "nothing_to_do");
}

#[test]
fn leftover_markers_are_refused() {
    let repo = TestRepo::fork();
    repo.try_git(&["merge", "t"]);
    assert_eq!(refusal(&repo, &stage(&["."])), "conflict_markers");
    repo.git(&["checkout", "--ours", "f"]);
    assert!(run(&repo, &stage(&["f"])).conflicted.is_empty());
}

#[test]
fn a_sparse_checkout_keeps_its_absent_files() {
    let repo = TestRepo::base();
    repo.write("in/a", "a");
    repo.commit_file("out/b", "b", "folders");
    repo.commit_file("out/b", "c", "again");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    repo.git(&["reset", "--soft", "HEAD~"]);
    run(&repo, &unstage(&["out"]));
    repo.write("in/new", "n");
    repo.write("out/new", "n");
    assert_eq!(
        refusal(&repo, &stage(&["out/new"])),
        "outside_sparse_checkout"
    );
    run(&repo, &stage(&["."]));
    assert_eq!(status(&repo), "A  in/new\n?? out/new");
}

#[cfg(target_os = "linux")]
#[test]
fn filters_run_and_any_name_works() {
    use std::os::unix::ffi::OsStrExt;
    let repo = TestRepo::base();
    repo.git(&["config", "filter.up.clean", "tr a-z A-Z"]);
    repo.write(".git/info/attributes", "caf* filter=up\n");
    repo.write(std::ffi::OsStr::from_bytes(b"caf\xe9"), "quiet\n");
    let plan = plan(&repo, &commit("loud", &[r#""caf\351""#]));
    assert_eq!(plan.preview().programs, ["up filter (tr a-z A-Z)"]);
    assert!(apply(&repo, plan).unwrap().notes.is_empty());
    assert!(repo.git(&["show"]).contains("+QUIET"));
}

#[test]
fn thousands_of_paths_are_listed_in_full_with_a_bounded_diff() {
    let repo = TestRepo::base();
    let names: Vec<_> = (0..2000).map(|n| format!("d{}/{n}", n % 20)).collect();
    names
        .iter()
        .for_each(|name| repo.write(name, "a line of text\n".repeat(30)));
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let plan = plan(&repo, &stage(&names));
    assert_eq!(plan.preview().files.len(), 2000);
    assert!(plan.preview().patch.len() < 600_000 && plan.preview().patch.contains("is cut"));
    apply(&repo, plan).unwrap();
    assert_eq!(repo.git(&["ls-files"]).lines().count(), 2001);
    run(&repo, &unstage(&names));
    assert_eq!(repo.git(&["ls-files"]), "f");
}

#[test]
fn unstaging_says_when_the_staged_version_is_lost() {
    let repo = TestRepo::base();
    repo.write("f", "staged\n");
    repo.write("intent", "x");
    repo.git(&["add", "f"]);
    repo.git(&["add", "-N", "intent"]);
    assert!(!plan(&repo, &unstage(&["."])).preview().destructive);
    repo.write("f", "edited again\n");
    assert_eq!(plan(&repo, &unstage(&["."])).preview().losses.len(), 1);
    run(&repo, &unstage(&["."]));
    assert_eq!(status(&repo), " M f\n?? intent");
}
