//! Turning a file's bytes into what `git add` would store, without starting a filter.

use std::io::{self, Read};

use gix::ObjectId;
use gix::attrs::StateRef;
use gix::bstr::{BString, ByteSlice};
use gix::filter::plumbing::eol::{self, AttributesDigest};
use gix::filter::plumbing::ident;
use gix::filter::plumbing::worktree::{encode_to_git, encoding};
use sha2::{Digest, Sha256};

use super::attributes::PathAttributes;
use crate::repo::Config;
use crate::{Error, Repo, Result};

const LFS_VERSION_LINE: &str = "version https://git-lfs.github.com/spec/v1\n";
/// The LFS specification keeps pointers below this size.
const LFS_POINTER_LIMIT: u64 = 1024;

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

fn is_lfs_pointer(content: &[u8]) -> bool {
    (content.len() as u64) < LFS_POINTER_LIMIT
        && content.starts_with(LFS_VERSION_LINE.trim_end().as_bytes())
        && content.contains_str("\noid sha256:")
        && content.contains_str("\nsize ")
}

fn is_lfs_blob(repo: &Repo, id: ObjectId) -> bool {
    let objects = &repo.objects;
    objects
        .header(id)
        .is_ok_and(|header| header.size < LFS_POINTER_LIMIT)
        && objects.blob(id).is_ok_and(|blob| is_lfs_pointer(&blob.0))
}

/// The pointer that LFS stores for `content`. A pointer, or an empty file, stands for itself.
pub(super) fn lfs_pointer(mut content: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    (content.by_ref().take(LFS_POINTER_LIMIT)).read_to_end(&mut start)?;
    if start.is_empty() || is_lfs_pointer(&start) {
        return Ok(start);
    }
    let mut hasher = Sha256::new();
    let size = each_chunk(start.chain(content), |chunk| hasher.update(chunk))?;
    let oid = hex::encode(hasher.finalize());
    Ok(format!("{LFS_VERSION_LINE}oid sha256:{oid}\nsize {size}\n").into_bytes())
}

/// Passes on all of `content` piece by piece, and returns its length.
pub(super) fn each_chunk(content: impl Read, each: impl FnMut(&[u8])) -> io::Result<u64> {
    struct Sink<F>(F);
    impl<F: FnMut(&[u8])> io::Write for Sink<F> {
        fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
            self.0(chunk);
            Ok(chunk.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    io::copy(
        &mut io::BufReader::with_capacity(1 << 16, content),
        &mut Sink(each),
    )
}
