//! Random questions about a repository, put to both `approval-mcp` and git.
//!
//! Each of the [`KINDS`] draws [`Question`]s. A question knows its tool call, the git command that
//! answers it, and how to read that command's output. The comparison, the benchmark and the
//! integration tests all use these.

mod difference;
mod draw;
mod kinds;
mod questions;
mod scratch;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use self::difference::first_difference;
pub use self::draw::Draw;
pub use self::kinds::{KINDS, Kind};
use self::questions::Topic;
pub use self::scratch::scratch_copy;
use crate::{McpClient, TestRepo, ToolFailure, join_pages};

const SMALLEST_PAGE: usize = 2_000;
const LARGEST_PAGE: usize = 1_000_000;

/// One question that both a tool and git can answer.
pub struct Question(Box<dyn Topic>);

/// What git said.
pub struct GitAnswer {
    /// How long its command ran.
    pub took: Duration,
    /// What a tool's answer must hold, or the reason that git gave for refusing.
    pub expected: Result<Value, String>,
}

/// Where a tool's answer departs from git's.
#[derive(Debug)]
pub struct Difference {
    /// The tool's error, if it gave no answer.
    pub failure: Option<ToolFailure>,
    description: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl Question {
    /// Asks the server, in pages as large as it allows.
    pub fn ask(&self, client: &McpClient, repo: &Path) -> Result<Value, ToolFailure> {
        self.ask_in_pages(client, repo, LARGEST_PAGE)
    }

    fn ask_in_pages(
        &self,
        client: &McpClient,
        repo: &Path,
        max_bytes: usize,
    ) -> Result<Value, ToolFailure> {
        let mut arguments = self.arguments();
        arguments["repo_path"] = json!(repo);
        arguments["max_bytes"] = json!(max_bytes);
        let pages = client.pages(self.0.tool(), arguments)?;
        for page in &pages {
            let size = page.to_string().len();
            assert!(size <= max_bytes, "a page of {size} bytes for {self}");
        }
        Ok(join_pages(pages))
    }

    /// Asks git. There is no answer if git crashes, as `git log -L` does on some merges.
    pub fn ask_git(&self, repo: &TestRepo) -> Option<GitAnswer> {
        let mut command = questions::git_command(repo, self.0.git_arguments());
        let started = Instant::now();
        let output = command.output().unwrap();
        let took = started.elapsed();
        // `git grep` exits with 1 when nothing matches.
        let expected = match output.status.code()? {
            0 | 1 => Ok(self.0.expected(&output.stdout, repo)),
            _ => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        };
        Some(GitAnswer { took, expected })
    }

    /// Checks a tool's answer against git's. What git refuses, the tool must refuse.
    pub fn check(
        &self,
        answer: Result<Value, ToolFailure>,
        git: &GitAnswer,
    ) -> Result<(), Difference> {
        let failure = answer.as_ref().err().cloned();
        let fault = match (answer, &git.expected) {
            (Ok(answer), Ok(expected)) => first_difference(expected, &self.0.comparable(answer)),
            (Ok(_), Err(reason)) => Some(format!("we answered, but git refused: {reason}")),
            (Err(failure), Ok(_)) => Some(format!("git answered, but we refused: {failure}")),
            (Err(_), Err(_)) => None,
        };
        fault.map_or(Ok(()), |fault| {
            let description = format!("{self}\n{fault}");
            Err(Difference {
                failure,
                description,
            })
        })
    }

    /// The name of the tool that answers it.
    pub fn tool(&self) -> &'static str {
        self.0.tool()
    }

    /// The tool's arguments, without the repository and the size of a page.
    pub fn arguments(&self) -> Value {
        let mut arguments = self.0.arguments();
        let fields = arguments.as_object_mut().unwrap();
        fields.retain(|_, value| !value.is_null());
        arguments
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shell_word = |word: &OsString| word.to_string_lossy().replace('\'', r"'\''");
        let words: Vec<_> = self.0.git_arguments().iter().map(shell_word).collect();
        writeln!(f, "{} {}", self.0.tool(), self.arguments())?;
        write!(f, "git --literal-pathspecs '{}'", words.join("' '"))
    }
}

/// How one kind of question fared.
#[derive(Debug, Default)]
pub struct Tally {
    /// How many answers were git's.
    pub agreed: usize,
    /// How many questions git refused too, or crashed on.
    pub unanswered: usize,
    /// The rest.
    pub differences: Vec<Difference>,
}

impl Tally {
    /// Puts `samples` questions of one kind to git in `draw`'s repository, and to the server in
    /// `served`, which is that repository or its twin. Every other answer is read in small pages.
    pub fn of(
        kind: &Kind,
        samples: usize,
        draw: &mut Draw,
        client: &McpClient,
        served: &Path,
    ) -> Self {
        let mut tally = Self::default();
        draw.start(kind);
        for sample in 0..samples {
            let Some(question) = draw.question(kind) else {
                continue;
            };
            // The server goes first, since git refreshes the index and so hides stale timestamps.
            let mut answer = question.ask(client, served);
            if let (Ok(whole), 1) = (&answer, sample % 2) {
                let page = (whole.to_string().len() / 4).clamp(SMALLEST_PAGE, LARGEST_PAGE);
                answer = question.ask_in_pages(client, served, page);
            }
            let Some(git) = question.ask_git(draw.repo()) else {
                tally.unanswered += 1;
                continue;
            };
            match question.check(answer, &git) {
                Ok(()) if git.expected.is_ok() => tally.agreed += 1,
                Ok(()) => tally.unanswered += 1,
                Err(difference) => tally.differences.push(difference),
            }
        }
        tally
    }
}
