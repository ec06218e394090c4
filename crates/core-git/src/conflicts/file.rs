//! Describing one conflicted file.

use std::cell::LazyCell;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use schemars::JsonSchema;
use serde::Serialize;

use super::base::Bases;
use super::{Unmerged, markers};
use crate::diff::{is_binary, is_regular};
use crate::objects::{Blob, Entry, Mode};
use crate::text::{decode, is_false};
use crate::worktree::Attributes;
use crate::worktree::disk::{Folder, Opened};
use crate::{Error, Repo, RepoPath, Result};

/// A larger file is named, but not read.
const LARGEST_FILE: u64 = 64 << 20;

/// What the two sides did to a file, as `git status` words it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConflictKind {
    /// Each side changed it.
    BothModified,
    /// Each side created a file of this name.
    BothAdded,
    /// Neither side has it, usually because each gave it another name.
    BothDeleted,
    /// Only our side has this name.
    AddedByUs,
    /// Only their side has this name.
    AddedByThem,
    /// Our side deleted it, and theirs changed or renamed it.
    DeletedByUs,
    /// Their side deleted it, and ours changed or renamed it.
    DeletedByThem,
}

/// A file with unmerged entries in the index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ConflictedFile {
    /// The file.
    pub path: RepoPath,
    /// What the two sides did to it.
    pub kind: ConflictKind,
    /// Set if it is binary, so that one side has to be taken whole.
    #[serde(skip_serializing_if = "is_false")]
    pub binary: bool,
    /// Set if a version of it is over 64 MiB. No blocks are then looked for.
    #[serde(skip_serializing_if = "is_false")]
    pub too_large: bool,
    /// Our side in words, if it is a symlink or a submodule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ours: Option<String>,
    /// Their side in words, if it is a symlink or a submodule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theirs: Option<String>,
    /// The renames from or to this path that are part of the conflict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<ConflictRename>,
    /// The conflicts that are still marked in the file on disk.
    pub blocks: Vec<ConflictBlock>,
}

/// A rename that one side made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ConflictRename {
    /// `ours` or `theirs`.
    pub side: &'static str,
    /// The old name.
    pub from: RepoPath,
    /// The new name.
    pub to: RepoPath,
}

/// The lines between an opening and a closing marker. Texts keep their line endings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ConflictBlock {
    /// The line of the opening marker, from 1.
    pub start_line: usize,
    /// The line of the closing marker.
    pub end_line: usize,
    /// Our lines.
    pub ours: String,
    /// The lines that both sides replaced. Null if the markers lack them and they are not certain.
    pub base: Option<String>,
    /// Their lines.
    pub theirs: String,
}

impl Unmerged {
    pub fn kind(&self) -> ConflictKind {
        match (self.base, self.ours, self.theirs) {
            (Some(_), Some(_), Some(_)) => ConflictKind::BothModified,
            (None, Some(_), Some(_)) => ConflictKind::BothAdded,
            (_, None, None) => ConflictKind::BothDeleted,
            (None, Some(_), None) => ConflictKind::AddedByUs,
            (None, None, Some(_)) => ConflictKind::AddedByThem,
            (Some(_), None, Some(_)) => ConflictKind::DeletedByUs,
            (Some(_), Some(_), None) => ConflictKind::DeletedByThem,
        }
    }
}

/// Describes the files of one call.
pub(super) struct Describer<'repo> {
    repo: &'repo Repo,
    attributes: Attributes<'repo>,
    pub lossy: bool,
    /// What follows the closing marker of the first block seen.
    pub their_label: Option<String>,
}

impl<'repo> Describer<'repo> {
    pub fn new(repo: &'repo Repo) -> Result<Self> {
        repo.root()?;
        Ok(Self {
            repo,
            attributes: repo.attributes()?,
            lossy: false,
            their_label: None,
        })
    }

    pub fn describe(&mut self, unmerged: &Unmerged) -> Result<ConflictedFile> {
        self.repo.check_cancelled()?;
        let mut file = ConflictedFile {
            path: unmerged.path.clone(),
            kind: unmerged.kind(),
            binary: false,
            too_large: false,
            ours: self.pointer_in_words(unmerged.ours)?,
            theirs: self.pointer_in_words(unmerged.theirs)?,
            renames: Vec::new(),
            blocks: Vec::new(),
        };
        let (Some(base), Some(ours), Some(theirs), Some(on_disk)) = (
            self.stored(unmerged.base)?,
            self.stored(unmerged.ours)?,
            self.stored(unmerged.theirs)?,
            self.on_disk(&file.path)?,
        ) else {
            file.too_large = true;
            return Ok(file);
        };
        let versions = [&base.0[..], &ours.0, &theirs.0];
        let attributes = self.attributes.of(&file.path)?;
        let size = markers::size(&attributes);
        file.blocks = self.blocks(&on_disk, size, versions, file.kind);
        file.binary = file.blocks.is_empty()
            && (versions.into_iter().any(is_binary)
                || attributes.get("merge").is_unset()
                || attributes.value("merge") == Some(b"binary"));
        Ok(file)
    }

    fn blocks(
        &mut self,
        content: &[u8],
        size: usize,
        versions @ [base, ours, theirs]: markers::Versions<'_>,
        kind: ConflictKind,
    ) -> Vec<ConflictBlock> {
        // For a file renamed two ways, the index holds the merged text, with git's own markers.
        let before_merge = match kind {
            ConflictKind::AddedByUs | ConflictKind::AddedByThem => [&[][..]; 3],
            _ => versions,
        };
        let bases = LazyCell::new(|| Bases::of(base, ours, theirs));
        let describe = |block: markers::Block<'_>| {
            let mut text = |bytes: &[u8]| decode(bytes, &mut self.lossy);
            (self.their_label).get_or_insert_with(|| block.their_label.as_bstr().to_string());
            let base = match block.base {
                None if kind == ConflictKind::BothModified => bases.find(&block),
                marked => marked.map(Vec::from),
            };
            ConflictBlock {
                start_line: block.start_line,
                end_line: block.end_line,
                ours: text(block.ours),
                base: base.map(|base| text(&base)),
                theirs: text(block.theirs),
            }
        };
        (markers::find(content, size, before_merge).into_iter())
            .map(describe)
            .collect()
    }

    fn pointer_in_words(&mut self, entry: Option<Entry>) -> Result<Option<String>> {
        Ok(match entry.map(|entry| (entry.mode, entry.id)) {
            Some((Mode::Link, id)) => {
                let target = decode(&self.repo.objects.blob(id)?.0, &mut self.lossy);
                Some(format!("a symlink to {target}"))
            }
            Some((Mode::Commit, id)) => Some(format!("a submodule at {id}")),
            _ => None,
        })
    }

    /// Empty if the side has no regular file, and `None` if it is too large.
    fn stored(&self, entry: Option<Entry>) -> Result<Option<Arc<Blob>>> {
        let objects = &self.repo.objects;
        match entry.filter(|entry| is_regular(entry.mode)) {
            None => Ok(Some(Arc::new(Blob(Vec::new())))),
            Some(entry) if objects.header(entry.id)?.size > LARGEST_FILE => Ok(None),
            Some(entry) => objects.blob(entry.id).map(Some),
        }
    }

    /// Empty if there is no regular file, and `None` if it is too large.
    fn on_disk(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        let root = self.repo.root()?;
        let content = Folder::open_below(root, path.as_ref()).and_then(|opened| match opened {
            Some(Opened::File(_, size)) if size > LARGEST_FILE => Ok(None),
            Some(file @ Opened::File(..)) => file.into_bytes().map(Some),
            _ => Ok(Some(Vec::new())),
        });
        content.map_err(|error| Error::io(&path.on_disk(root), error))
    }
}
