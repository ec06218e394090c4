//! Making the branch, and telling git of the folder.

use std::time::Duration;

use gitward_host::Program;

use super::vouch::FOREIGN_MARK;
use super::{Claim, Result, WorktreePlan, run_git};
use crate::change::ChangeError;
use crate::git_program::{GitError, GitProgram};
use crate::{Error, Location, Repo};

/// What git says when it meets another git's lock on the configuration, or half-made worktree.
const PASSING_FAILURES: [&str; 2] = ["could not lock config file", "commondir"];
const RETRIES: usize = 20;
const RETRY_PAUSE: Duration = Duration::from_millis(50);

impl Repo {
    /// Leaves a locked worktree with no files, and opens it.
    pub(super) fn register(
        &self,
        git: &GitProgram,
        plan: &WorktreePlan,
        claim: &Claim,
    ) -> Result<Self> {
        if plan.makes_branch {
            self.make_branch(git, plan, claim)?;
        }
        self.run_patiently(git, claim, |command| {
            (command.args([
                "worktree",
                "add",
                "--quiet",
                "--no-checkout",
                "--lock",
                "--",
            ]))
            .arg(&plan.path)
            .arg(&plan.branch)
        })?;
        let location = Location::of_worktree(&plan.path)
            .ok_or_else(|| Error::NotARepository(plan.path.clone()))?;
        let lock = location.git_dir.join("locked");
        std::fs::write(&lock, claim.lock_reason()).map_err(ChangeError::writing(&lock))?;
        Ok(self.open_related(location)?)
    }

    fn make_branch(&self, git: &GitProgram, plan: &WorktreePlan, claim: &Claim) -> Result<()> {
        let name = &plan.branch;
        let message = format!("branch: Created from {} {}", plan.from, claim.signature());
        // The empty old value makes git refuse a branch that has appeared meanwhile.
        self.run_patiently(git, claim, |command| {
            (command.args([
                "update-ref",
                "--create-reflog",
                "--no-deref",
                "-m",
                &message,
            ]))
            .args([&format!("refs/heads/{name}"), &plan.commit.to_string(), ""])
        })?;
        // An earlier branch of this name may have left its upstream behind.
        self.forget_branch_settings(git, name, claim)?;
        if plan.is_foreign {
            let key = format!("branch.{name}.{FOREIGN_MARK}");
            self.run_patiently(git, claim, |command| {
                command.args(["config", "--local", &key, "true"])
            })?;
        }
        if let Some(upstream) = &plan.upstream {
            let option = format!("--set-upstream-to={upstream}");
            self.run_patiently(git, claim, |command| {
                command.args(["branch", "--quiet", &option, "--", name])
            })?;
        }
        Ok(())
    }

    pub(super) fn forget_branch_settings(
        &self,
        git: &GitProgram,
        name: &str,
        claim: &Claim,
    ) -> Result<()> {
        let sections = self.config.file().sections_by_name("branch");
        let has_settings = sections.into_iter().flatten().any(|section| {
            section.header().subsection_name() == Some(name.into())
                && section.meta().source == gix::config::Source::Local
                && section.meta().level == 0
        });
        if !has_settings {
            return Ok(());
        }
        let section = format!("branch.{name}");
        self.run_patiently(git, claim, |command| {
            command.args(["config", "--local", "--remove-section", &section])
        })
    }

    /// Plain git takes no turns with us, so what it is in the middle of is waited out.
    pub(super) fn run_patiently(
        &self,
        git: &GitProgram,
        claim: &Claim,
        complete: impl Fn(Program<'_>) -> Program<'_>,
    ) -> Result<()> {
        let run = || run_git(git, &self.location, claim, &complete);
        for _ in 0..RETRIES {
            match run() {
                Err(ChangeError::Git(GitError::Failed(reason)))
                    if PASSING_FAILURES.iter().any(|words| reason.contains(words)) =>
                {
                    std::thread::sleep(RETRY_PAUSE);
                }
                result => return result,
            }
        }
        run()
    }
}
