//! Filling a registered worktree with its files.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use gix::index::entry::{Mode, Stat};
use gix::index::write;
use rayon::prelude::*;

use super::{Claim, Result, run_git};
use crate::change::ChangeError;
use crate::git_program::{GitError, GitProgram};
use crate::{Repo, RepoPath};

/// A checkout may have to download large files.
const PATIENCE: Duration = Duration::from_secs(6 * 60 * 60);

/// Runs its arguments as `git worktree add` runs a hook. `git hook run` would leave `GIT_DIR` set,
/// and the oldest git that we support lacks it.
const HOOK_ALIAS: &str = "alias.gitward-hook=!unset GIT_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS;";

impl Repo {
    /// Does what `git worktree add` does once `added` is registered.
    pub(super) fn check_out(&self, git: &GitProgram, added: &Self, claim: &Claim) -> Result<()> {
        let root = added.root()?;
        let mut settings: Vec<OsString> = Vec::new();
        if self.config.string("checkout.workers").is_none() {
            settings.extend(["-c".into(), "checkout.workers=0".into()]);
        }
        // A relative path would lead to the hooks of the commit that is being checked out.
        if let Some(hooks) = self.config.path("core.hooksPath") {
            let mut setting = OsString::from("core.hooksPath=");
            setting.push(self.location.top().join(hooks));
            settings.extend(["-c".into(), setting]);
        }
        run_git(git, &added.location, claim, |command| {
            (command.args(&settings).deadline(PATIENCE))
                .args(["reset", "--hard", "--no-recurse-submodules", "--quiet"])
                .cancel_on(&self.cancel)
        })
        .map_err(failure_of("checkout"))?;
        // Without it the worktree is just as right, and its first status is slower.
        let _ = claim.noting_locks(&added.location, || added.settle_index(root));

        let (Some(hook), Some(commit)) = (self.hook("post-checkout"), added.refs().head()?.id)
        else {
            return Ok(());
        };
        run_git(git, &added.location, claim, |command| {
            (command.args(["-c", HOOK_ALIAS, "gitward-hook"]).arg(&hook))
                .args([commit.kind().null(), commit].map(|id| id.to_string()))
                .arg("1")
                .deadline(PATIENCE)
                .cancel_on(&self.cancel)
        })
        .map_err(failure_of("post-checkout hook"))
    }

    /// A file that is no older than the index is read again by every status, since an edit in the
    /// same second would not show in its time. Dating such files one second back makes any edit
    /// show.
    fn settle_index(&self, root: &Path) -> Option<()> {
        let (path, hash) = (self.location.git_dir.join("index"), self.config.hash);
        let mut index = gix::index::File::at(path, hash, true, Default::default()).ok()?;
        let is_split = self.config.boolean("core.splitIndex") == Some(true);
        let is_shared = self.config.string("core.sharedRepository").is_some();
        if is_split || is_shared || index.is_sparse() {
            return None;
        }
        let written = u32::try_from(index.timestamp().unix_seconds()).ok()?;
        let earlier = SystemTime::UNIX_EPOCH + Duration::from_secs(written.checked_sub(1)?.into());
        let (entries, paths) = index.entries_mut_and_pathbacking();
        let racy = entries.par_iter_mut().filter(|entry| {
            matches!(entry.mode, Mode::FILE | Mode::FILE_EXECUTABLE)
                && entry.stat.mtime.secs >= written
        });
        racy.try_for_each(|entry| {
            let file = RepoPath::from_git(entry.path_in(paths)).on_disk(root);
            entry.stat = date_back(&file, &entry.stat, earlier)?;
            Some(())
        })?;
        // No id has changed, so the cached trees still hold.
        let options = write::Options {
            extensions: write::Extensions::AllUnconditionally,
            skip_hash: false,
        };
        index.write(options, Default::default()).ok()
    }
}

/// The file's new metadata. `None` if it is no longer as it was `noted`.
fn date_back(path: &Path, noted: &Stat, time: SystemTime) -> Option<Stat> {
    let file = File::options().read(true).write(cfg!(windows)).open(path);
    let file = file.ok()?;
    let stat = || Stat::from_fs(&gix::index::fs::Metadata::from_file(&file).ok()?).ok();
    stat().filter(|now| (now.mtime, now.size) == (noted.mtime, noted.size))?;
    file.set_modified(time).ok()?;
    stat()
}

/// For `map_err`: says which step failed, as a hook may fail without a word.
fn failure_of(step: &str) -> impl FnOnce(ChangeError) -> ChangeError {
    move |error| match error {
        ChangeError::Git(GitError::Failed(output)) => ChangeError::Failed {
            command: step.to_owned(),
            output,
        },
        other => other,
    }
}
