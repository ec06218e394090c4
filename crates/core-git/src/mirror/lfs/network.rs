//! Transfers through the git-lfs program.
//!
//! It runs in an empty scratch repository that shares the relay's LFS folder. There it finds no
//! committed `.lfsconfig` to send it elsewhere, and whatever settings or hooks it saves are dropped.

use std::collections::HashSet;
use std::fs;

use gitward_host::{Ending, Output, Program};
use gix::ObjectId;
use tempfile::TempDir;

use super::{LfsError, LfsObject, LfsObjects};
use crate::git_program::{self, GitError};
use crate::mirror::remotes::redacted;
use crate::mirror::{Relay, RemoteUrl, Result};

const REMOTE: &str = "gitward";
const WANTED: &str = "refs/heads/wanted";
/// Object ids are arguments, and the system limits their total size.
const UPLOAD_BATCH: usize = 400;

/// Whatever the user's own settings say, everything is sent to the remote itself, or it fails.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=hooks",
    "lfs.allowincompletepush=false",
    "lfs.locksverify=false",
    "lfs.remote.autodetect=false",
    "lfs.remote.searchall=false",
    "lfs.standalonetransferagent=",
    "lfs.transfer.maxretries=3",
];

/// What git-lfs prints when the batch API answers 404 or 501, or an ssh host lacks its command.
const NOT_OFFERED: [&str; 5] = [
    "batch response: Repository or object not found",
    "batch response: Not Implemented",
    "git-lfs-authenticate: command not found",
    "git-lfs-authenticate: not found",
    "unrecognized command 'git-lfs-authenticate",
];

/// Fetches `objects` into the relay. Those that the remote says it does not have are passed over.
pub(super) fn download(relay: &Relay<'_>, from: &RemoteUrl, objects: &LfsObjects) -> Result<()> {
    let session = Session::open(relay, from)?;
    // git-lfs fetches for commits only, so it gets one that holds just these pointers.
    let commit = commit_of(objects);
    let import = session.git()?.args(["fast-import", "--quiet"]);
    git_program::run(import.input(commit.as_bytes()))?;
    let output = session.lfs(["fetch", "--all", REMOTE, WANTED])?;

    let said = output.stderr.text();
    let is_gone = |line: &&str| line.contains("[404]") || line.contains("[410]");
    let gone = said.lines().filter(is_gone);
    let gone = gone.filter_map(|line| Some(line.split_once('[')?.1.split_once(']')?.0));
    let gone = HashSet::<_>::from_iter(gone);
    if (relay.lacking_lfs(objects).iter()).all(|object| gone.contains(object.oid())) {
        return Ok(());
    }
    session.check(&output)
}

/// The remote is asked about each object, and is sent those that it lacks.
pub(super) fn upload(relay: &Relay<'_>, to: &RemoteUrl, objects: &LfsObjects) -> Result<()> {
    let session = Session::open(relay, to)?;
    let ids = Vec::from_iter(objects.iter().map(LfsObject::oid));
    ids.chunks(UPLOAD_BATCH).try_for_each(|batch| {
        let command = ["push", "--object-id", REMOTE].into_iter();
        session.check(&session.lfs(command.chain(batch.iter().copied()))?)
    })
}

/// A `git fast-import` stream.
fn commit_of(objects: &LfsObjects) -> String {
    let files = objects.iter().map(|object| {
        let (name, pointer) = (object.oid(), object.pointer());
        format!("M 644 inline {name}\ndata {}\n{pointer}", pointer.len())
    });
    let header = format!("commit {WANTED}\ncommitter gitward <> 0 +0000\ndata 0\n");
    [header].into_iter().chain(files).collect()
}

struct Session<'a> {
    relay: &'a Relay<'a>,
    url: &'a RemoteUrl,
    scratch: TempDir,
    /// Set if the user's configuration names one LFS server for everything, to overrule it.
    endpoint: Option<String>,
}

impl<'a> Session<'a> {
    fn open(relay: &'a Relay<'a>, url: &'a RemoteUrl) -> Result<Self> {
        if url.to_string().starts_with("git://") {
            return Err(LfsError::NotOffered(url.to_string()).into());
        }
        let scratch = relay.lfs_folder().scratch()?;
        let sha1 = ObjectId::null(gix::hash::Kind::Sha1);
        git_program::run(relay.remotes.init(scratch.path(), sha1)?.arg("."))?;
        let mut session = Self {
            relay,
            url,
            scratch,
            endpoint: None,
        };
        let named = ["config", "--get-regexp", r"^lfs\.(push)?url$"];
        let named = session.git()?.args(named).run().map_err(GitError::from)?;
        session.endpoint = named.success().then(|| endpoint_of(url));
        Ok(session)
    }

    fn git(&self) -> Result<Program<'a>> {
        Ok(self.relay.command()?.current_dir(self.scratch.path()))
    }

    fn lfs<'s>(&self, arguments: impl IntoIterator<Item = &'s str>) -> Result<Output> {
        let (store, stall) = (self.relay.lfs_folder(), self.relay.remotes.timeouts.stall);
        let mut settings = Vec::from(SETTINGS.map(String::from));
        settings.push(format!("remote.{REMOTE}.url={}", self.url));
        settings.push(format!("lfs.activitytimeout={}", stall.as_secs().max(1)));
        if let Some(endpoint) = &self.endpoint {
            settings.extend(["url", "pushurl"].map(|key| format!("lfs.{key}={endpoint}")));
        }
        let git = (self.git()?.stall_after(stall))
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
            .arg("--config-env=lfs.storage=GITWARD_LFS_STORAGE")
            .env("GITWARD_LFS_STORAGE", store.root())
            .env("GIT_LFS_FORCE_PROGRESS", "1");
        let output = self.url.logged_in(git, "lfs").args(arguments).run();
        // A crash log lists git's settings, and the user name among them may be a token.
        fs::remove_dir_all(store.root().join("logs")).ok();
        Ok(output.map_err(GitError::from)?)
    }

    fn check(&self, output: &Output) -> Result<()> {
        let said = output.stderr.text();
        if matches!(output.ending, Ending::Exited(status) if !status.success()) {
            if said.contains("'lfs' is not a git command") {
                return Err(LfsError::ProgramMissing.into());
            }
            if NOT_OFFERED.iter().any(|sign| said.contains(sign)) {
                return Err(LfsError::NotOffered(self.url.to_string()).into());
            }
        }
        git_program::check(output).map_err(|error| redacted(self.url, error))
    }
}

/// As in git-lfs's "Server Discovery". An ssh host is asked for its endpoint.
fn endpoint_of(url: &RemoteUrl) -> String {
    let url = url.to_string();
    if !url.starts_with("http://") && !url.starts_with("https://") {
        return url;
    }
    let url = url.trim_end_matches('/');
    format!("{}.git/info/lfs", url.strip_suffix(".git").unwrap_or(url))
}
