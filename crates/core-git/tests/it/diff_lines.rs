//! Where hunks fall, on texts that are made to be ambiguous.

use fastrand::Rng;
use gitward_testkit::TestRepo;

use crate::diff::{assert_as_git, between};

const FREQUENT: [&str; 12] = [
    "", "", "}", "\t}", "{", "  a", "\tb", "\t\tc", "\x0c", " \r", "x", "    z",
];

/// Draws lines, some from [`FREQUENT`] and the rest from a vocabulary of some size.
struct Writer {
    rng: Rng,
    frequent_share: f32,
    frequent_kinds: usize,
    vocabulary: usize,
}

impl Writer {
    fn lines(&mut self, count: usize) -> Vec<String> {
        let mut line = |_| match self.rng.f32() < self.frequent_share {
            true => FREQUENT[self.rng.usize(..self.frequent_kinds)].to_owned(),
            false => {
                "  ".repeat(self.rng.usize(..3)) + &self.rng.usize(..self.vocabulary).to_string()
            }
        };
        (0..count).map(&mut line).collect()
    }

    /// A text, and the same after some deletions, insertions and copies.
    fn versions(&mut self, len: usize, edits: usize) -> [String; 2] {
        let old = self.lines(len);
        let mut new = old.clone();
        for _ in 0..edits {
            let size = self.rng.choice([1, 1, 2, 5, 25]).unwrap();
            let [here, there] = [(); 2].map(|()| {
                let start = self.rng.usize(..=new.len());
                start..new.len().min(start + size)
            });
            let (replaced, lines) = match self.rng.u8(..4) {
                0 => (here, Vec::new()),
                1 => (here.start..here.start, self.lines(size)),
                2 => (here.start..here.start, new[here].to_vec()),
                _ => (here, new[there].to_vec()),
            };
            new.splice(replaced, lines);
        }
        [old, new].map(|lines| lines.join("\n") + if self.rng.u8(..5) > 0 { "\n" } else { "" })
    }
}

fn commit_versions(files: &[[String; 2]]) -> TestRepo {
    let repo = TestRepo::empty();
    for side in 0..2 {
        for (name, versions) in files.iter().enumerate() {
            repo.write(name.to_string(), &versions[side]);
        }
        repo.commit_all("versions");
    }
    repo
}

#[test]
fn every_algorithm_breaks_ties_as_git_does() {
    let mut rng = Rng::with_seed(1);
    let mut draw = |_| {
        let len = rng.choice([0, 1, 3, 10, 30, 100, 300, 1200]).unwrap();
        let mut writer = Writer {
            rng: rng.fork(),
            frequent_share: rng.choice([0.1, 0.5, 0.9, 1.0]).unwrap(),
            frequent_kinds: rng.usize(1..=FREQUENT.len()),
            vocabulary: rng.choice([5, 100, 1_000_000]).unwrap(),
        };
        writer.versions(len, rng.choice([1, 2, 5, len / 5 + 1]).unwrap())
    };
    let repo = commit_versions(&Vec::from_iter((0..250).map(&mut draw)));
    let mut request = between("HEAD~", "HEAD");
    for algorithm in ["patience", "histogram", "minimal", "myers"] {
        repo.git(&["config", "diff.algorithm", algorithm]);
        assert_as_git(&repo, &request);
    }
    request.context_lines = Some(0);
    assert_as_git(&repo, &request);
    repo.git(&["config", "diff.indentHeuristic", "false"]);
    assert_as_git(&repo, &request);
}

#[test]
fn a_long_file_with_many_edits_gets_the_same_shortcuts() {
    let mut writer = Writer {
        rng: Rng::with_seed(2),
        frequent_share: 0.1,
        frequent_kinds: FREQUENT.len(),
        vocabulary: 3000,
    };
    let repo = commit_versions(&[writer.versions(40_000, 1200)]);
    assert_as_git(&repo, &between("HEAD~", "HEAD"));
}
