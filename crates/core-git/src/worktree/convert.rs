//! Turning a file's bytes into what `git add` would store, without starting a filter.

use gix::ObjectId;
use gix::attrs::StateRef;
use gix::bstr::{BString, ByteSlice};
use gix::filter::plumbing::eol::{self, AttributesDigest};
use gix::filter::plumbing::ident;
use gix::filter::plumbing::worktree::{encode_to_git, encoding};

use super::attributes::PathAttributes;
use crate::repo::Config;
use crate::{Error, Repo, Result, lfs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Filter {
    None,
    Lfs,
    /// Only another program could tell what is stored.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LineEndings {
    Kept,
    Normalised,
    /// Normalised, unless the file is binary or the index has it with CRLF.
    Guessed,
}

/// Everything besides a file's bytes that decides what is stored for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Conversion {
    pub filter: Filter,
    encoding: Option<BString>,
    line_endings: LineEndings,
    ident: bool,
    /// The blob in the index, if it has a say.
    staged: Option<ObjectId>,
}

impl Conversion {
    pub const NONE: Self = Self {
        filter: Filter::None,
        encoding: None,
        line_endings: LineEndings::Kept,
        ident: false,
        staged: None,
    };

    pub fn new(repo: &Repo, attributes: &PathAttributes, staged: Option<ObjectId>) -> Self {
        let encoding = (attributes.value("working-tree-encoding"))
            .filter(|name| !name.is_empty())
            .map(BString::from);
        let is_unknown = |name: &BString| encoding::for_label(name.as_bstr()).is_err();
        let filter = match attributes.value("filter") {
            Some(b"lfs") if has_driver(&repo.config, b"lfs") => Filter::Lfs,
            Some(b"lfs") if staged.is_some_and(|id| is_lfs_blob(repo, id)) => Filter::Lfs,
            Some(name) if has_driver(&repo.config, name) => Filter::Foreign,
            _ if encoding.as_ref().is_some_and(is_unknown) => Filter::Foreign,
            _ => Filter::None,
        };
        let line_endings = line_endings(&repo.config, attributes);
        Self {
            filter,
            encoding,
            line_endings,
            ident: attributes.get("ident").is_set(),
            staged: staged.filter(|_| line_endings == LineEndings::Guessed),
        }
    }

    /// Whether every file is stored as it is.
    pub fn changes_nothing(&self) -> bool {
        self.filter == Filter::None
            && self.encoding.is_none()
            && self.line_endings == LineEndings::Kept
            && !self.ident
    }

    /// Applies the steps that follow the filter, in git's order.
    pub fn finish(&self, repo: &Repo, mut content: Vec<u8>) -> Result<Vec<u8>> {
        let mut other = Vec::new();
        let encoding = self.encoding.as_ref();
        // git compares a file as it is if it cannot be decoded.
        if let Some(Ok(encoding)) = encoding.map(|name| encoding::for_label(name.as_bstr()))
            && encode_to_git(
                &content,
                encoding,
                &mut other,
                encode_to_git::RoundTripCheck::Skip,
            )
            .is_ok()
        {
            std::mem::swap(&mut content, &mut other);
        }
        if self.normalise_line_endings(repo, &content, &mut other)? {
            std::mem::swap(&mut content, &mut other);
        }
        if self.ident && ident::undo(&content, &mut other).map_err(failed)? {
            std::mem::swap(&mut content, &mut other);
        }
        Ok(content)
    }

    fn normalise_line_endings(&self, repo: &Repo, from: &[u8], to: &mut Vec<u8>) -> Result<bool> {
        let digest = match self.line_endings {
            LineEndings::Normalised if from.contains_str("\r\n") => AttributesDigest::TextInput,
            LineEndings::Guessed if from.contains_str("\r\n") => AttributesDigest::TextAutoInput,
            _ => return Ok(false),
        };
        let staged = self.staged.map(|id| repo.objects.blob(id)).transpose()?;
        let mut copy_staged =
            |buffer: &mut Vec<u8>| Ok(staged.as_ref().map(|blob| buffer.clone_from(&blob.0)));
        eol::convert_to_git(from, digest, to, &mut copy_staged, Default::default()).map_err(failed)
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::corrupt("a file in the worktree", cause)
}

fn has_driver(config: &Config, name: &[u8]) -> bool {
    let command = |key| config.file().string_by("filter", Some(name.as_bstr()), key);
    (["clean", "process"].into_iter().filter_map(command)).any(|command| !command.is_empty())
}

fn line_endings(config: &Config, attributes: &PathAttributes) -> LineEndings {
    let declared = ["text", "crlf"]
        .into_iter()
        .find_map(|name| match attributes.get(name) {
            StateRef::Set => Some(LineEndings::Normalised),
            StateRef::Unset => Some(LineEndings::Kept),
            StateRef::Value(value) if value.as_bstr() == "input" => Some(LineEndings::Normalised),
            StateRef::Value(value) if value.as_bstr() == "auto" => Some(LineEndings::Guessed),
            _ => None,
        });
    let is_input = |value: BString| value.eq_ignore_ascii_case(b"input");
    declared.unwrap_or_else(|| {
        if matches!(attributes.value("eol"), Some(b"lf" | b"crlf")) {
            LineEndings::Normalised
        } else if config.boolean("core.autocrlf") == Some(true)
            || config.string("core.autocrlf").is_some_and(is_input)
        {
            LineEndings::Guessed
        } else {
            LineEndings::Kept
        }
    })
}

fn is_lfs_blob(repo: &Repo, id: ObjectId) -> bool {
    let objects = &repo.objects;
    objects
        .header(id)
        .is_ok_and(|header| header.size < lfs::POINTER_LIMIT)
        && objects
            .blob(id)
            .is_ok_and(|blob| lfs::looks_like_pointer(&blob.0))
}
