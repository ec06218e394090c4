//! The bare repository that everything passes through.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gitward_host::{FileLock, Program};
use gix::ObjectId;
use walkdir::WalkDir;

use super::local_fetch::INCOMING;
use super::mend::succeeded;
use super::relay_refs::UNFINISHED;
use super::remotes::run_at;
use super::seal::git_files;
use super::{MIRRORED, MirrorError, RefMap, RemoteUrl, Remotes, Result};
use crate::git_program;

/// A file that only our relays have.
pub(super) const MARKER: &str = "gitward-relay";
/// Where a target's refs are put to be looked at.
pub(super) const SEEN: &str = "refs/gitward/seen/";
/// The default of git's own `gc.autoPackLimit`.
const MOST_PACKS: usize = 50;
/// Few, because every sync looks at each file of the relay.
const MOST_LOOSE_OBJECTS: usize = 100;

/// A relay, in the sole use of whoever holds its lock.
pub struct Relay<'a> {
    pub(super) remotes: &'a Remotes,
    pub(super) lock: &'a FileLock,
    pub(super) folder: PathBuf,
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
        let writing = || MirrorError::writing(folder);
        if !Self::is_at(folder) {
            fs::create_dir_all(folder).map_err(writing())?;
            if fs::read_dir(folder)?.next().is_some() {
                return Err(MirrorError::relay(format!(
                    "{} is not a relay",
                    folder.display()
                )));
            }
            // First, so that a half-made relay is still known as ours.
            fs::write(folder.join(MARKER), "").map_err(writing())?;
        }
        clear_leftovers(folder).map_err(writing())?;
        lay_out(folder, sample.kind()).map_err(writing())?;
        Ok(Self::taking_over(remotes, lock, folder))
    }

    fn taking_over(remotes: &'a Remotes, lock: &'a FileLock, folder: &Path) -> Self {
        let relay = Self {
            remotes,
            lock,
            folder: folder.into(),
        };
        relay.clear_target_locks();
        relay
    }

    /// The relay in `folder`, if it was [sealed](Self::seal) for `source` and has not changed since.
    pub fn sealed_for(
        remotes: &'a Remotes,
        lock: &'a FileLock,
        folder: &Path,
        source: &RefMap,
    ) -> Option<Self> {
        Some(Self::taking_over(remotes, lock, folder)).filter(|relay| relay.is_sealed_for(source))
    }

    /// How it reaches other repositories.
    pub fn remotes(&self) -> &'a Remotes {
        self.remotes
    }

    /// The source's refs, as last fetched.
    pub fn refs(&self) -> Result<RefMap> {
        Ok(self.remotes.list_local(&self.folder)?.refs)
    }

    /// Makes the relay's branches, tags and notes those of `source`.
    pub fn fetch(&self, source: &RemoteUrl) -> Result<()> {
        // Where the short way fails, git's own either copes or says best what is wrong.
        let local = source.folder().map(|folder| self.fetch_local(&folder));
        if !local.map_or(Ok(false), succeeded)? {
            self.fetch_into(source, "refs/")?;
        }
        Ok(())
    }

    /// Fetches the objects of `target`, so that its history can be examined. They stay until the
    /// next [`pin`](Self::pin). `label` tells it from other targets.
    pub fn fetch_objects(&self, target: &RemoteUrl, label: i64) -> Result<()> {
        self.fetch_into(target, &format!("{SEEN}{label}/"))
    }

    fn fetch_into(&self, from: &RemoteUrl, prefix: &str) -> Result<()> {
        self.remotes.retrying(|| self.fetch_once(from, prefix))
    }

    fn fetch_once(&self, from: &RemoteUrl, prefix: &str) -> Result<()> {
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

    /// Merges the packs and loose objects that fetches have left, once there are many.
    pub fn tidy(&self) -> Result<()> {
        let files = WalkDir::new(self.folder.join("objects")).min_depth(2);
        // Their names are an id less two digits. No other file there is named in hex alone.
        let mut loose = (files.into_iter().flatten())
            .filter(|file| hex::decode(file.file_name().as_encoded_bytes()).is_ok());
        if self.pack_indexes()?.len() > MOST_PACKS {
            git_program::run(self.command()?.args(["gc", "--quiet"]))?;
        } else if loose.nth(MOST_LOOSE_OBJECTS).is_some() {
            git_program::run(self.command()?.args(["repack", "--quiet", "-d", "-n"]))?;
        }
        Ok(())
    }

    pub(super) fn pack_indexes(&self) -> Result<Vec<PathBuf>> {
        let files = fs::read_dir(self.folder.join("objects/pack"))?.flatten();
        let paths = files.map(|file| file.path());
        Ok(paths
            .filter(|path| path.extension().is_some_and(|end| end == "idx"))
            .collect())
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

/// Writes whichever of a bare repository's few files and folders are missing.
pub(super) fn lay_out(folder: &Path, hash: gix::hash::Kind) -> std::io::Result<()> {
    for name in ["objects/pack", "refs"] {
        fs::create_dir_all(folder.join(name))?;
    }
    let format = match hash {
        gix::hash::Kind::Sha1 => "0\n".to_owned(),
        other => format!("1\n[extensions]\n\tobjectformat = {other}\n"),
    };
    let config = format!("[core]\n\tbare = true\n\trepositoryformatversion = {format}");
    for (name, content) in [("config", &*config), ("HEAD", "ref: refs/heads/main\n")] {
        let path = folder.join(name);
        if !path.metadata().is_ok_and(|found| found.len() > 0) {
            fs::write(path, content)?;
        }
    }
    Ok(())
}

/// With the relay's lock held, no git of ours is alive, so no lock or unfinished file is in use.
fn clear_leftovers(folder: &Path) -> std::io::Result<()> {
    let (packs, incoming) = (folder.join("objects/pack"), folder.join(INCOMING));
    for entry in git_files(folder) {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().as_encoded_bytes());
        let is_leftover = name.ends_with(b".lock")
            || path == folder.join(UNFINISHED)
            || path.starts_with(&incoming)
            || (path.starts_with(&packs) && name.starts_with(b"tmp_"));
        if is_leftover && !entry.file_type().is_dir() {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
