//! One push, and what the target answered.

use std::collections::HashMap;

use gitward_host::{Output, Program};
use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use super::remotes::redacted;
use super::{RefUpdate, Relay, RemoteUrl, Result, fault};
use crate::git_program::{self, GitError};

/// The answers by ref name: nothing if it was taken, or else git's summary.
pub(super) type Verdicts = HashMap<BString, Option<String>>;

/// What a target made of one push.
#[derive(Default)]
pub(super) struct Answer {
    pub accepted: Vec<RefUpdate>,
    /// Each with git's summary.
    pub refused: Vec<(RefUpdate, String)>,
    pub said: String,
    pub too_large: bool,
}

impl<'a> Relay<'a> {
    /// Pushes `batch`, again if the network fails.
    pub(super) fn send(&self, target: &RemoteUrl, batch: &[RefUpdate]) -> Result<Answer> {
        self.remotes.retrying(|| {
            let (output, verdicts) = if super::bulk::suits(batch) {
                self.send_in_bulk(target, batch)?
            } else {
                self.send_by_name(target, batch)?
            };
            Answer::read(target, batch, &output, &verdicts)
        })
    }

    /// `git push`, with nothing added by the user's configuration.
    pub(super) fn plain_push(git: Program<'a>) -> Program<'a> {
        git.args(["--porcelain", "--no-verify", "--no-follow-tags"])
            .args(["--no-signed", "--no-force-if-includes"])
    }

    pub(super) fn send_by_name(
        &self,
        target: &RemoteUrl,
        batch: &[RefUpdate],
    ) -> Result<(Output, Verdicts)> {
        let hex = |id: Option<ObjectId>| id.map(|id| id.to_string()).unwrap_or_default();
        let around = |before: &str, name: &BString, after: &str| {
            let bytes = [before.as_bytes(), name, after.as_bytes()].concat();
            bytes.to_os_str_lossy().into_owned()
        };
        let lease = |u: &RefUpdate| {
            around(
                "--force-with-lease=",
                &u.name,
                &format!(":{}", hex(u.lease)),
            )
        };
        let refspec = |u: &RefUpdate| around(&format!("{}:", hex(u.new)), &u.name, "");
        let git = Self::plain_push(self.transfer(target, "push")?)
            .args(batch.iter().map(lease))
            .arg("--")
            .arg(target.argument())
            .args(batch.iter().map(refspec));
        run_porcelain(git)
    }
}

pub(super) fn run_porcelain(git: Program<'_>) -> Result<(Output, Verdicts)> {
    let output = git.run().map_err(GitError::from)?;
    let lines = output.stdout.bytes().lines();
    let verdicts = lines.filter_map(parse_verdict).collect();
    Ok((output, verdicts))
}

impl Answer {
    fn read(
        target: &RemoteUrl,
        batch: &[RefUpdate],
        output: &Output,
        verdicts: &Verdicts,
    ) -> Result<Self> {
        let stderr = output.stderr.text();
        let mut answer = Self {
            said: target.redact(&remote_words(&stderr)),
            too_large: fault::is_too_large(&stderr),
            ..Self::default()
        };
        for update in batch {
            let summary = match verdicts.get(&update.name) {
                Some(None) => {
                    answer.accepted.push(update.clone());
                    continue;
                }
                Some(Some(summary)) => target.redact(summary),
                None if answer.too_large => "[remote rejected] (too large)".into(),
                None => {
                    git_program::check(output).map_err(|error| redacted(target, error))?;
                    return Err(GitError::Failed(answer.said).into());
                }
            };
            answer.refused.push((update.clone(), summary));
        }
        answer.too_large &= !answer.refused.is_empty();
        Ok(answer)
    }
}

/// What the remote itself printed, or git's words if it printed nothing.
fn remote_words(stderr: &str) -> String {
    let lines = stderr.split(['\r', '\n']);
    let theirs: Vec<_> = lines.filter(|line| line.starts_with("remote:")).collect();
    let gits = stderr.split(super::bulk::STAGE_COMPLAINT).next();
    Some(git_program::reason(&theirs.join("\n")))
        .filter(|words| !words.is_empty())
        .unwrap_or_else(|| git_program::reason(gits.unwrap_or(stderr)))
}

/// Reads `FLAG <tab> FROM:TO <tab> SUMMARY`. A `[remote failure]` is the lack of an answer.
fn parse_verdict(line: &[u8]) -> Option<(BString, Option<String>)> {
    let (flag, rest) = line.split_once_str("\t")?;
    let (refspec, summary) = rest.split_once_str("\t")?;
    let (_, name) = refspec.split_once_str(":")?;
    let refusal = match flag {
        b"!" => Some(summary.to_str_lossy().into_owned()),
        b" " | b"+" | b"-" | b"*" | b"=" => None,
        _ => return None,
    };
    (!summary.starts_with(b"[remote failure]")).then(|| (name.into(), refusal))
}

#[cfg(test)]
mod tests {
    use gitward_testkit::{TestRepo, garbled, jumble, trials};

    use super::*;

    #[test]
    fn the_verdicts_of_any_push_say_what_the_target_took() {
        let source = TestRepo::fork();
        let target = TestRepo::init(source.sandbox(), "target", &["--bare"]);
        let tips = ["main", "t", "main~"].map(|name| source.git(&["rev-parse", name]));
        let mut refused = 0;
        for (seed, mut rng) in trials(12) {
            let wishes = ["0", "1", "2", "3"].map(|number| {
                let odd = jumble(&["!", "é", "\u{a0}", "\"", "(", "="], 1, &mut rng);
                (format!("refs/heads/{odd}{number}"), &tips[rng.usize(..3)])
            });
            let mut push = source.git_command(&["push", "--porcelain", "../target"]);
            push.args(wishes.iter().map(|(name, tip)| format!("{tip}:{name}")));
            let printed = push.output().unwrap().stdout;
            let verdicts: Verdicts = printed.lines().filter_map(parse_verdict).collect();
            assert_eq!(verdicts.len(), wishes.len(), "seed {seed}");
            for (name, tip) in wishes {
                let is_there = target.git(&["rev-parse", &name]) == *tip;
                assert_eq!(
                    verdicts[&BString::from(name)].is_none(),
                    is_there,
                    "seed {seed}"
                );
                refused += usize::from(!is_there);
            }
        }
        assert!(refused > 0);
    }

    #[test]
    fn only_a_flag_of_success_counts_as_taken() {
        let refusal = b"!\t1234:refs/heads/a\t[remote rejected] (hook declined)";
        for (seed, mut rng) in trials(2000) {
            let line = garbled(refusal, &mut rng);
            if let Some((_, None)) = parse_verdict(&line) {
                assert!(
                    b" +-*=".contains(&line[0]) && line[1] == b'\t',
                    "seed {seed}"
                );
            }
        }
    }
}
