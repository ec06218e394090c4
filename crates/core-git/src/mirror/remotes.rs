//! Asking repositories for their refs, with no relay involved.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use gitward_host::{Cancel, Output, Program};
use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use super::local_target::is_unfinished;
use super::{MirrorError, RefMap, RemoteUrl, Result, is_mirrored};
use crate::git_program::{self, GitError, GitProgram};
use crate::{Engine, Location};

/// Room for millions of refs.
pub(super) const OUTPUT_LIMIT: usize = 512 << 20;

/// How long a remote may keep us waiting.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    /// For its list of refs, retries included. The default is 20 seconds.
    pub listing: Duration,
    /// Without any progress during a transfer. The default is five minutes.
    pub stall: Duration,
    /// Before the first of three retries. The default is a quarter of a second.
    pub backoff: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            listing: Duration::from_secs(20),
            stall: Duration::from_secs(300),
            backoff: Duration::from_millis(250),
        }
    }
}

/// A repository's branches, tags and notes at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The refs.
    pub refs: RefMap,
    /// The full name of the branch that `HEAD` names, if that is known.
    pub head: Option<BString>,
}

/// The way to other repositories: in process for the refs of local ones, otherwise through git.
#[derive(Clone, Default)]
pub struct Remotes {
    /// Reads local repositories.
    pub engine: Engine,
    /// Does everything else.
    pub git: GitProgram,
    /// Bounds the waiting.
    pub timeouts: Timeouts,
    /// Stops whatever is under way.
    pub cancel: Cancel,
}

impl Remotes {
    /// Asks a repository for its refs. `neutral` is a folder outside any repository, to run git in.
    pub fn list(&self, url: &RemoteUrl, neutral: &Path) -> Result<Listing> {
        if let Some(folder) = url.folder() {
            return self.list_local(&folder);
        }
        let start = Instant::now();
        // Version 0 lists in one request, where version 2 takes two.
        let git = |subcommand| -> Result<Program<'_>> {
            let git = (self.command(neutral)?)
                .env(
                    "GIT_CEILING_DIRECTORIES",
                    neutral.parent().unwrap_or(neutral),
                )
                .deadline(self.timeouts.listing.saturating_sub(start.elapsed()))
                .args(["-c", "protocol.version=0"]);
            Ok(url.logged_in(git, subcommand))
        };
        let output = self.retrying(|| {
            // `ls-remote` would only start the helper, at the cost of two more processes.
            if let Some(helper) = url.http_helper() {
                match run_at(url, git(helper)?.arg(url.argument()).input(b"list\n\n")) {
                    Err(error) if is_not_http(&error.to_string()) => {}
                    outcome => return outcome,
                }
            }
            run_at(
                url,
                git("ls-remote")?
                    .args(["--symref", "--"])
                    .arg(url.argument()),
            )
        })?;
        parse_listing(output.stdout.bytes())
    }

    pub(super) fn list_local(&self, folder: &Path) -> Result<Listing> {
        if is_unfinished(folder) {
            return Err(MirrorError::Missing(folder.into()));
        }
        let Some(location) = Location::at(folder) else {
            return Err(
                match fs::read_dir(folder).map(|mut entries| entries.next()) {
                    Ok(None) => MirrorError::Missing(folder.into()),
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {
                        MirrorError::Missing(folder.into())
                    }
                    _ => MirrorError::NotARepository(folder.into()),
                },
            );
        };
        let repo = self.engine.open(location.top())?;
        let (all, head) = (repo.refs().all()?, repo.refs().head()?);
        let mirrored = all.iter().filter(|found| is_mirrored(&found.name));
        Ok(Listing {
            refs: mirrored
                .map(|found| (found.name.clone(), found.id))
                .collect(),
            head: head.branch,
        })
    }

    pub(super) fn init<'a>(&self, parent: &Path, sample: ObjectId) -> Result<Program<'a>> {
        let format = format!("--object-format={}", sample.kind());
        Ok(self
            .command(parent)?
            .args(["init", "--quiet", "--bare", "--template=", &format]))
    }

    pub(super) fn command<'a>(&self, folder: &Path) -> Result<Program<'a>> {
        let git = self.git.command(folder)?;
        Ok(git.cancel_on(&self.cancel).output_limit(OUTPUT_LIMIT))
    }
}

/// Runs a command that talks to `url` and must succeed.
pub(super) fn run_at(url: &RemoteUrl, git: Program<'_>) -> Result<Output> {
    let output = git_program::run(git).map_err(|error| redacted(url, error))?;
    if output.stdout.is_truncated() {
        return Err(GitError::Failed("the remote's answer is too long".into()).into());
    }
    Ok(output)
}

pub(super) fn redacted(url: &RemoteUrl, error: GitError) -> MirrorError {
    match error {
        GitError::Failed(reason) => GitError::Failed(url.redact(&reason)).into(),
        other => other.into(),
    }
}

/// Whether the HTTP helper was given another kind of URL, as a `url.*.insteadOf` setting can cause.
pub(super) fn is_not_http(said: &str) -> bool {
    let url = said.split_once("unable to access '").map(|(_, url)| url);
    url.is_some_and(|url| !url.starts_with("http://") && !url.starts_with("https://"))
        || said.contains("url has no scheme")
}

/// Reads what `ls-remote --symref` or a remote helper's `list` prints.
pub(super) fn parse_listing(printed: &[u8]) -> Result<Listing> {
    let mut listing = Listing::default();
    let split = |line| <[u8]>::split_once_str(line, "\t").or_else(|| line.split_once_str(" "));
    let is_valid =
        |name: &[u8]| is_mirrored(name) && gix::validate::reference::name(name.as_bstr()).is_ok();
    for (value, name) in printed.lines().filter_map(split) {
        if let Some(branch) = value.strip_prefix(b"ref: ").or(value.strip_prefix(b"@")) {
            if name == b"HEAD" && is_valid(branch) {
                listing.head = Some(branch.into());
            }
        // The check also drops the `^{}` lines of annotated tags.
        } else if is_valid(name) {
            let id =
                ObjectId::from_hex(value).map_err(|error| GitError::Failed(error.to_string()))?;
            listing.refs.insert(name.into(), id);
        }
    }
    Ok(listing)
}

#[cfg(test)]
mod tests {
    use gitward_testkit::{TestRepo, garbled, jumble, trials};

    use super::*;

    #[test]
    fn any_listing_reads_as_its_refs_and_a_garbled_one_gives_only_valid_names() {
        const PIECES: [&str; 7] = ["HEAD", "é", "\u{a0}", "@", "'", "x/y", "refs/heads/z"];
        let repo = TestRepo::base();
        repo.git(&["tag", "--annotate", "--message=v", "v"]);
        repo.git(&["update-ref", "refs/pull/1/head", "HEAD"]);
        let id_of = |name| ObjectId::from_hex(repo.git(&["rev-parse", name]).as_bytes()).unwrap();
        let (commit, tag) = (id_of("HEAD"), id_of("v"));
        let mut expected = Listing::default();
        expected.refs.insert("refs/heads/main".into(), commit);
        expected.refs.insert("refs/tags/v".into(), tag);
        for (seed, mut rng) in trials(10) {
            let name = format!("refs/heads/{}-", jumble(&PIECES, 2, &mut rng));
            repo.git(&["update-ref", &name, "HEAD"]);
            repo.git(&["symbolic-ref", "HEAD", &name]);
            expected.refs.insert(name.as_str().into(), commit);
            expected.head = Some(name.into());
            let printed = repo.git_bytes(&["ls-remote", "--symref", "."]);
            assert_eq!(parse_listing(&printed).unwrap(), expected, "seed {seed}");
            let spoilt = (0..20).filter_map(|_| parse_listing(&garbled(&printed, &mut rng)).ok());
            for name in spoilt.flat_map(|it| it.refs.into_keys().chain(it.head)) {
                let is_valid = gix::validate::reference::name(name.as_bstr()).is_ok();
                assert!(
                    is_valid && name.starts_with(b"refs/"),
                    "seed {seed}: {name:?}"
                );
            }
        }
    }
}
