//! What one conflicted file becomes.

use std::fmt;

use gix::bstr::ByteSlice;

use super::uncommitted::Uncommitted;
use super::{ChangeError, Result, Side};
use crate::conflicts::{Unmerged, markers};
use crate::diff::{LARGEST_COMPARED_FILE, Unstored, is_regular};
use crate::objects::{Entry, Mode};
use crate::worktree::disk::{Folder, Kind, Opened};
use crate::{Error, Repo, RepoPath};

/// What was asked for one file.
pub(super) enum Choice {
    Take(Side),
    Content(String),
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Take(Side::Ours) => "with our side",
            Self::Take(Side::Theirs) => "with their side",
            Self::Take(Side::Working) => "as it is on disk",
            Self::Take(Side::Delete) => "by deleting it",
            Self::Content(_) => "with new text",
        })
    }
}

pub(super) struct Settled {
    pub path: RepoPath,
    /// What the index will have.
    pub entry: Option<Entry>,
    pub how: How,
}

#[derive(PartialEq, Eq)]
pub(super) enum How {
    CheckOut,
    /// A folder on disk, such as a submodule's, is left as it is.
    IndexOnly,
    Remove,
    Add,
    Write(Vec<u8>),
}

impl Settled {
    /// Notes in `unstored` where to find content that git does not have yet.
    pub fn new(
        now: &Uncommitted<'_>,
        path: RepoPath,
        choice: &Choice,
        unstored: &mut Unstored,
    ) -> Result<Self> {
        let file = Conflict {
            repo: now.repo,
            on_disk: now.on_disk(&path)?,
            is_folder: now
                .repo
                .stat(&path)?
                .is_some_and(|it| it.kind == Kind::Folder),
            sides: Unmerged::of(&now.index, path.clone()),
        };
        let (entry, how) = match choice {
            Choice::Take(Side::Ours) => file.take(file.sides.ours)?,
            Choice::Take(Side::Theirs) => file.take(file.sides.theirs)?,
            Choice::Take(Side::Delete) => file.take(None)?,
            Choice::Take(Side::Working) => file.keep(unstored)?,
            Choice::Content(text) => file.write(text, unstored)?,
        };
        Ok(Self { path, entry, how })
    }

    pub fn writes_to_disk(&self) -> bool {
        !matches!(self.how, How::IndexOnly | How::Add)
    }
}

struct Conflict<'repo> {
    repo: &'repo Repo,
    sides: Unmerged,
    on_disk: Option<Entry>,
    is_folder: bool,
}

impl Conflict<'_> {
    fn take(&self, side: Option<Entry>) -> Result<(Option<Entry>, How)> {
        let how = match side {
            None if self.is_folder => How::IndexOnly,
            None => How::Remove,
            Some(entry) if self.is_folder && entry.mode == Mode::Commit => How::IndexOnly,
            Some(_) if self.is_folder => return Err(self.folder_in_the_way()),
            Some(_) => How::CheckOut,
        };
        if self.is_merged_in_index() {
            let content = self.stored(side)?;
            let blocks = markers::of_size(&content, self.marker_size()? + 1, [&[]; 3]);
            self.refuse_marker(blocks.first().map(|block| block.start_line))?;
        }
        Ok((side, how))
    }

    fn keep(&self, unstored: &mut Unstored) -> Result<(Option<Entry>, How)> {
        let path = &self.sides.path;
        let Some(entry) = self.on_disk else {
            return self.take(None);
        };
        if entry.mode == Mode::Commit {
            return self.take(self.on_disk);
        }
        if let Some(file) = self.repo.read_worktree_file(path)? {
            self.refuse_markers(&file.content)?;
        }
        unstored.add_from_disk(path, self.on_disk);
        Ok((self.on_disk, How::Add))
    }

    fn write(&self, text: &str, unstored: &mut Unstored) -> Result<(Option<Entry>, How)> {
        let (path, sides) = (&self.sides.path, [self.sides.ours, self.sides.theirs]);
        let modes = || {
            [self.on_disk]
                .into_iter()
                .chain(sides)
                .flatten()
                .map(|it| it.mode)
        };
        let mode = modes().find(|mode| is_regular(*mode));
        if mode.is_none() && modes().next().is_some() {
            return Err(self.not_text("is a symlink or a submodule"));
        }
        if self.is_folder {
            return Err(self.folder_in_the_way());
        }
        let (old, reader) = (self.raw()?, self.repo.worktree_reader()?);
        let is_encoded = (reader.attributes.of(path)?.value("working-tree-encoding")).is_some();
        if is_encoded || (text.contains(char::REPLACEMENT_CHARACTER) && !old.is_utf8()) {
            return Err(self.not_text("is not UTF-8, so this text would damage it"));
        }
        self.refuse_markers(text.as_bytes())?;
        let stored = reader.would_store(path, text.into())?;
        let mut content = text.as_bytes().to_vec();
        if old.contains_str("\r\n") && !text.contains('\r') {
            // Where git converts line endings, the file stays as git checks it out.
            let crlf = content.replace("\n", "\r\n");
            if reader.would_store(path, crlf.clone())? == stored {
                content = crlf;
            }
        }
        let entry = Entry {
            mode: mode.unwrap_or(Mode::Blob),
            id: unstored.add(self.repo, stored)?,
        };
        Ok((Some(entry), How::Write(content)))
    }

    /// For a file that was renamed two ways, the index holds the merged text, markers and all.
    fn is_merged_in_index(&self) -> bool {
        self.sides.base.is_none() && self.sides.ours.is_some() != self.sides.theirs.is_some()
    }

    fn refuse_markers(&self, content: &[u8]) -> Result<()> {
        let size = self.marker_size()?;
        let mut versions = [Vec::new(), Vec::new(), Vec::new()];
        let sides = [self.sides.base, self.sides.ours, self.sides.theirs];
        for (version, side) in versions.iter_mut().zip(sides) {
            *version = self.stored(side)?;
            if self.is_merged_in_index()
                && !markers::of_size(version, size + 1, [&[]; 3]).is_empty()
            {
                version.clear();
            }
        }
        self.refuse_marker(markers::leftover(
            content,
            size,
            versions.each_ref().map(Vec::as_slice),
        ))
    }

    fn refuse_marker(&self, line: Option<usize>) -> Result<()> {
        line.map_or(Ok(()), |line| {
            Err(ChangeError::refused(
                "conflict_markers",
                format!(
                    "{} would keep a conflict marker, at line {line}",
                    self.sides.path
                ),
                "Settle every block and remove its marker lines, then ask again.",
            ))
        })
    }

    fn marker_size(&self) -> Result<usize> {
        Ok(markers::size(
            &self.repo.attributes()?.of(&self.sides.path)?,
        ))
    }

    /// Empty unless the side is a regular file that is small enough to be merged as text.
    fn stored(&self, side: Option<Entry>) -> Result<Vec<u8>> {
        let objects = &self.repo.objects;
        Ok(match side.filter(|entry| is_regular(entry.mode)) {
            Some(entry) if objects.header(entry.id)?.size <= LARGEST_COMPARED_FILE => {
                objects.blob(entry.id)?.0.clone()
            }
            _ => Vec::new(),
        })
    }

    fn raw(&self) -> Result<Vec<u8>> {
        let (root, path) = (self.repo.root()?, &self.sides.path);
        let opened = Folder::open_below(root, path.as_ref());
        let content = opened.and_then(|file| file.map_or(Ok(Vec::new()), Opened::into_bytes));
        Ok(content.map_err(|error| Error::io(&path.on_disk(root), error))?)
    }

    fn not_text(&self, problem: &str) -> ChangeError {
        let hint = "Take a side, or edit it on disk and take `working`.";
        ChangeError::refused("not_text", format!("{} {problem}", self.sides.path), hint)
    }

    fn folder_in_the_way(&self) -> ChangeError {
        let problem = format!(
            "{} is a folder on disk, which a file would replace",
            self.sides.path
        );
        ChangeError::refused(
            "folder_in_the_way",
            problem,
            "Move the folder elsewhere, and ask again.",
        )
    }
}
