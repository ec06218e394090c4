//! Paths inside a repository, whatever bytes they hold.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use gix::bstr::{BStr, BString, ByteSlice};
use gix::quote::ansi_c;

use crate::{Error, Result};

/// A file or folder, relative to the worktree's root and separated by `/`. The root is empty.
///
/// It prints as itself if it is UTF-8, and otherwise in git's C-style quotes. Either form parses
/// back to the same bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RepoPath(BString);

impl RepoPath {
    /// Checks a path that someone typed. It may be absolute if it lies inside `root`.
    pub(crate) fn parse(typed: &str, root: Option<&Path>) -> Result<Self> {
        let refuse = |problem| Error::InvalidPath {
            path: typed.to_owned(),
            problem,
        };
        if typed.is_empty() {
            return Err(refuse("is empty; `.` names the whole worktree"));
        }
        let bytes = unquoted(typed.as_bytes()).unwrap_or(Cow::Borrowed(typed.into()));
        if bytes.contains(&0) {
            return Err(refuse("holds a NUL byte"));
        }
        let outside = || refuse("is outside the worktree");
        let native = gix::path::from_bstr(bytes).map_err(|_| refuse("is not a valid name here"))?;
        let relative = if native.has_root() {
            root.and_then(|root| below(root, &native))
                .ok_or_else(outside)?
        } else {
            &native
        };
        let mut names: Vec<&[u8]> = Vec::new();
        for component in relative.components() {
            use std::path::Component;
            match component {
                Component::Normal(name) if is_dot_git(name.as_encoded_bytes()) => {
                    return Err(refuse("enters .git"));
                }
                Component::Normal(name) => names.push(name.as_encoded_bytes()),
                Component::CurDir => {}
                Component::ParentDir => drop(names.pop().ok_or_else(outside)?),
                Component::RootDir | Component::Prefix(_) => return Err(outside()),
            }
        }
        Ok(Self(names.join(&b'/').into()))
    }

    /// Wraps a path that came from a tree, the index or a folder listing.
    pub(crate) fn from_git(path: impl Into<BString>) -> Self {
        Self(path.into())
    }

    /// Wraps a path on disk that is relative to the worktree's root, and has no `.` or `..`.
    pub(crate) fn from_disk(relative: &Path) -> Self {
        Self::from_git(gix::bstr::join(
            "/",
            relative.iter().map(OsStr::as_encoded_bytes),
        ))
    }

    /// The path's exact bytes.
    pub fn as_bstr(&self) -> &BStr {
        self.0.as_bstr()
    }

    /// Whether this is the worktree itself.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `other` is this path or lies below it.
    pub fn contains(&self, other: impl AsRef<[u8]>) -> bool {
        self.is_root()
            || (other.as_ref().strip_prefix(self.0.as_slice()))
                .is_some_and(|rest| matches!(rest.first(), None | Some(b'/')))
    }

    /// Whether the folder `prefix`, which ends in a slash, lies in this path or leads to it.
    pub(crate) fn overlaps_folder(&self, prefix: &[u8]) -> bool {
        self.contains(prefix) || self.0.starts_with(prefix)
    }

    /// Where it is on disk, in the worktree at `root`.
    pub fn on_disk(&self, root: &Path) -> PathBuf {
        root.join(self.0.to_path_lossy())
    }

    /// The file or folder at `relative` below this one.
    pub(crate) fn join(&self, relative: impl AsRef<[u8]>) -> Self {
        let slash: &[u8] = if self.is_root() { b"" } else { b"/" };
        Self::from_git([self.0.as_slice(), slash, relative.as_ref()].concat())
    }

    /// The folders above it, from the innermost to the root.
    pub(crate) fn folders(&self) -> impl Iterator<Item = Self> {
        self.inner_folders().chain([Self::default()])
    }

    /// The same, without the root.
    pub(crate) fn inner_folders(&self) -> impl Iterator<Item = Self> {
        folders_above(&self.0).rev().map(Self::from_git)
    }

    /// Without the slash that marks a nested repository in a list of untracked files.
    pub(crate) fn without_final_slash(&self) -> Self {
        Self::from_git(self.0.strip_suffix(b"/").unwrap_or(&self.0))
    }

    /// The names along the path, outermost first. The root has none.
    pub(crate) fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split_str("/").filter(|name| !name.is_empty())
    }
}

/// The folders that lead to `path`, outermost first, without the root or a final slash.
pub(crate) fn folders_above(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', path).map(|slash| &path[..slash])
}

/// The part of `path` below `root`. Symlinks are resolved only on the way down to the root, since
/// those inside the worktree are files like any other.
fn below<'a>(root: &Path, path: &'a Path) -> Option<&'a Path> {
    path.strip_prefix(root).ok().or_else(|| {
        let leads_to_root = |above: &&Path| dunce::canonicalize(above).is_ok_and(|to| to == root);
        let alias = path.ancestors().filter(leads_to_root).last()?;
        path.strip_prefix(alias).ok()
    })
}

/// Includes the spellings that this platform's file systems treat as `.git`.
fn is_dot_git(name: &[u8]) -> bool {
    let options = gix::validate::path::component::Options {
        protect_windows: false,
        protect_hfs: cfg!(target_os = "macos"),
        protect_ntfs: cfg!(windows),
    };
    gix::validate::path::component(name.as_bstr(), None, options).is_err()
}

/// The path that `text` stands for, if it is the quoted form of one that needs quotes.
fn unquoted(text: &[u8]) -> Option<Cow<'_, BStr>> {
    if !text.starts_with(b"\"") {
        return None;
    }
    let (path, consumed) = ansi_c::undo(text.as_bstr()).ok()?;
    (consumed == text.len() && path.len() < text.len() && needs_quotes(&path)).then_some(path)
}

/// A name that looks like the quoted form of another is quoted too, to keep the two apart.
fn needs_quotes(path: &[u8]) -> bool {
    !path.is_utf8() || unquoted(path).is_some()
}

impl AsRef<[u8]> for RepoPath {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            out.write_str(".")
        } else if needs_quotes(&self.0) {
            out.write_str(&ansi_c::quote(self.as_bstr()).to_str_lossy())
        } else {
            out.write_str(&self.0.to_str_lossy())
        }
    }
}

impl serde::Serialize for RepoPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl schemars::JsonSchema for RepoPath {
    fn schema_name() -> Cow<'static, str> {
        "RepoPath".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn parse(typed: &str) -> Result<RepoPath> {
        RepoPath::parse(typed, Some(Path::new("/code")))
    }

    #[test]
    fn printed_paths_parse_back_to_the_same_bytes() {
        let names: [&[u8]; 7] = [
            "ä.txt".as_bytes(),
            b"caf\xe9/x",
            b"\"a\"",
            br#""caf\351""#,
            br#""\"caf\\351\"""#,
            b"a\\b\n\"",
            b":(top)*",
        ];
        for name in names {
            let path = RepoPath::from_git(name);
            assert_eq!(parse(&path.to_string()).unwrap(), path);
        }
    }

    #[test]
    fn typed_paths_are_normalised() {
        for typed in ["a/b", "./a//b/", "a/c/../b", "/code/a/b"] {
            assert_eq!(parse(typed).unwrap().as_bstr(), "a/b");
        }
        assert!(parse(".").unwrap().is_root());
    }

    #[test]
    fn paths_cannot_leave_the_worktree_or_enter_git_data() {
        for typed in [
            "",
            "../x",
            "a/../..",
            "/code-private/x",
            "/code/../x",
            ".git",
            "a/.GIT/x",
        ] {
            assert!(parse(typed).is_err(), "{typed}");
        }
    }
}
