//! Merging two versions of a file, symlink or submodule. No merge driver's program is started.

use std::sync::Arc;

use gix::ObjectId;
use gix::attrs::StateRef;
use gix::bstr::BString;

use super::settle::{Merge, Purpose};
use super::table::{File, OURS, THEIRS, branch_label};
use super::text::{self, Markers, Overlaps};
use crate::cache::Fact;
use crate::diff::{Contents, Place, Unstored, Version, is_binary, is_regular, is_same_type};
use crate::objects::{Blob, Entry, Mode};
use crate::worktree::{Attributes, blob_id};
use crate::{LARGEST_COMPARED_FILE, Location, Repo, RepoPath, Result};

pub(super) struct Merged {
    pub file: File,
    pub is_clean: bool,
}

/// How a path's `merge` attribute says to merge it.
enum Driver {
    Lines(Overlaps),
    Binary,
    KeepOurs,
}

/// The result of merging three texts, remembered by their ids.
struct MergedText {
    id: ObjectId,
    content: Arc<Blob>,
    is_clean: bool,
}

impl Fact for MergedText {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.content.weight()
    }
}

/// Merges files during one merge, opening what it needs only when it does.
pub(super) struct Merger<'a> {
    merge: &'a Merge<'a>,
    repo: &'a Repo,
    contents: [Option<Contents<'a>>; 3],
    attributes: Option<Attributes<'a>>,
    /// The texts that it has produced.
    pub made: Unstored,
}

impl<'a> Merger<'a> {
    pub fn new(merge: &'a Merge<'a>) -> Self {
        Self {
            merge,
            repo: merge.repos[OURS],
            contents: Default::default(),
            attributes: None,
            made: Unstored::default(),
        }
    }

    /// `ours` and `theirs` are of one type.
    pub fn merge(
        &mut self,
        path: &RepoPath,
        base: Option<&File>,
        ours: &File,
        theirs: &File,
    ) -> Result<Merged> {
        let old = base.map(|base| base.entry);
        let (our, their) = (ours.entry, theirs.entry);
        let mode = unopposed(old.map(|old| old.mode), our.mode, their.mode);
        let mut merged = match unopposed(old.map(|old| old.id), our.id, their.id) {
            Some(id) => Merged::clean(if id == our.id { ours } else { theirs }),
            None => {
                let base = base.filter(|base| is_same_type(base.entry.mode, our.mode));
                match self.combine(path, base, ours, theirs)? {
                    Some(merged) => merged,
                    None => self.irreconcilable(base, ours)?,
                }
            }
        };
        merged.file.entry.mode = mode.unwrap_or(our.mode);
        merged.is_clean &= mode.is_some();
        Ok(merged)
    }

    /// `None` if the versions cannot be mixed.
    fn combine(
        &mut self,
        path: &RepoPath,
        base: Option<&File>,
        ours: &File,
        theirs: &File,
    ) -> Result<Option<Merged>> {
        self.repo.check_cancelled()?;
        if ours.entry.mode == Mode::Commit {
            return Ok(base
                .and_then(|base| self.later_submodule(base, ours, theirs))
                .map(Merged::clean));
        }
        if !is_regular(ours.entry.mode) {
            return Ok(None);
        }
        let text = match self.driver(path)? {
            Driver::Binary => None,
            Driver::KeepOurs => return Ok(Some(Merged::clean(ours))),
            Driver::Lines(overlaps) => {
                self.merge_lines([base, Some(ours), Some(theirs)], overlaps)?
            }
        };
        Ok(text.map(|text| {
            self.made.keep(text.id, Arc::clone(&text.content));
            Merged {
                file: with_id(ours, text.id),
                is_clean: text.is_clean,
            }
        }))
    }

    fn irreconcilable(&mut self, base: Option<&File>, ours: &File) -> Result<Merged> {
        let file = match base {
            _ if self.merge.purpose != Purpose::VirtualBase => ours.clone(),
            Some(base) => base.clone(),
            None => with_id(ours, self.made.add(self.repo, Vec::new())?),
        };
        Ok(Merged {
            file,
            is_clean: false,
        })
    }

    /// The side whose commit follows the other's, if the submodule is checked out and can tell.
    fn later_submodule<'f>(
        &self,
        base: &File,
        ours: &'f File,
        theirs: &'f File,
    ) -> Option<&'f File> {
        let location = Location::of_worktree(&base.path.on_disk(self.repo.root().ok()?))?;
        let submodule = self.repo.open_related(location).ok()?;
        let precedes = |a: &File, b: &File| {
            submodule
                .is_ancestor(a.entry.id, b.entry.id)
                .unwrap_or(false)
        };
        let mut orders = [(ours, theirs), (theirs, ours)].into_iter();
        orders
            .find(|(earlier, later)| precedes(base, earlier) && precedes(earlier, later))
            .map(|(_, later)| later)
    }

    fn driver(&mut self, path: &RepoPath) -> Result<Driver> {
        if self.merge.purpose == Purpose::Proof {
            return Ok(Driver::Lines(Overlaps::Narrowed));
        }
        let config = &self.repo.config;
        let attributes = match &mut self.attributes {
            Some(attributes) => attributes,
            empty => empty.insert(self.repo.attributes()?),
        };
        let name: BString = match attributes.of(path)?.get("merge") {
            StateRef::Set => "text".into(),
            StateRef::Unset => "binary".into(),
            StateRef::Value(name) => name.as_bstr().into(),
            StateRef::Unspecified => config.string("merge.default").unwrap_or_default(),
        };
        let program = config.string(&format!("merge.{name}.driver"));
        let shows_base =
            (config.string("merge.conflictStyle")).is_some_and(|style| style.ends_with(b"diff3"));
        Ok(match (name.as_slice(), program) {
            // The usual way to keep our version. Any other program is taken to merge lines.
            (_, Some(program)) if program == "true" => Driver::KeepOurs,
            (b"binary", None) => Driver::Binary,
            (b"union", None) => Driver::Lines(Overlaps::Joined),
            _ if shows_base => Driver::Lines(Overlaps::Whole),
            _ => Driver::Lines(Overlaps::Narrowed),
        })
    }

    /// `None` unless all versions are text.
    fn merge_lines(
        &mut self,
        files: [Option<&File>; 3],
        overlaps: Overlaps,
    ) -> Result<Option<Arc<MergedText>>> {
        let objects = &self.repo.objects;
        let [base, ours, theirs] =
            files.map(|file| file.map_or(&[][..], |file| file.entry.id.as_bytes()));
        let markers = markers(files);
        let key = objects.key_of(&[base, ours, theirs, &[overlaps as u8], &markers.concat()]);
        if let Some(known) = objects.known_fact(key) {
            return Ok(Some(known));
        }
        let mut texts = [(); 3].map(|()| Arc::new(Blob(Vec::new())));
        let mut is_as_named = true;
        for (text, file) in texts.iter_mut().zip(files) {
            let Some(file) = file else { continue };
            match self.read(file)? {
                Some(content) if !is_binary(&content.0) => *text = content,
                _ => return Ok(None),
            }
            // A file on disk may have been saved again since it was given its id.
            is_as_named &= blob_id(objects.hash, &text.0)? == file.entry.id;
        }
        let (content, is_clean) =
            text::merge(texts.each_ref().map(|text| &text.0[..]), overlaps, &markers);
        let merged = MergedText {
            id: blob_id(objects.hash, &content)?,
            content: Arc::new(Blob(content)),
            is_clean,
        };
        match is_as_named {
            true => objects.fact(key, || Ok(merged)).map(Some),
            false => Ok(Some(Arc::new(merged))),
        }
    }

    /// `None` if it is too large.
    fn read(&mut self, file: &File) -> Result<Option<Arc<Blob>>> {
        if let Some(made) = self.made.kept(file.entry.id) {
            return Ok(Some(made));
        }
        let contents = match &mut self.contents[file.side] {
            Some(contents) => contents,
            empty => empty.insert(self.merge.contents(file.side)?),
        };
        let version = Version {
            path: &file.path,
            entry: file.entry,
            place: Place::Stored,
        };
        let fits = contents.size(&version)? <= LARGEST_COMPARED_FILE;
        fits.then(|| contents.read(&version)).transpose()
    }
}

impl Merged {
    fn clean(file: &File) -> Self {
        Self {
            file: file.clone(),
            is_clean: true,
        }
    }
}

/// As in a virtual base, which is the only place where they last. A renamed file's paths are added.
fn markers(files: [Option<&File>; 3]) -> Markers {
    let paths = files.map(|file| file.map(|file| &file.path));
    let is_renamed = paths
        .iter()
        .flatten()
        .any(|path| Some(*path) != paths[OURS]);
    let line = |marker: &str, side: usize| {
        let path = paths[side]
            .filter(|_| is_renamed)
            .map(|path| format!(":{path}"));
        format!(
            "{marker} {}{}\n",
            branch_label(side),
            path.unwrap_or_default()
        )
        .into_bytes()
    };
    [
        line("<<<<<<<<<", OURS),
        b"=========\n".to_vec(),
        line(">>>>>>>>>", THEIRS),
    ]
}

fn with_id(file: &File, id: ObjectId) -> File {
    File {
        entry: Entry { id, ..file.entry },
        ..file.clone()
    }
}

/// The value to take, unless the sides changed it in different ways.
fn unopposed<T: PartialEq + Copy>(base: Option<T>, ours: T, theirs: T) -> Option<T> {
    match ours == theirs || base == Some(theirs) {
        true => Some(ours),
        false => (base == Some(ours)).then_some(theirs),
    }
}
