//! Comparing the two versions of each changed file.

use std::sync::Arc;

use gix::ObjectId;
use schemars::JsonSchema;
use serde::Serialize;

use super::changed::ChangedFile;
use super::content::{Contents, LARGEST_COMPARED_FILE, Place, Version, is_binary};
use super::driver::{Driver, algorithm};
use super::lines::{Algorithm, Style};
use super::parallel::try_map;
use super::patch::{Body, Section};
use super::texts::{Method, TextDiff};
use super::{Change, ChangeStatus, Pair};
use crate::objects::{Blob, Mode};
use crate::text::is_false;
use crate::{Repo, Result};

/// A changed file, with its line counts as `git diff --numstat` gives them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FileChange {
    /// Which file, and what happened to it.
    #[serde(flatten)]
    pub change: Change,
    /// Lines added.
    pub added: usize,
    /// Lines deleted.
    pub deleted: usize,
    /// Set if either version is not text. No lines are counted then.
    #[serde(skip_serializing_if = "is_false")]
    pub binary: bool,
    /// Set if a version is over 64 MiB. It is not read, counted or in the patch.
    #[serde(skip_serializing_if = "is_false")]
    pub too_large: bool,
    /// Set if the file has an unresolved conflict.
    #[serde(skip_serializing_if = "is_false")]
    pub conflicted: bool,
}

/// How much is wanted about each file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Counts,
    Patch,
}

/// The settings for one diff.
pub(super) struct Comparer<'a> {
    pub contents: Contents<'a>,
    new_side: Place,
    detail: Detail,
    context: u32,
    style: Style,
    /// A larger file counts as binary.
    big_file_threshold: u64,
}

/// What one side of a pair holds.
enum Content {
    Text(Arc<Blob>),
    Binary,
    TooLarge,
}

impl Content {
    fn text(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Text(Arc::new(Blob(bytes.into())))
    }
}

/// The result of comparing one pair.
struct Outcome {
    added: usize,
    deleted: usize,
    /// `None` if a side is too large.
    body: Option<Body>,
}

impl Outcome {
    fn uncounted(body: Option<Body>) -> Self {
        Self {
            added: 0,
            deleted: 0,
            body,
        }
    }
}

impl<'a> Comparer<'a> {
    pub fn new(
        repo: &'a Repo,
        new_side: Place,
        context: Option<u32>,
        detail: Detail,
    ) -> Result<Self> {
        let config = &repo.config;
        let number = |key| {
            config
                .integer(key)
                .and_then(|value| u64::try_from(value).ok())
        };
        // `git apply` refuses a patch without context, so only the caller can ask for none.
        let configured = number("diff.context").map(|lines| lines.clamp(1, u32::MAX.into()) as u32);
        let context = context.or(configured).unwrap_or(3);
        Ok(Self {
            contents: Contents::new(repo, new_side)?,
            new_side,
            detail,
            context,
            style: Style {
                algorithm: algorithm(config, "diff.algorithm").unwrap_or(Algorithm::Myers),
                indent_heuristic: config.boolean("diff.indentHeuristic").unwrap_or(true),
                drops_common_tail: context == 0,
            },
            big_file_threshold: number("core.bigFileThreshold").unwrap_or(512 << 20),
        })
    }

    /// The line counts of `files`, and the sections of their patch if one is wanted.
    pub fn compare_all(&self, files: &[ChangedFile]) -> Result<(Vec<FileChange>, Vec<Section>)> {
        let compared = try_map(self.contents.repo, files, |file| self.describe(file))?;
        let (files, sections): (_, Vec<_>) = compared.into_iter().unzip();
        Ok((files, sections.into_iter().flatten().collect()))
    }

    fn describe(&self, file: &ChangedFile) -> Result<(FileChange, Vec<Section>)> {
        let outcome = self.compare(&file.pair, file.dirty)?;
        let counted = FileChange {
            change: file.change(),
            added: outcome.added,
            deleted: outcome.deleted,
            binary: matches!(outcome.body, Some(Body::Binary)),
            too_large: outcome.body.is_none(),
            conflicted: file.conflicted,
        };
        let sections = match outcome.body.filter(|_| self.detail == Detail::Patch) {
            None => Vec::new(),
            Some(_) if file.status == ChangeStatus::TypeChanged => self.replacement(file)?,
            Some(body) => Vec::from_iter(Section::new(file.pair.clone(), body)),
        };
        Ok((counted, sections))
    }

    /// A patch cannot change a file's type, so it deletes one and adds the other.
    fn replacement(&self, file: &ChangedFile) -> Result<Vec<Section>> {
        let mut sections = Vec::new();
        for (old, new) in [(file.pair.old, None), (None, file.pair.new)] {
            let half = Pair {
                old,
                new,
                ..file.pair.clone()
            };
            let body = self.compare(&half, file.dirty)?.body;
            sections.extend(body.and_then(|body| Section::new(half, body)));
        }
        Ok(sections)
    }

    fn compare(&self, pair: &Pair, is_dirty: bool) -> Result<Outcome> {
        let side = |path, entry: Option<_>, place| match entry {
            Some(entry) => self.load(&Version { path, entry, place }, is_dirty),
            None => Ok((Content::text(""), Driver::default())),
        };
        let (old, old_driver) = side(pair.old_path(), pair.old, Place::Stored)?;
        let (new, new_driver) = side(&pair.path, pair.new, self.new_side)?;
        let (old, new) = match (old, new) {
            (Content::Text(old), Content::Text(new)) => (old, new),
            (Content::Binary, _) | (_, Content::Binary) => {
                return Ok(Outcome::uncounted(Some(Body::Binary)));
            }
            _ if pair.has_same_id() => return Ok(Outcome::uncounted(Some(Body::Nothing))),
            _ => return Ok(Outcome::uncounted(None)),
        };
        if old.0 == new.0 {
            return Ok(Outcome::uncounted(Some(Body::Nothing)));
        }
        let style = Style {
            algorithm: old_driver.algorithm.unwrap_or(self.style.algorithm),
            ..self.style
        };
        let context = (self.detail == Detail::Patch).then_some(self.context);
        let headings_of = |driver| self.contents.drivers.headings(driver);
        let headings =
            context.and_then(|_| headings_of(&old_driver).or_else(|| headings_of(&new_driver)));
        let method = Method {
            style,
            context,
            headings: headings.unwrap_or_default(),
        };
        let TextDiff {
            added,
            deleted,
            hunks,
        } = match self.lasting_ids(pair, &new) {
            Some(ids) => method.recall(&self.contents.repo.objects, ids, &old.0, &new.0)?,
            None => method.compare(&old.0, &new.0),
        };
        let body = Some(Body::Hunks(hunks));
        // A submodule that is merely dirty has a hunk, but git counts no lines for it.
        Ok(match pair.has_same_id() {
            true => Outcome::uncounted(body),
            false => Outcome {
                added,
                deleted,
                body,
            },
        })
    }

    /// The ids of an edit in the worktree, which the next diff is likely to show again. `None`
    /// unless they are certainly those of what was read: a file can change after it is hashed.
    fn lasting_ids(&self, pair: &Pair, new: &Arc<Blob>) -> Option<[ObjectId; 2]> {
        let old = Version {
            path: pair.old_path(),
            entry: pair.old.filter(|old| old.mode != Mode::Commit)?,
            place: Place::Stored,
        };
        let new_id = pair.new?.id;
        let kept = self.contents.repo.kept_content(new_id)?;
        (Arc::ptr_eq(&kept, new) && !self.contents.is_on_disk(&old))
            .then_some([old.entry.id, new_id])
    }

    fn load(&self, version: &Version<'_>, is_dirty: bool) -> Result<(Content, Driver)> {
        let driver = self.contents.driver(version)?;
        let content = if version.entry.mode == Mode::Commit {
            let is_dirty = is_dirty && version.place == Place::Worktree;
            let suffix = if is_dirty { "-dirty" } else { "" };
            Content::text(format!("Subproject commit {}{suffix}\n", version.entry.id))
        } else {
            self.read(version, driver.binary)?
        };
        Ok((content, driver))
    }

    fn read(&self, version: &Version<'_>, declared_binary: Option<bool>) -> Result<Content> {
        if declared_binary == Some(true) {
            return Ok(Content::Binary);
        }
        let size = self.contents.size(version)?;
        if declared_binary.is_none() && size > self.big_file_threshold {
            return Ok(Content::Binary);
        }
        if size > LARGEST_COMPARED_FILE {
            return Ok(Content::TooLarge);
        }
        let content = self.contents.read(version)?;
        Ok(match declared_binary.is_none() && is_binary(&content.0) {
            true => Content::Binary,
            false => Content::Text(content),
        })
    }
}

/// One line, such as `renamed a -> b (+3 -1)`.
impl std::fmt::Display for FileChange {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let word = match self.change.status {
            ChangeStatus::Added => "added",
            ChangeStatus::Modified => "modified",
            ChangeStatus::Deleted => "deleted",
            ChangeStatus::Renamed => "renamed",
            ChangeStatus::TypeChanged => "changed type",
            ChangeStatus::MaybeModified => "maybe modified",
        };
        write!(out, "{word} ")?;
        if let Some(old_path) = &self.change.old_path {
            write!(out, "{old_path} -> ")?;
        }
        let path = &self.change.path;
        match (self.too_large, self.binary) {
            (true, _) => write!(out, "{path} (too large to show)"),
            (_, true) => write!(out, "{path} (binary)"),
            _ => write!(out, "{path} (+{} -{})", self.added, self.deleted),
        }
    }
}
