//! Draws commits, files and words from a repository, and changes it between questions.

use std::collections::HashSet;

use fastrand::Rng;

use super::questions::{ALL_REFS, git, words};
use super::{Kind, Question};
use crate::history::{lines, one_in};
use crate::path::{native, records};
use crate::{TestRepo, dirty};

/// How often to try for something that a draw can miss, such as a text file.
const TRIES: usize = 10;

/// A seeded source of questions about one repository, which it edits and commits to.
pub struct Draw {
    repo: TestRepo,
    seed: u64,
    pub(super) rng: Rng,
    /// Every commit, in the default log's order.
    commits: Vec<String>,
    /// Where HEAD was at first, unless it is unborn.
    head: Option<String>,
    /// The newest commit's date, in seconds.
    newest: u64,
    /// How many commits have been added since the start.
    added: u64,
    /// How often files have been edited.
    edits: u64,
    bare: bool,
}

/// A file that holds some lines of text.
pub(super) struct TextFile {
    pub path: Vec<u8>,
    pub content: Vec<u8>,
}

impl Draw {
    /// Reads the repository's history.
    pub fn new(repo: &TestRepo, seed: u64) -> Self {
        let log = repo.git(&[&["log", "--format=%H %ct"], &ALL_REFS[..]].concat());
        let commits = log.lines().map(|line| line.split_once(' ').unwrap());
        let head = repo.git(&["rev-list", "--ignore-missing", "-1", "HEAD"]);
        Self {
            repo: repo.clone(),
            seed,
            rng: Rng::with_seed(seed),
            newest: (commits.clone().map(|(_, date)| date.parse().unwrap()).max()).unwrap_or(0),
            commits: commits.map(|(id, _)| id.to_owned()).collect(),
            head: Some(head).filter(|id| !id.is_empty()),
            added: 0,
            edits: 0,
            bare: repo.git(&["rev-parse", "--is-bare-repository"]) == "true",
        }
    }

    /// The repository.
    pub fn repo(&self) -> &TestRepo {
        &self.repo
    }

    /// Discards all edits and added commits, so that a kind's questions depend on the seed alone.
    pub fn start(&mut self, kind: &Kind) {
        let mix = |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(u64::from(byte));
        self.rng = Rng::with_seed(kind.name.bytes().fold(self.seed, mix));
        self.added = 0;
        if let Some(head) = &self.head {
            self.repo.git(&["update-ref", "HEAD", head]);
            self.discard_edits();
        }
    }

    /// A new question, unless the repository has nothing to ask it about.
    pub fn question(&mut self, kind: &Kind) -> Option<Question> {
        (0..TRIES).find_map(|_| (kind.draw)(self)).map(Question)
    }

    /// A question that follows an edit or a commit. Unless drawing it made that change, and so gave
    /// it a new answer, it is none of those `heard`, which it joins.
    pub fn new_question(&mut self, kind: &Kind, heard: &mut HashSet<String>) -> Option<Question> {
        let before = (self.added, self.edits);
        (0..TRIES).find_map(|_| {
            let question = self.question(kind)?;
            if before == (self.added, self.edits) {
                heard.insert(question.to_string()).then(|| self.advance())?;
            }
            Some(question)
        })
    }

    /// `value`, once in `times`.
    pub(super) fn sometimes<T>(&mut self, times: usize, value: T) -> Option<T> {
        one_in(&mut self.rng, times).then_some(value)
    }

    pub(super) fn commit(&mut self) -> Option<String> {
        self.rng.choice(&self.commits).cloned()
    }

    /// A commit, and the one `distance` entries further down the log if there is one.
    pub(super) fn commits_apart(&mut self, distance: usize) -> Option<(String, Option<String>)> {
        let index = self.rng.choice(0..self.commits.len())?;
        let older = self.commits.get(index + distance).cloned();
        Some((self.commits[index].clone(), older))
    }

    /// `commit` or one of its nearest first parents.
    pub(super) fn near(&mut self, commit: &str) -> Option<String> {
        let list = [
            "rev-list",
            "--ignore-missing",
            "--first-parent",
            "-8",
            commit,
        ];
        let list = self.repo.git(&list);
        self.rng
            .choice(list.lines().collect::<Vec<_>>())
            .map(str::to_owned)
    }

    /// The short name of a branch or of a tag of a commit.
    pub(super) fn ref_name(&mut self) -> Option<String> {
        let format = "--format=%(objecttype)%(*objecttype) %(refname:short)";
        let refs = self.repo.git(&["for-each-ref", format]);
        let names = refs.lines().filter_map(|line| line.split_once("commit "));
        let names: Vec<_> = names.map(|(_, name)| name.to_owned()).collect();
        self.rng.choice(names)
    }

    /// One of git's `--format` placeholders for `commit`.
    pub(super) fn field(&self, commit: &str, placeholder: &str) -> String {
        let format = format!("--format={placeholder}");
        self.repo.git(&["log", "-1", &format, commit, "--"])
    }

    /// A file of `commit`: as often as not, one that it changed.
    pub(super) fn file(&mut self, commit: &str) -> Option<Vec<u8>> {
        let listing: &[&str] = match self.rng.bool() {
            true => &["ls-tree"],
            false => &["diff-tree", "--root", "--no-commit-id", "--diff-filter=d"],
        };
        let listing = [listing, &["-r", "-z", "--name-only", commit]].concat();
        self.record(&self.repo.git_bytes(&listing))
    }

    /// A [file](Self::file) or one of the folders above it.
    pub(super) fn file_or_folder(&mut self, commit: &str) -> Option<Vec<u8>> {
        let file = self.file(commit)?;
        let slashes = (0..file.len()).filter(|&index| file[index] == b'/');
        let ends: Vec<_> = slashes.chain([file.len(); 2]).collect();
        Some(file[..self.rng.choice(ends)?].to_vec())
    }

    pub(super) fn text_file(&mut self, commit: &str) -> Option<TextFile> {
        let path = self.file(commit)?;
        let blob = native(&[commit.as_bytes(), b":", &path].concat());
        let content = git(&self.repo, words!["cat-file", "blob", blob]);
        TextFile::new(path, content)
    }

    /// A tracked text file as the worktree has it: as often as not, an edited one.
    pub(super) fn working_text_file(&mut self) -> Option<TextFile> {
        let which = if self.rng.bool() {
            "--cached"
        } else {
            "--modified"
        };
        let path = self.record(&self.repo.git_bytes(&["ls-files", "-z", which]))?;
        let location = self.repo.path().join(native(&path));
        let is_file = location.symlink_metadata().ok()?.is_file();
        TextFile::new(path, is_file.then(|| self.repo.read(location))?)
    }

    /// A word of `text` with at least `shortest` bytes.
    pub(super) fn word(&mut self, text: &str, shortest: usize) -> Option<String> {
        let words = text.split(|letter: char| letter.is_whitespace() || letter == '\u{fffd}');
        let words: Vec<_> = words
            .filter(|word| (shortest..60).contains(&word.len()))
            .collect();
        self.rng.choice(words).map(str::to_owned)
    }

    /// The first and last of at most 30 lines of `file`.
    pub(super) fn line_range(&mut self, file: &TextFile) -> (usize, usize) {
        let start = self.rng.usize(1..=file.line_count());
        (start, file.line_count().min(start + self.rng.usize(..30)))
    }

    /// Edits a few files. `None` if there is no worktree.
    pub(super) fn edit(&mut self) -> Option<()> {
        self.worktree()?;
        if self.head.is_some() && one_in(&mut self.rng, 8) {
            self.discard_edits();
        }
        self.edits += 1;
        dirty(&self.repo, self.rng.u64(..), 3);
        Some(())
    }

    pub(super) fn worktree(&self) -> Option<()> {
        (!self.bare).then_some(())
    }

    pub(super) fn discard_edits(&self) {
        if !self.bare {
            self.repo.git(&["reset", "--quiet", "--hard"]);
            self.repo.git(&["clean", "--quiet", "--force", "-d"]);
        }
    }

    /// Adds an empty commit to HEAD, unless that is unborn.
    pub(super) fn advance(&mut self) {
        if self.head.is_some() {
            let commit = self.commit_on_head("HEAD^{tree}");
            self.repo.git(&["update-ref", "HEAD", &commit]);
        }
    }

    /// Writes a child of HEAD, newer than every other commit, and moves no ref.
    pub(super) fn commit_on_head(&mut self, tree: &str) -> String {
        self.added += 1;
        let date = format!("{} +0000", self.newest + self.added);
        let mut command = (self.repo).git_command(&["commit-tree", "-pHEAD", "-mMore", tree]);
        command.envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "cannot commit: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub(super) fn head(&self) -> Option<String> {
        self.head.clone()
    }

    fn record(&mut self, listing: &[u8]) -> Option<Vec<u8>> {
        let records: Vec<_> = records(listing).collect();
        self.rng.choice(records).map(<[u8]>::to_vec)
    }
}

impl TextFile {
    fn new(path: Vec<u8>, content: Vec<u8>) -> Option<Self> {
        (!content.is_empty() && !content.contains(&0)).then_some(Self { path, content })
    }

    pub fn line_count(&self) -> usize {
        lines(&self.content).len()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.content).into_owned()
    }
}
