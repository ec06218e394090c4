//! Seeded, awkward histories, written through `git fast-import`.

mod branch;
mod content;
mod dirty;

use std::io::Write;
use std::process::Stdio;

use fastrand::Rng;

use self::branch::{Branch, Source};
pub(crate) use self::content::{lines, one_in, pick};
pub use self::dirty::dirty;
use crate::path::quoted;
use crate::{Sandbox, TestRepo};

const PEOPLE: [&str; 6] = [
    "Test <test@example.com>",
    "Second Tester <second@example.com>",
    "second <old@example.com>",
    "Zoë Test <zoe@example.org>",
    "T. (Third) Test <THIRD@example.net>",
    "build[bot] <bot@example.com>",
];

const MAILMAP: &str = "\
# One person, two addresses.
Second Tester <second@example.com> <old@example.com>
Third Tester <third@example.net>
";

const OFFSETS: [&str; 5] = ["+0000", "+0100", "-0800", "+0530", "-0330"];
const HOUR: u64 = 3600;

/// A recipe for a history. The same recipe always gives the same commits.
///
/// It holds plain, octopus, criss-cross and evil merges; renames, folder moves, deletions and
/// re-adds; mode changes, symlinks, binary files, CRLF and missing final newlines; odd names;
/// several authors and a `.mailmap`; equal and skewed dates; upstreams and tags.
#[derive(Clone, Copy, Debug)]
pub struct History {
    /// Chooses among all such histories.
    pub seed: u64,
    /// About how many commits it has.
    pub commits: usize,
    /// How many files its first commit has.
    pub files: usize,
    /// How many local branches there are besides `main`.
    pub branches: usize,
}

impl History {
    /// A history small enough for any test: 80 commits on 20 files.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            commits: 80,
            files: 20,
            branches: 5,
        }
    }

    /// A repository with this history and `main` checked out, in a new sandbox.
    pub fn build(self) -> TestRepo {
        let repo = TestRepo::init(&Sandbox::new(), "repo", &[]);
        self.import(&repo);
        repo
    }

    /// Fills an empty repository of any format, and checks out `main` unless it is bare.
    pub fn import(self, repo: &TestRepo) {
        let mut import = repo.git_command(&["fast-import", "--quiet"]);
        let mut import = import.stdin(Stdio::piped()).spawn().unwrap();
        let stream = Writer::new(self).write();
        import.stdin.take().unwrap().write_all(&stream).unwrap();
        assert!(import.wait().unwrap().success(), "git fast-import failed");

        let mut config = std::fs::File::options()
            .append(true)
            .open(
                repo.path()
                    .join(repo.git(&["rev-parse", "--git-path", "config"])),
            )
            .unwrap();
        config.write_all(self.upstreams().as_bytes()).unwrap();
        if repo.git(&["rev-parse", "--is-bare-repository"]) == "false" {
            repo.git(&["reset", "--quiet", "--hard"]);
        }
    }

    /// Most branches follow `origin`; some follow `main`, and some nothing.
    fn upstreams(self) -> String {
        let mut config = "[remote \"origin\"]\n\turl = ../origin\n".to_owned();
        config += "\tfetch = +refs/heads/*:refs/remotes/origin/*\n";
        for number in 0..=self.branches {
            let name = branch_name(number);
            let (remote, merge) = match number % 5 {
                3 => (".", "main"),
                4 => continue,
                _ => ("origin", name.as_str()),
            };
            config += &format!("[branch \"{name}\"]\n\tremote = {remote}\n");
            config += &format!("\tmerge = refs/heads/{merge}\n");
        }
        config
    }
}

fn branch_name(number: usize) -> String {
    match number {
        0 => "main".to_owned(),
        _ => format!("topic/{number}"),
    }
}

/// Writes the fast-import stream.
struct Writer {
    recipe: History,
    source: Source,
    stream: Vec<u8>,
    commits: usize,
    clock: u64,
}

impl Writer {
    /// How many branches get commits of their own; the rest point into their history.
    const ACTIVE_BRANCHES: usize = 4;

    fn new(recipe: History) -> Self {
        Self {
            recipe,
            source: Source {
                rng: Rng::with_seed(recipe.seed),
                serial: 0,
            },
            stream: Vec::new(),
            commits: 0,
            clock: 1_500_000_000,
        }
    }

    fn write(mut self) -> Vec<u8> {
        let mut main = Branch::default();
        main.name = branch_name(0);
        (0..self.recipe.files).for_each(|_| main.add_file(&mut self.source));
        self.commit(&mut main, &[]);

        let mut branches = vec![main; Self::ACTIVE_BRANCHES.min(self.recipe.branches + 1)];
        for (number, branch) in branches.iter_mut().enumerate() {
            branch.name = branch_name(number);
            self.point(&format!("refs/heads/{}", branch.name), 1);
        }
        while self.commits < self.recipe.commits {
            self.source.rng.shuffle(&mut branches);
            self.step(&mut branches);
        }
        self.refs(branches.len());
        self.stream
    }

    /// Adds a commit or a merge to the first branch.
    fn step(&mut self, branches: &mut [Branch]) {
        match (self.source.rng.usize(..30), branches) {
            (0, [ours, second, third, ..]) => self.merge(ours, &[second, third]),
            (1, [ours, theirs, ..]) => {
                let ours_before = ours.clone();
                self.merge(ours, &[theirs]);
                self.merge(theirs, &[&ours_before]);
            }
            (2..7, [ours, theirs, ..]) => self.merge(ours, &[theirs]),
            (7, [ours, ..]) => self.commit(ours, &[]),
            (_, branches) => {
                for _ in 0..self.source.rng.usize(1..4) {
                    branches[0].change(&mut self.source);
                }
                self.commit(&mut branches[0], &[]);
            }
        }
    }

    fn merge(&mut self, ours: &mut Branch, others: &[&Branch]) {
        let mut parents = Vec::new();
        for other in others.iter().filter(|other| other.tip != Some(1)) {
            // Now and then the other side is dropped, as `git merge -s ours` does.
            if !one_in(&mut self.source.rng, 10) {
                ours.merge(&mut self.source, other);
            }
            parents.extend(other.tip);
        }
        if one_in(&mut self.source.rng, 4) {
            ours.change(&mut self.source);
        }
        self.commit(ours, &parents);
    }

    fn commit(&mut self, branch: &mut Branch, merged: &[usize]) {
        self.commits += 1;
        let rng = &mut self.source.rng;
        if !one_in(rng, 5) {
            self.clock += rng.u64(1..20 * HOUR);
        }
        let skew = if one_in(rng, 15) {
            rng.u64(..72 * HOUR)
        } else {
            0
        };
        let committed = self.clock - skew;
        let authored = committed - *pick(rng, &[0, 0, 100 * HOUR]);
        let (author, committer) = (signature(rng, authored), signature(rng, committed));
        let message = content::message(rng);

        self.line(&format!("commit refs/heads/{}", branch.name));
        self.line(&format!("mark :{}", self.commits));
        self.line(&format!("author {author}\ncommitter {committer}"));
        self.data(message.as_bytes());
        if let Some(parent) = branch.tip {
            self.line(&format!("from :{parent}"));
        }
        for parent in merged {
            self.line(&format!("merge :{parent}"));
        }
        if branch.tip.replace(self.commits).is_none() {
            self.line("M 100644 inline .mailmap");
            self.data(MAILMAP.as_bytes());
        }
        for (path, file) in branch.take_changes() {
            match file {
                Some(file) => {
                    self.line(&format!("M {:o} inline {}", file.mode, quoted(&path)));
                    self.data(&file.content);
                }
                None => self.line(&format!("D {}", quoted(&path))),
            }
        }
    }

    /// The idle branches, the remote-tracking ones (some missing, so gone) and the tags.
    fn refs(&mut self, active: usize) {
        for number in 0..=self.recipe.branches {
            let name = branch_name(number);
            if number >= active {
                self.point_anywhere(&format!("refs/heads/{name}"));
            }
            if number % 5 < 2 {
                self.point_anywhere(&format!("refs/remotes/origin/{name}"));
            }
        }
        self.point_anywhere("refs/tags/light");
        for number in 1..=3 {
            let mark = self.source.rng.usize(1..=self.commits);
            let tagger = signature(&mut self.source.rng, self.clock);
            self.line(&format!("tag v{number}.0\nfrom :{mark}\ntagger {tagger}"));
            self.data(b"A release\n");
        }
    }

    fn point_anywhere(&mut self, name: &str) {
        let mark = self.source.rng.usize(1..=self.commits);
        self.point(name, mark);
    }

    fn point(&mut self, name: &str, mark: usize) {
        self.line(&format!("reset {name}\nfrom :{mark}\n"));
    }

    fn data(&mut self, bytes: &[u8]) {
        self.line(&format!("data {}", bytes.len()));
        self.stream.extend(bytes);
        self.line("");
    }

    fn line(&mut self, text: &str) {
        writeln!(self.stream, "{text}").unwrap();
    }
}

fn signature(rng: &mut Rng, time: u64) -> String {
    format!("{} {time} {}", pick(rng, &PEOPLE), pick(rng, &OFFSETS))
}
