//! Carrying out a plan, and reading back what came of it.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use gitward_host::{Captured, Ending};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::private_folder;
use super::step::{GitStep, Step};
use super::write_file::write_file;
use super::{ChangeError, Lock, Plan, Result};
use crate::git_program::{self, GitProgram};
use crate::recovery::RecoveryCopy;
use crate::{Operation, Repo, RepoPath, printed_folder};

/// Hooks may run a whole test suite.
const STEP_DEADLINE: Duration = Duration::from_secs(60 * 60);
/// How much of the end of git's and the hooks' output is kept.
const OUTPUT_BYTES: usize = 8000;

const BECAME_EMPTY: &str = "Stopped at a commit that became empty. Skip it.";
/// git's words for a stop that leaves no conflict in the index, and what each means. Only they tell
/// such a stop from a failure of a hook or of signing.
const PAUSES: [(&str, &str); 8] = [
    (
        "warning: execution failed: ",
        "Stopped at an `exec` line that failed.",
    ),
    (
        "warning: execution succeeded: ",
        "Stopped at an `exec` line that left changes.",
    ),
    ("cherry-pick is now empty", BECAME_EMPTY),
    ("\nnothing to commit", BECAME_EMPTY),
    ("added to commit", BECAME_EMPTY),
    (
        "Patch failed at ",
        "Stopped at a patch that does not apply. Make its changes by hand, or skip it.",
    ),
    ("Patch is empty.", "Stopped at an empty patch. Skip it."),
    (
        "' using previous resolution.",
        "Stopped at conflicts that git resolved as it did before. Check them, and continue.",
    ),
];

/// What is true after a change, read back from the repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    /// The recovery copy that undoes it.
    pub backup: String,
    /// The worktree's root.
    pub worktree: String,
    /// The commit that is checked out; null before the first.
    pub head: Option<String>,
    /// The branch that is checked out; null if detached.
    pub branch: Option<String>,
    /// The operation that is still unfinished.
    pub operation: Option<Operation>,
    /// The files that now have conflicts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicted: Vec<String>,
    /// The stash entry that was saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stash: Option<String>,
    /// Where the result is not what was shown, as when a hook edited the commit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

struct Runner<'a> {
    repo: &'a Repo,
    git: &'a GitProgram,
    lock: &'a Lock,
    on_output: &'a mut dyn FnMut(&[u8]),
    notes: Vec<String>,
}

impl Repo {
    /// Carries out `plan`, passing on what git and its hooks print. `copy` must have been taken for
    /// the plan's footprint, and undoes the change even if this fails halfway.
    pub fn apply(
        &self,
        plan: Plan,
        copy: RecoveryCopy<'_>,
        git: &GitProgram,
        on_output: &mut dyn FnMut(&[u8]),
    ) -> Result<Outcome> {
        if !copy.covers(self, &plan.footprint) {
            let hint = "Take the copy in this worktree, with the plan's footprint.";
            return Err(ChangeError::refused(
                "wrong_copy",
                "the copy is of another change",
                hint,
            ));
        }
        let mut runner = Runner {
            repo: self,
            git,
            lock: copy.lock(),
            on_output,
            notes: Vec::new(),
        };
        let ran = plan.steps.iter().try_for_each(|step| runner.run(step));
        let notes = runner.notes;
        let after = self.reopen()?;
        let backup = copy.id().to_string();
        ran.and(copy.complete(&after))?;
        let mut outcome = Outcome {
            notes,
            ..after.read_back(backup)?
        };
        for review in plan.reviews {
            review(&after, &mut outcome)?;
        }
        Ok(outcome)
    }

    fn read_back(&self, backup: String) -> Result<Outcome> {
        let head = self.refs().head()?;
        Ok(Outcome {
            backup,
            worktree: printed_folder(self.root()?),
            head: head.id.map(|id| id.to_string()),
            branch: head.branch_name(),
            operation: self.operation()?,
            conflicted: self.conflicted()?.iter().map(ToString::to_string).collect(),
            ..Outcome::default()
        })
    }

    pub(super) fn conflicted(&self) -> Result<Vec<RepoPath>> {
        Ok(self.index()?.conflicted(&RepoPath::default()))
    }
}

impl Runner<'_> {
    fn run(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Git(step) => match &step.comments {
                Some(swap) => swap.around(&self.repo.location.git_dir, || self.run_git(step)),
                None => self.run_git(step),
            },
            Step::DropStash(id) => self.drop_stash(*id),
            Step::WriteFile {
                path,
                content,
                executable,
            } => write_file(self.repo.root()?, path, content, *executable),
        }
    }

    fn drop_stash(&mut self, id: gix::ObjectId) -> Result<()> {
        let now = self.repo.reopen()?;
        match now.stash_list()?.iter().position(|entry| *entry == id) {
            Some(number) if now.conflicted()?.is_empty() => {
                let name = format!("stash@{{{number}}}");
                self.run_git(&GitStep::new("stash", ["drop", "--quiet", &name]))
            }
            _ => Ok(()),
        }
    }

    fn run_git(&mut self, step: &GitStep) -> Result<()> {
        let repo = self.repo;
        repo.wait_for_index()?;
        let scratch = private_folder(&repo.location.git_dir)?;
        let mut command = (self.git.command(repo.root()?)?)
            .args(step.config.iter().flat_map(|setting| ["-c", setting]))
            .envs(step.env.iter().cloned())
            .arg(step.command);
        let mut files = Vec::new();
        for (option, content) in &step.files {
            let file = temporary(&scratch, content).map_err(ChangeError::writing(&scratch))?;
            command = command.arg(OsString::from_iter([
                option.as_ref(),
                "=".as_ref(),
                file.as_os_str(),
            ]));
            files.push(file);
        }
        let before = (repo.operation()?, repo.conflicted()?);
        let mut printed = Captured::with_limit(OUTPUT_BYTES);
        let command = (command.args(&step.args).deadline(STEP_DEADLINE))
            .output_limit(OUTPUT_BYTES)
            .on_output(|_, bytes| {
                (self.on_output)(bytes);
                printed.push(bytes);
            });
        let output = self.lock.run(command, step.input.as_deref())?;
        if output.success() || !matches!(output.ending, Ending::Exited(_)) {
            return Ok(git_program::check(&output)?);
        }
        let now = repo.reopen()?;
        let after = (now.operation()?, now.conflicted()?);
        if step.may_conflict && !after.1.is_empty() && after != before {
            return Ok(());
        }
        let output = printed.text().trim().to_owned();
        let pause = PAUSES.iter().find(|(words, _)| output.contains(words));
        if let Some((_, note)) = pause.filter(|_| step.may_pause && after.0.is_some()) {
            self.notes.push(format!("{note}\n{output}"));
            return Ok(());
        }
        if output.contains("index.lock': File exists") {
            return Err(ChangeError::Busy(repo.location.git_dir.join("index.lock")));
        }
        let command = step.command.to_owned();
        Err(ChangeError::Failed { command, output })
    }
}

fn temporary(folder: &Path, content: &[u8]) -> std::io::Result<tempfile::TempPath> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    Ok(file.into_temp_path())
}
