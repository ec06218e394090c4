//! Searches that are long enough to use a remembered order still list commits as git does.

use std::fs::File;

use gitward_core_git::LogRequest;
use gitward_testkit::TestRepo;

use crate::engine;

const COMMITS: usize = 4_000;
const AUTHORS: usize = 10;

/// A history full of merges, in which many dates are equal and some clocks were wrong.
fn skewed(rng: &mut fastrand::Rng) -> TestRepo {
    let mut stream = String::new();
    for mark in 1..=COMMITS {
        let skew = [0, 0, 0, rng.usize(..600)][mark % 4];
        let date = 1_600_000_000 + mark / 4 - skew;
        let (branch, author) = (mark / 500, rng.usize(..AUTHORS));
        stream += &format!(
            "commit refs/heads/b{branch}\nmark :{mark}\n\
             committer Author{author} <test@example.com> {date} +0000\ndata <<.\n{mark}\n.\n"
        );
        for (word, reach) in [("from", 3), ("merge", 40)].iter().take(mark - 1) {
            let parent = rng.usize(mark.saturating_sub(*reach).max(1)..mark);
            stream += &format!("{word} :{parent}\n");
        }
    }
    let repo = TestRepo::base();
    repo.write(".git/stream", stream);
    let mut import = repo.git_command(&["fast-import", "--quiet"]);
    import.stdin(File::open(repo.path().join(".git/stream")).unwrap());
    assert!(import.status().unwrap().success());
    repo
}

#[test]
fn the_order_stays_gits_while_commits_and_branches_come_and_go() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (repo, engine) = (skewed(&mut rng), engine());
    let old = repo.git(&["rev-list", "--all"]);
    let old: Vec<_> = old.lines().collect();
    for round in 0..30 {
        repo.commit_all("More");
        let commit = rng.choice(&old).unwrap();
        match round % 6 {
            2 => repo.git(&["branch", "--force", &format!("b{}", round / 6), commit]),
            5 => repo.git(&["reset", "--quiet", "--soft", commit]),
            _ => String::new(),
        };
        let author = format!("Author{}", round % AUTHORS);
        let request = LogRequest {
            author: Some(author.clone()),
            limit: Some(1000),
            ..LogRequest::default()
        };
        let log = engine.open(repo.path()).unwrap().log(&request).unwrap();
        let ids: Vec<_> = log.commits.into_iter().map(|commit| commit.id).collect();
        let gits = repo.git(&[
            "log",
            "--format=%H",
            "--author",
            &author,
            "HEAD",
            "--branches",
        ]);
        assert_eq!(ids.join("\n"), gits, "round {round}");
    }
}
