//! The pieces of work that a plan consists of.

use std::ffi::OsString;

use super::comments::CommentSwap;
use crate::objects::Entry;
use crate::{ObjectId, RepoPath};

#[derive(Clone, Debug, Hash)]
pub(super) enum Step {
    Git(GitStep),
    /// Removes this entry from the stash list, wherever it is by then, unless there are conflicts.
    DropStash(ObjectId),
    /// Replaces a regular file of the worktree, or creates it with the folders above it.
    WriteFile {
        path: RepoPath,
        content: Vec<u8>,
        executable: bool,
    },
}

/// One run of git in the worktree's root.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct GitStep {
    pub command: &'static str,
    /// Settings for this run, as `-c` takes them.
    pub config: Vec<String>,
    pub args: Vec<OsString>,
    /// Options that name a file, such as `--file`, each with what the file holds. They come before
    /// `args`. Text of any length and content passes this way.
    pub files: Vec<(&'static str, Vec<u8>)>,
    pub input: Option<Vec<u8>>,
    /// Whether stopping at new conflicts is a result, although git reports it as a failure.
    pub may_conflict: bool,
    /// Whether the same goes for the other stops that an operation makes for its user.
    pub may_pause: bool,
    pub env: Vec<(&'static str, OsString)>,
    pub comments: Option<CommentSwap>,
}

impl GitStep {
    pub fn new(command: &'static str, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            command,
            args: args.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Runs `git update-index` on exactly these index entries.
    pub fn update_index(options: &[&str], paths: Vec<&RepoPath>) -> Self {
        Self::new("update-index", options).on_entries(paths)
    }

    /// Hands exactly these index entries to a command that reads their names from stdin.
    pub fn on_entries(mut self, paths: Vec<&RepoPath>) -> Self {
        let names = paths.iter().flat_map(|path| [path.as_ref(), b"\0"]);
        self.input = Some(names.flatten().copied().collect());
        self.args.extend(["-z", "--stdin"].map(OsString::from));
        self
    }

    /// Puts these entries in the index. `None` removes a path, with every side of its conflict.
    pub fn set_entries(hash: gix::hash::Kind, entries: &[(&RepoPath, Option<Entry>)]) -> Self {
        let line = |(path, entry): &(&RepoPath, Option<Entry>)| {
            let (mode, id) = entry.map_or((0, hash.null()), |it| (it.mode as u16, it.id));
            [format!("{mode:o} {id}\t").as_bytes(), path.as_bstr(), b"\0"].concat()
        };
        Self {
            input: Some(entries.iter().flat_map(line).collect()),
            ..Self::new("update-index", ["-z", "--index-info"])
        }
    }

    /// Limits the command to exactly these files or folders.
    pub fn on_paths<'a>(mut self, paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        let specs =
            (paths.into_iter()).map(|path| [b":(top,literal)", path.as_ref(), b"\0"].concat());
        self.files
            .push(("--pathspec-from-file", specs.flatten().collect()));
        self.args.insert(0, "--pathspec-file-nul".into());
        self
    }
}

impl From<GitStep> for Step {
    fn from(step: GitStep) -> Self {
        Self::Git(step)
    }
}
