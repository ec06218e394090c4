//! Telling git's comments in a prepared message from the author's lines that only look like them.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use gix::bstr::ByteSlice;

use super::message::comment_sign;
use super::todo::{Todo, Verb};
use super::unfinished::{Backend, Unfinished};
use super::{ChangeError, Result};
use crate::Repo;
use crate::state_folder::StateFolder;

/// The files of a rebase that hold comments, from the git folder.
const COMMENTED_FILES: [&str; 5] = [
    "MERGE_MSG",
    "SQUASH_MSG",
    "rebase-merge/git-rebase-todo",
    "rebase-merge/message",
    "rebase-merge/message-squash",
];
const SPARE_SIGNS: [&str; 9] = [";", "%", "!", "^", "~", "|", "&", "@", "$"];

/// What starts a comment, and the lines that start so and are none.
#[derive(Clone, Debug, Hash)]
pub(super) struct Comments {
    sign: Vec<u8>,
    authored: BTreeSet<Vec<u8>>,
}

impl Comments {
    pub fn among(repo: &Repo, messages: &[Vec<u8>]) -> Self {
        let sign = comment_sign(&repo.config);
        let lines = messages.iter().flat_map(|message| message.lines());
        let authored = lines.filter(|line| line.starts_with(&sign));
        Self {
            authored: authored.map(Vec::from).collect(),
            sign,
        }
    }

    /// What follows the sign, if `line` is a comment.
    pub fn text_of<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let text = line.strip_prefix(&self.sign[..])?;
        (!self.authored.contains(line.lines().next()?)).then_some(text)
    }

    fn change_sign(&self, git_dir: &Path, sign: &[u8]) -> Result<()> {
        for name in COMMENTED_FILES {
            let Some(old) = StateFolder::new(git_dir).bytes(name) else {
                continue;
            };
            let lines = old.lines_with_terminator();
            let new =
                lines.flat_map(|line| self.text_of(line).map_or([&[], line], |it| [sign, it]));
            let file = git_dir.join(name);
            replace(&file, &new.collect::<Vec<_>>().concat())
                .map_err(ChangeError::writing(&file))?;
        }
        Ok(())
    }
}

fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let draft = file.with_extension("new");
    std::fs::write(&draft, content)?;
    std::fs::rename(draft, file)
}

/// Has git use another comment sign for one run. A reword or squash strips every line that starts
/// with the sign, which would take a subject such as `#123 fix` with it.
#[derive(Clone, Debug, Hash)]
pub(super) struct CommentSwap {
    usual: Comments,
    spare: &'static str,
}

impl CommentSwap {
    pub fn if_needed(rebase: &Unfinished<'_>, skips: bool) -> Result<Option<Self>> {
        let edits = rebase.remaining.iter().any(Todo::may_edit_message);
        let reuses_comments = skips && rebase.is_deep_in_chain() && !rebase.can_close_chain();
        if rebase.backend != Backend::Todo || !edits || reuses_comments {
            return Ok(None);
        }
        let mut messages = rebase.chain_messages()?;
        for commit in rebase.remaining.iter().filter_map(Todo::commit) {
            messages.push(rebase.repo.objects.commit(commit)?.message().to_vec());
        }
        let usual = Comments::among(rebase.repo, &messages);
        let lines = || messages.iter().flat_map(|message| message.lines());
        let is_free = |sign: &&str| !lines().any(|line| line.starts_with(sign.as_bytes()));
        let spare = SPARE_SIGNS.into_iter().find(is_free);
        let spare = spare.filter(|_| !usual.authored.is_empty());
        Ok(spare.map(|spare| Self { usual, spare }))
    }

    /// The setting for git, as `-c` takes it.
    pub fn setting(&self) -> String {
        format!("core.commentChar={}", self.spare)
    }

    /// Runs `git` with the rebase's files in the spare sign, and leaves them in the usual one, so
    /// that plain git can take over.
    pub fn around<T>(&self, git_dir: &Path, git: impl FnOnce() -> Result<T>) -> Result<T> {
        let spare = Comments {
            sign: self.spare.into(),
            authored: BTreeSet::new(),
        };
        let ran = (self.usual.change_sign(git_dir, &spare.sign)).and_then(|()| git());
        spare.change_sign(git_dir, &self.usual.sign).and(ran)
    }
}

impl Unfinished<'_> {
    /// Whether it stopped at a squash or fixup after another. The message of `HEAD` then has git's
    /// comments in it.
    pub fn is_deep_in_chain(&self) -> bool {
        (self.state.text("current-fixups")).is_some_and(|steps| steps.lines().count() > 1)
    }

    /// Whether a skip can amend `HEAD` itself. If the chain goes on after a skipped squash, only git
    /// can take that step's message out again.
    pub fn can_close_chain(&self) -> bool {
        let next = (self.remaining.iter()).find(|step| **step != Todo::Dropped);
        let done = self.state.text("done").unwrap_or_default();
        let last = done.lines().last().unwrap_or_default();
        let adds_no_message = last.starts_with('f')
            && !last
                .split(' ')
                .nth(1)
                .is_some_and(|word| word.starts_with('-'));
        adds_no_message || !matches!(next, Some(Todo::Apply(Verb::Fold, _)))
    }

    /// The authors' own messages for the commit that a rebase is building.
    pub fn chain_messages(&self) -> Result<Vec<Vec<u8>>> {
        let mut commits = Vec::new();
        for step in Todo::read(self.repo, &self.state, "done").iter().rev() {
            commits.extend(step.commit());
            if step.commit().is_some() && !matches!(step, Todo::Apply(Verb::Fold, _)) {
                break;
            }
        }
        if !self.is_deep_in_chain() {
            commits.extend(self.repo.refs().head()?.id);
        }
        let message = |id| Ok(self.repo.objects.commit(id)?.message().to_vec());
        commits.into_iter().map(message).collect()
    }
}
