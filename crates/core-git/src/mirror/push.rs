//! Pushing under leases.

use std::collections::HashMap;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use super::remotes::redacted;
use super::{MirrorError, Relay, RemoteUrl, Result};
use crate::git_program::{self, GitError};

/// `git push` takes refs as arguments only, and the system limits their total size.
const ARGUMENT_BYTES: usize = if cfg!(windows) { 24_000 } else { 400_000 };
/// What a ref's two arguments take, besides its name: an option, two ids and two pointers.
const BYTES_PER_REF: usize = 170;

/// A change to one ref of a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RefUpdate {
    /// The full name.
    pub name: BString,
    /// What the target must still hold; `None` if it must not have the ref.
    pub lease: Option<ObjectId>,
    /// What it is to hold; `None` deletes the ref.
    pub new: Option<ObjectId>,
}

/// A ref that the target did not take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The full name.
    pub name: BString,
    /// git's summary, such as `[remote rejected] (hook declined)`.
    pub reason: String,
}

/// What became of a push. With no rejection and no failure, every update was accepted.
#[derive(Debug, Default)]
pub struct PushReport {
    /// The updates that the target confirmed.
    pub accepted: Vec<RefUpdate>,
    /// Those that it refused.
    pub rejected: Vec<Rejection>,
    /// What it printed as it refused them.
    pub explanation: String,
    /// What kept the rest from being answered.
    pub failure: Option<MirrorError>,
}

impl Relay<'_> {
    /// Applies `updates` to `target`. A refused ref does not stop the others.
    pub fn push(&self, target: &RemoteUrl, updates: &[RefUpdate]) -> PushReport {
        let mut report = PushReport::default();
        let longest = updates.iter().map(|update| update.name.len()).max();
        let batch_size = ARGUMENT_BYTES / (2 * longest.unwrap_or(0) + BYTES_PER_REF);
        let mut batches = updates.chunks(batch_size.max(1));
        let outcome = batches.try_for_each(|batch| self.push_batch(target, batch, &mut report));
        PushReport {
            failure: outcome.err(),
            ..report
        }
    }

    fn push_batch(
        &self,
        target: &RemoteUrl,
        batch: &[RefUpdate],
        report: &mut PushReport,
    ) -> Result<()> {
        let hex = |id: Option<ObjectId>| id.map(|id| id.to_string()).unwrap_or_default();
        let argument = |before: String, name: &BString, after: String| {
            let bytes = [before.as_bytes(), name, after.as_bytes()].concat();
            bytes.to_os_str_lossy().into_owned()
        };
        let lease = |u: &RefUpdate| {
            argument(
                "--force-with-lease=".into(),
                &u.name,
                format!(":{}", hex(u.lease)),
            )
        };
        let refspec = |u: &RefUpdate| argument(format!("{}:", hex(u.new)), &u.name, String::new());
        let output = (self.transfer(target, "push")?)
            .args([
                "--porcelain",
                "--no-verify",
                "--no-follow-tags",
                "--no-signed",
            ])
            .arg("--no-force-if-includes")
            .args(batch.iter().map(lease))
            .arg("--")
            .arg(target.argument())
            .args(batch.iter().map(refspec))
            .run()
            .map_err(GitError::from)?;

        let verdicts: HashMap<_, _> = output
            .stdout
            .bytes()
            .lines()
            .filter_map(parse_verdict)
            .collect();
        let mut all_answered = true;
        for update in batch {
            match verdicts.get(update.name.as_slice()) {
                Some(Ok(())) => report.accepted.push(update.clone()),
                Some(Err(summary)) => report.rejected.push(Rejection {
                    name: update.name.clone(),
                    reason: target.redact(&summary.to_str_lossy()),
                }),
                None => all_answered = false,
            }
        }
        let explanation = target.redact(&git_program::reason(&output.stderr.text()));
        if !all_answered {
            git_program::check(&output).map_err(|error| redacted(target, error))?;
            return Err(GitError::Failed(explanation).into());
        }
        if !output.success() {
            report.explanation = explanation;
        }
        Ok(())
    }
}

type Verdict<'a> = std::result::Result<(), &'a [u8]>;

/// Reads `FLAG <tab> FROM:TO <tab> SUMMARY`.
fn parse_verdict(line: &[u8]) -> Option<(&[u8], Verdict<'_>)> {
    let (flag, rest) = line.split_once_str("\t")?;
    let (refspec, summary) = rest.split_once_str("\t")?;
    let (_, name) = refspec.split_once_str(":")?;
    let accepted = matches!(flag, b" " | b"+" | b"-" | b"*" | b"=");
    Some((name, accepted.then_some(()).ok_or(summary)))
}
