//! The bare repository that everything passes through.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gitward_host::{FileLock, Program};
use gix::ObjectId;
use gix::lock::acquire::Fail;
use gix::refs::file::transaction::PackedRefs;
use gix::refs::transaction::{PreviousValue, RefEdit};

use super::remotes::run_at;
use super::{MIRRORED, MirrorError, RefMap, RemoteUrl, Remotes, Result, url};
use crate::git_program;

/// A file that only our relays have.
const MARKER: &str = "gitward-relay";
/// Pins are named by object id, so that no two can clash as `a` and `a/b` would.
const PINS: &str = "refs/gitward/agreed/";
/// Where a target's refs are put to be looked at.
const SEEN: &str = "refs/gitward/seen/";
/// The default of git's own `gc.autoPackLimit`.
const MOST_PACKS: usize = 50;
const REF_LOCK_WAIT: Fail = Fail::AfterDurationWithBackoff(Duration::from_secs(30));

/// A relay, in the sole use of whoever holds its lock.
pub struct Relay<'a> {
    remotes: &'a Remotes,
    lock: &'a FileLock,
    folder: PathBuf,
}

impl<'a> Relay<'a> {
    /// Whether `folder` is a relay, rather than somebody's own repository.
    pub fn is_at(folder: &Path) -> bool {
        folder.join(MARKER).is_file()
    }

    /// Opens the relay in `folder`, or creates it there to hold objects such as `sample`. Whatever
    /// a killed run left half done is cleared away; any other repository is refused.
    pub fn open(
        remotes: &'a Remotes,
        lock: &'a FileLock,
        folder: &Path,
        sample: ObjectId,
    ) -> Result<Self> {
        if !Self::is_at(folder) {
            fs::create_dir_all(folder)?;
            if fs::read_dir(folder)?.next().is_some() {
                return Err(MirrorError::relay(format!(
                    "{} is not a relay",
                    folder.display()
                )));
            }
            // First, so that a half-made relay is still known as ours.
            fs::write(folder.join(MARKER), "")?;
        }
        remove_stale_locks(folder)?;
        if url::locate(folder).is_none() {
            let init = remotes.init(folder, sample)?.holding(lock);
            git_program::run(init.env("GIT_DEFAULT_REF_FORMAT", "files").arg("."))?;
        }
        Ok(Self {
            remotes,
            lock,
            folder: folder.into(),
        })
    }

    /// The source's refs, as last fetched.
    pub fn refs(&self) -> Result<RefMap> {
        Ok(self.remotes.list_local(&self.folder)?.refs)
    }

    /// Makes the relay's branches, tags and notes those of `source`.
    pub fn fetch(&self, source: &RemoteUrl) -> Result<()> {
        self.fetch_into(source, "refs/")
    }

    /// Fetches the objects of `target`, so that its history can be examined. They stay until the
    /// next [`pin`](Self::pin). `label` tells it from other targets.
    pub fn fetch_objects(&self, target: &RemoteUrl, label: i64) -> Result<()> {
        self.fetch_into(target, &format!("{SEEN}{label}/"))
    }

    fn fetch_into(&self, from: &RemoteUrl, prefix: &str) -> Result<()> {
        let git = (self.transfer(from, "fetch")?)
            .args([
                "--prune",
                "--no-prune-tags",
                "--no-tags",
                "--no-write-fetch-head",
            ])
            .args(["--no-auto-gc", "--no-show-forced-updates", "--keep", "--"])
            .arg(from.argument())
            .args(MIRRORED.map(|kind| format!("+refs/{kind}/*:{prefix}{kind}/*")));
        run_at(from, git).map(drop)
    }

    /// Keeps exactly these objects from being collected, however the source's refs move. Those that
    /// the relay does not have are passed over.
    pub fn pin(&self, ids: &BTreeSet<ObjectId>) -> Result<()> {
        let mut missing = ids.clone();
        let mut edits = Vec::new();
        for found in self.remotes.engine.open(&self.folder)?.refs().all()?.iter() {
            let is_under = |prefix: &str| found.name.starts_with(prefix.as_bytes());
            if is_under(SEEN) || (is_under(PINS) && !missing.remove(&found.id)) {
                let name = found.name.clone().try_into().map_err(MirrorError::relay)?;
                edits.push(RefEdit::delete(name, PreviousValue::Any));
            }
        }
        if edits.is_empty() && missing.is_empty() {
            return Ok(());
        }
        let repo = self.repository()?;
        for id in missing.into_iter().filter(|id| repo.has_object(id)) {
            let name = format!("{PINS}{id}")
                .try_into()
                .map_err(MirrorError::relay)?;
            edits.push(RefEdit::update(name, id, PreviousValue::Any, ""));
        }
        let objects = Box::new(repo.objects.clone());
        let packed = PackedRefs::DeletionsAndNonSymbolicUpdatesRemoveLooseSourceReference(objects);
        let prepared = (repo.refs.transaction().packed_refs(packed))
            .prepare(edits, REF_LOCK_WAIT, REF_LOCK_WAIT)
            .map_err(MirrorError::relay)?;
        prepared.commit(None).map(drop).map_err(MirrorError::relay)
    }

    /// Merges the packs that fetches have left, once there are many.
    pub fn tidy(&self) -> Result<()> {
        let files = fs::read_dir(self.folder.join("objects/pack"))?.flatten();
        let packs = files.filter(|file| file.path().extension().is_some_and(|end| end == "pack"));
        if packs.count() > MOST_PACKS {
            git_program::run(self.command()?.args(["gc", "--quiet"]))?;
        }
        Ok(())
    }

    /// A `fetch` or `push` that may take any time, so long as it makes progress.
    pub(super) fn transfer(&self, url: &RemoteUrl, subcommand: &str) -> Result<Program<'a>> {
        let stall = self.remotes.timeouts.stall;
        // git's own limit still applies if we are killed and it lives on.
        let patience = format!("http.lowSpeedTime={}", stall.as_secs().saturating_mul(2));
        let git = self
            .command()?
            .args(["-c", "http.lowSpeedLimit=1", "-c", &patience]);
        let git = url.logged_in(git.stall_after(stall), subcommand);
        Ok(git.args(["--progress", "--recurse-submodules=no"]))
    }

    pub(super) fn command(&self) -> Result<Program<'a>> {
        let git = self.remotes.command(&self.folder)?.holding(self.lock);
        Ok(git.deadline(Duration::MAX).arg("--git-dir=."))
    }

    /// The relay as it is now. Later fetches are not seen.
    pub(super) fn repository(&self) -> Result<gix::Repository> {
        let options = gix::open::Options::isolated().open_path_as_is(true);
        let mut repo = gix::open_opts(&self.folder, options).map_err(MirrorError::relay)?;
        repo.objects.refresh_never();
        Ok(repo)
    }
}

/// With the relay's lock held, no git of ours is alive, so none of git's lock files is in use.
fn remove_stale_locks(folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            remove_stale_locks(&path)?;
        } else if path.extension().is_some_and(|end| end == "lock")
            || path.ends_with("packed-refs.new")
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
