//! The message of the commit that an operation stopped at, without what git added for the editor.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::Result;
use super::comments::Comments;
use super::unfinished::{Backend, Unfinished};
use crate::OperationKind;

const SCISSORS: &str = " ------------------------ >8 ------------------------\n";
/// How the comments begin that git puts in a message that it words itself.
const PROMPTS: [&str; 4] = [" By ", " Via ", " gpg: ", " *** SAY WHY "];

impl Unfinished<'_> {
    /// `None` if git has prepared none, as at a `break`.
    pub fn kept_message(&self) -> Result<Option<Vec<u8>>> {
        let of_merge = || self.repo.state_folder().bytes("MERGE_MSG");
        let prepared = match self.backend {
            Backend::Patches => return Ok(self.state.bytes("final-commit")),
            Backend::Todo if self.is_folding() => return self.folded_message(),
            Backend::Todo => self.state.bytes("message"),
            Backend::Merge | Backend::Picks => of_merge(),
        };
        let Some(prepared) = prepared else {
            return Ok(None);
        };
        let message = without_conflict_list(&prepared);
        if let OperationKind::Merge | OperationKind::Revert = self.operation.kind {
            let comments = Comments::among(self.repo, &[]);
            let is_prompt = |text: &[u8]| PROMPTS.iter().any(|start| text.starts_with_str(start));
            let lines = message.lines_with_terminator();
            let kept = lines.filter(|line| !comments.text_of(line).is_some_and(is_prompt));
            return Ok(Some(tidied(kept)));
        }
        // The original may end in a list of conflicts of its own, or lack the last newline.
        let original = self.commit().map(|id| self.repo.objects.commit(id));
        let original = original.transpose()?;
        let original = original.as_ref().map(|commit| commit.message());
        let is_same = |own: &&[u8]| {
            [&prepared, message]
                .iter()
                .any(|it| it.trim() == own.trim())
        };
        Ok(Some(original.filter(is_same).unwrap_or(message).to_vec()))
    }

    /// The message of `head` in the middle of a chain of squashes, without git's comments. Their
    /// sign may have been swapped, so they are told by being no author's line and no trailer.
    pub fn message_so_far(&self, head: ObjectId) -> Result<Vec<u8>> {
        let (originals, head) = (self.chain_messages()?, self.repo.objects.commit(head)?);
        let authored: BTreeSet<_> = originals.iter().flat_map(|it| it.lines()).collect();
        let is_kept = |line: &&[u8]| {
            let text = line.lines().next().unwrap_or_default();
            text.first().is_none_or(u8::is_ascii_alphanumeric) || authored.contains(text)
        };
        Ok(tidied(
            head.message().lines_with_terminator().filter(is_kept),
        ))
    }

    fn folded_message(&self) -> Result<Option<Vec<u8>>> {
        if let Some(of_fixups_alone) = self.state.bytes("message-fixup") {
            return Ok(Some(of_fixups_alone));
        }
        let comments = Comments::among(self.repo, &self.chain_messages()?);
        Ok(self.state.bytes("message-squash").map(|combined| {
            let lines = combined.lines_with_terminator();
            tidied(lines.filter(|line| comments.text_of(line).is_none()))
        }))
    }
}

/// Joins lines, with no blank one at either end or after another.
fn tidied<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut lines: Vec<_> = lines.collect();
    lines.dedup_by(|a, b| a.trim().is_empty() && b.trim().is_empty());
    [
        lines.concat().trim_start_with(|c| c == '\n').trim_end(),
        b"\n",
    ]
    .concat()
}

/// Cuts off git's closing list of conflicted files. Its comment sign is read from the list itself,
/// since the setting may be `auto`, or have changed.
fn without_conflict_list(message: &[u8]) -> &[u8] {
    let cut = || {
        let (before, files) = message.rsplit_once_str(" Conflicts:\n")?;
        let (text, sign) = before.rsplit_once_str("\n")?;
        let item = [sign, b"\t"].concat();
        if sign.is_empty() || !files.lines().all(|line| line.starts_with(&item)) {
            return None;
        }
        let scissors = text.rsplit_once_str(&[b"\n", sign, SCISSORS.as_bytes()].concat());
        let scissors = scissors.filter(|(_, rest)| rest.lines().all(|it| it.starts_with(sign)));
        Some(scissors.map_or(text, |(text, _)| text))
    };
    cut().unwrap_or(message)
}
