//! Handing lines from each commit to its parents, until one is found that no parent has.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gix::ObjectId;
use smallvec::SmallVec;

use super::lookalikes::take_lookalikes;
use super::spans::{Span, take_unchanged};
use crate::cache::Fact;
use crate::diff::is_same_type;
use crate::diff::lines::{self, Hunk, Style};
use crate::history::graph::Number;
use crate::history::queue::DateQueue;
use crate::history::version::Version;
use crate::objects::Blob;
use crate::{Repo, Result};

/// Lines that a version of a file may be to blame for.
struct Suspect {
    version: Version,
    spans: Vec<Span>,
}

/// The same file in each parent that has it, by the parent's position.
pub(super) type Forebears = SmallVec<[(Number, Option<Version>); 2]>;

/// The difference between two blobs.
struct Changes(Vec<Hunk>);

impl Fact for Changes {
    fn weight(&self) -> usize {
        self.0.capacity() * size_of::<Hunk>()
    }
}

pub(super) struct Trace<'repo> {
    repo: &'repo Repo,
    indent_heuristic: bool,
    ignored: HashSet<ObjectId>,
    /// Going newest first lets lines that took different sides of a merge travel on together.
    queue: DateQueue,
    suspects: HashMap<Number, SmallVec<[Suspect; 1]>>,
}

impl<'repo> Trace<'repo> {
    pub fn new(repo: &'repo Repo) -> Result<Self> {
        Ok(Self {
            repo,
            ignored: repo.ignored_commits()?,
            indent_heuristic: repo.config.boolean("diff.indentHeuristic") != Some(false),
            queue: DateQueue::default(),
            suspects: HashMap::default(),
        })
    }

    /// Puts lines of the file `version` in `commit` up for examination.
    pub fn suspect(&mut self, commit: Number, version: Version, spans: Vec<Span>) -> Result<()> {
        if spans.is_empty() {
            return Ok(());
        }
        let waiting = self.suspects.entry(commit).or_default();
        if waiting.is_empty() {
            (self.queue).push(commit, self.repo.objects.node(commit)?.seconds);
        }
        match waiting.iter_mut().find(|s| s.version.name == version.name) {
            Some(same_file) => same_file.spans.extend(spans),
            None => waiting.push(Suspect { version, spans }),
        }
        Ok(())
    }

    /// Runs until every line has its commit.
    pub fn finish(mut self) -> Result<Vec<(Number, Span)>> {
        let mut blamed = Vec::new();
        while let Some(commit) = self.queue.pop() {
            self.repo.check_cancelled()?;
            for Suspect { version, spans } in self.suspects.remove(&commit).unwrap_or_default() {
                let forebears = self.forebears(commit, &version)?;
                let (objects, id) = (&self.repo.objects, version.entry.id);
                let mut own = self.hand_over(spans, id, &forebears, || objects.blob(id))?;
                if !self.ignored.is_empty() && self.ignored.contains(&objects.graph.id(commit)) {
                    self.see_through(&mut own, id, forebears)?;
                }
                blamed.extend(own.into_iter().map(|span| (commit, span)));
            }
        }
        Ok(blamed)
    }

    /// Gives each parent the lines of `blob` that it has too, and returns those that none has.
    pub fn hand_over(
        &mut self,
        mut spans: Vec<Span>,
        blob: ObjectId,
        forebears: &Forebears,
        content: impl Fn() -> Result<Arc<Blob>>,
    ) -> Result<Vec<Span>> {
        let identical = (forebears.iter()).position(|(_, old)| is_blob(old.as_ref(), blob));
        for (position, (parent, old)) in forebears.iter().enumerate() {
            let Some(old) = old.as_ref().filter(|_| !spans.is_empty()) else {
                continue;
            };
            let inherited = match identical {
                Some(chosen) if chosen == position => std::mem::take(&mut spans),
                Some(_) => continue,
                None => take_unchanged(&mut spans, &self.changes(old.entry.id, blob, &content)?.0),
            };
            self.suspect(*parent, old.clone(), inherited)?;
        }
        Ok(spans)
    }

    /// Gives each parent of an ignored commit the changed lines that resemble its own.
    fn see_through(
        &mut self,
        spans: &mut Vec<Span>,
        blob: ObjectId,
        forebears: Forebears,
    ) -> Result<()> {
        let repo = self.repo;
        for (parent, old) in forebears {
            let Some(old) = old.filter(|_| !spans.is_empty()) else {
                continue;
            };
            let (before, after) = (
                repo.comparable_blob(old.entry.id)?,
                repo.objects.blob(blob)?,
            );
            let changes = self.changes(old.entry.id, blob, || Ok(after.clone()))?;
            let alike = take_lookalikes(repo, spans, &changes.0, [&before.0, &after.0])?;
            self.suspect(parent, old, alike)?;
        }
        Ok(())
    }

    /// Remembered, because a file is often blamed again after an edit.
    fn changes(
        &self,
        old: ObjectId,
        new: ObjectId,
        new_content: impl Fn() -> Result<Arc<Blob>>,
    ) -> Result<Arc<Changes>> {
        let objects = &self.repo.objects;
        let style = Style {
            indent_heuristic: self.indent_heuristic,
            ..Style::BLAME
        };
        let setting = [u8::from(style.indent_heuristic)];
        let key = objects.key_of(&[old.as_bytes(), new.as_bytes(), &setting]);
        objects.fact(key, || {
            let (new, old) = (new_content()?, self.repo.comparable_blob(old)?);
            Ok(Changes(lines::hunks(&old.0, &new.0, style)))
        })
    }

    /// Renames are sought only once no parent has the same content under the same name.
    fn forebears(&self, commit: Number, version: &Version) -> Result<Forebears> {
        let mut forebears = Forebears::new();
        for parent in &self.repo.objects.node(commit)?.parents {
            let old = self.repo.namesake(commit, *parent, version)?;
            let old = old.filter(|old| is_same_type(old.entry.mode, version.entry.mode));
            let is_identical = is_blob(old.as_ref(), version.entry.id);
            forebears.push((*parent, old));
            if is_identical {
                return Ok(forebears);
            }
        }
        for (parent, old) in forebears.iter_mut().filter(|(_, old)| old.is_none()) {
            *old = self.repo.before_rename(commit, *parent, version)?;
            if is_blob(old.as_ref(), version.entry.id) {
                break;
            }
        }
        Ok(forebears)
    }
}

fn is_blob(version: Option<&Version>, blob: ObjectId) -> bool {
    version.is_some_and(|version| version.entry.id == blob)
}
