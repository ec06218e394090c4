//! Pushing thousands of refs in linear time.
//!
//! git compares each refspec and each lease that names a ref with every ref on both sides. So the
//! refs are laid out in a throwaway repository that borrows the relay's objects, and one pattern
//! stands for them all. A ref that is to be deleted is laid out with the null id, which is how a
//! deletion is sent.

use std::fs;
use std::io::{self, Write};

use gitward_host::{Output, Program, Stream};
use gix::bstr::{BString, ByteSlice};
use tempfile::TempDir;

use super::remotes::{is_not_http, parse_listing};
use super::send::{Verdicts, run_porcelain};
use super::{RefUpdate, Relay, RemoteUrl, Result};
use crate::git_program::{self, GitError};

/// Up to this many are pushed by name.
const FEW: usize = 64;
const REFSPEC: &str = "refs/new/*:refs/*";

/// How git begins to say that it could not update the throwaway repository, as intended.
pub(super) const STAGE_COMPLAINT: &str = "error: Unable to create '";

/// Whether the target is to take all of the updates or none.
#[derive(Clone, Copy)]
struct Atomic(bool);

pub(super) fn suits(batch: &[RefUpdate]) -> bool {
    batch.len() > FEW
}

impl<'a> Relay<'a> {
    pub(super) fn send_in_bulk(
        &self,
        target: &RemoteUrl,
        batch: &[RefUpdate],
    ) -> Result<(Output, Verdicts)> {
        // One by one, the target would rewrite its whole list of refs for each deletion.
        if batch.iter().all(|update| update.new.is_none()) {
            let (output, verdicts) = self.send_staged(target, batch, Atomic(true))?;
            if (batch.iter()).all(|update| verdicts.get(&update.name) == Some(&None)) {
                return Ok((output, verdicts));
            }
        }
        self.send_staged(target, batch, Atomic(false))
    }

    fn send_staged(
        &self,
        target: &RemoteUrl,
        batch: &[RefUpdate],
        atomic: Atomic,
    ) -> Result<(Output, Verdicts)> {
        let stage = self.stage(batch)?;
        if let Some(helper) = target.http_helper() {
            let git = self.staged(&stage)?.args(["-c", "protocol.version=0"]);
            let git = target.logged_in(git, helper).arg(target.argument());
            let (output, verdicts) = converse(git, &stage, batch, atomic)?;
            if !is_not_http(&output.stderr.text()) {
                return Ok((output, verdicts));
            }
        }
        // With no value, a lease is on the remote-tracking ref, or on there being no such ref.
        let git = (self.staged(&stage)?)
            .args(["-c", "remote.gitward-target.fetch=refs/*:refs/lease/*"])
            .args(["-c", "core.packedRefsTimeout=0"])
            .arg("--config-env=remote.gitward-target.url=GITWARD_URL")
            .env("GITWARD_URL", target.argument());
        let git = Self::plain_push(target.logged_in(git, "push"))
            .args(["--progress", "--recurse-submodules=no"])
            .args(atomic.0.then_some("--atomic"))
            .args(["--force-with-lease", "gitward-target", REFSPEC]);
        run_porcelain(git)
    }

    fn stage(&self, batch: &[RefUpdate]) -> Result<TempDir> {
        let stage = TempDir::new()?;
        let repo = self.repository()?;
        let init = (self.remotes).init(stage.path(), repo.object_hash().null())?;
        git_program::run(init.env("GIT_DEFAULT_REF_FORMAT", "files").arg("."))?;
        let objects = std::path::absolute(repo.git_dir().join("objects"))?;
        let alternates = stage.path().join("objects/info/alternates");
        fs::write(alternates, objects.as_os_str().as_encoded_bytes())?;
        write_refs(&stage, batch.iter())?;
        // Or else git would rewrite that file once for each deleted ref, to drop its lease.
        fs::write(stage.path().join("packed-refs.lock"), "")?;
        Ok(stage)
    }

    fn staged(&self, stage: &TempDir) -> Result<Program<'a>> {
        // The variable keeps git from passing over the refs that name no object.
        let git = (self.command()?.current_dir(stage.path())).env("GIT_REF_PARANOIA", "1");
        Ok(git.stall_after(self.remotes.timeouts.stall))
    }
}

fn write_refs<'u>(stage: &TempDir, updates: impl Iterator<Item = &'u RefUpdate>) -> io::Result<()> {
    let mut packed = Vec::new();
    for update in updates {
        let name = update.name.strip_prefix(b"refs/").unwrap_or(&update.name);
        let new = update.new.or(update.lease.map(|id| id.kind().null()));
        for (folder, id) in [("new", new), ("lease", update.lease)] {
            if let Some(id) = id {
                packed.extend([format!("{id} refs/{folder}/").as_bytes(), name, b"\n"].concat());
            }
        }
    }
    fs::write(stage.path().join("packed-refs"), packed)
}

/// Talks to git's HTTP helper, for which `git push` would spell the pattern out again.
///
/// The leases are checked against the helper's listing. It sends the same values to the server as
/// the old ones, so a ref that moves later is refused there.
fn converse(
    git: Program<'_>,
    stage: &TempDir,
    batch: &[RefUpdate],
    Atomic(atomic): Atomic,
) -> Result<(Output, Verdicts)> {
    let (input, mut commands) = io::pipe()?;
    write!(
        commands,
        "option progress true\noption atomic {atomic}\nlist for-push\n"
    )?;
    let (mut commands, mut listed) = (Some(commands), Vec::new());
    let (mut verdicts, mut outcome) = (Verdicts::new(), Ok(()));
    let mut push = |listed: &[u8], mut commands: io::PipeWriter| -> Result<()> {
        let held = parse_listing(listed)?.refs;
        let (fresh, settled): (Vec<_>, Vec<_>) =
            (batch.iter()).partition(|update| held.get(&update.name) == update.lease.as_ref());
        for update in settled {
            let is_stale = held.get(&update.name) != update.new.as_ref();
            let refusal = is_stale.then(|| "[rejected] (stale info)".into());
            verdicts.insert(update.name.clone(), refusal);
        }
        write_refs(stage, fresh.into_iter())?;
        Ok(commands.write_all(format!("push +{REFSPEC}\n\n\n").as_bytes())?)
    };
    let git = git.input_from(input).on_output(|stream, bytes| {
        if stream == Stream::Stdout {
            listed.extend(bytes);
            if let Some(commands) = commands.take_if(|_| listed.ends_with(b"\n\n")) {
                outcome = push(&listed, commands);
            }
        }
    });
    let output = git.run().map_err(GitError::from)?;
    outcome?;
    verdicts.extend(output.stdout.bytes().lines().filter_map(parse_status));
    Ok((output, verdicts))
}

/// Reads `ok REF` or `error REF WHY`.
fn parse_status(line: &[u8]) -> Option<(BString, Option<String>)> {
    let mut words = line.splitn_str(3, " ");
    match (words.next()?, words.next()?, words.next()) {
        (b"ok", name, _) => Some((name.into(), None)),
        (b"error", name, Some(why)) if why != b"no match" && why != b"expecting report" => {
            let summary = format!("[remote rejected] ({})", why.as_bstr());
            Some((name.into(), Some(summary)))
        }
        _ => None,
    }
}
