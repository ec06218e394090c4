//! The attributes that `.gitattributes` and its kin give a path.

use std::sync::Arc;

use foldhash::HashMap;
use gix::ObjectId;
use gix::attrs::parse::Kind as LineKind;
use gix::attrs::{Assignment, Name, Source, StateRef};
use gix::glob::Pattern;
use gix::glob::pattern::Case;
use parking_lot::Mutex;

use super::Index;
use super::disk::Folder;
use super::rule_files::{Rules, Subject};
use super::settings::Settings;
use crate::cache::Fact;
use crate::path::folders_above;
use crate::{Repo, Result};

const BUILT_IN: &[u8] = b"[attr]binary -diff -merge -text";

/// One file in gitattributes syntax. Lines that git would reject are left out.
struct AttributeFile {
    id: ObjectId,
    lines: Vec<(Pattern, Vec<Assignment>)>,
    macros: Vec<(Name, Vec<Assignment>)>,
    weight: usize,
}

impl Rules for AttributeFile {
    fn parse(id: ObjectId, content: &[u8]) -> Self {
        let (mut lines, mut macros, mut weight) = (Vec::new(), Vec::new(), content.len());
        for (kind, assignments, _) in gix::attrs::parse(content).flatten() {
            let owned = assignments.map(|parsed| parsed.map(|assignment| assignment.to_owned()));
            let Ok(assignments) = owned.collect::<Result<Vec<_>, _>>() else {
                continue;
            };
            weight += size_of::<(Pattern, Vec<Assignment>)>() + size_of_val(&*assignments);
            match kind {
                LineKind::Pattern(pattern) => lines.push((pattern, assignments)),
                LineKind::Macro(name) => macros.push((name, assignments)),
            }
        }
        Self {
            id,
            lines,
            macros,
            weight,
        }
    }
}

impl Fact for AttributeFile {
    fn weight(&self) -> usize {
        self.weight
    }
}

/// The files of attributes that are not in the worktree.
pub(super) struct OuterFiles {
    /// `info/attributes`, which overrules all others.
    overriding: Option<Arc<AttributeFile>>,
    /// The user's, the system's and git's own, strongest first.
    fallbacks: Vec<Arc<AttributeFile>>,
}

impl OuterFiles {
    pub fn load(repo: &Repo) -> Result<Self> {
        let system = || Source::System.storage_location(&mut gix::path::env::var);
        let paths = [
            repo.user_rules_path("core.attributesFile", "attributes"),
            repo.config.reads_user_files.then(system).flatten(),
        ];
        let mut fallbacks = Vec::new();
        for path in paths.iter().flatten() {
            fallbacks.extend(repo.rules_at(path)?);
        }
        fallbacks.push(Arc::new(AttributeFile::parse(
            repo.config.hash.null(),
            BUILT_IN,
        )));
        Ok(Self {
            overriding: repo.info_rules(&repo.location.common_dir, "attributes")?,
            fallbacks,
        })
    }

    /// Differs whenever the files do.
    pub fn ids(&self) -> Vec<ObjectId> {
        let files = self.fallbacks.iter().chain(&self.overriding);
        files.map(|file| file.id).collect()
    }
}

/// Looks up attributes during one call, from any number of threads. Each file is read once.
pub(crate) struct Attributes<'repo> {
    repo: &'repo Repo,
    case: Case,
    outer: OuterFiles,
    /// Whether a staged file stands in for one that the disk lacks.
    asks_index: bool,
    index: Mutex<Option<Arc<Index>>>,
    by_folder: Mutex<HashMap<Vec<u8>, Option<Arc<AttributeFile>>>>,
}

/// The attributes of one path.
#[derive(Default)]
pub(crate) struct PathAttributes(HashMap<Name, gix::attrs::State>);

impl PathAttributes {
    /// The state of the attribute `name`, as `git check-attr` gives it.
    pub fn get(&self, name: &str) -> StateRef<'_> {
        let found = self.0.iter().find(|(known, _)| known.as_str() == name);
        found.map_or(StateRef::Unspecified, |(_, state)| state.as_ref())
    }

    /// The attribute's value, if it was given one with `=`.
    pub fn value(&self, name: &str) -> Option<&[u8]> {
        match self.get(name) {
            StateRef::Value(value) => Some(value.as_bstr()),
            _ => None,
        }
    }

    /// Takes on what a line says about attributes that no stronger line has decided.
    fn fill(&mut self, line: &[Assignment], macro_files: &[&AttributeFile]) {
        let mut pending: Vec<_> = line.iter().collect();
        while let Some(Assignment { name, state }) = pending.pop() {
            if self.0.contains_key(name) {
                continue;
            }
            self.0.insert(name.clone(), state.clone());
            let mut macros = macro_files.iter().flat_map(|file| file.macros.iter().rev());
            if state.as_ref().is_set()
                && let Some((_, expansion)) = macros.find(|(defined, _)| defined == name)
            {
                pending.extend(expansion);
            }
        }
    }
}

impl Repo {
    /// A lookup of attributes as they are now.
    pub(crate) fn attributes(&self) -> Result<Attributes<'_>> {
        Ok(Attributes {
            repo: self,
            case: Settings::of(&self.config).case(),
            outer: OuterFiles::load(self)?,
            asks_index: true,
            index: Mutex::default(),
            by_folder: Mutex::default(),
        })
    }
}

impl Attributes<'_> {
    /// For a question about commits alone, to answer which git never opens the index.
    pub fn without_index(mut self) -> Self {
        self.asks_index = false;
        self
    }

    /// The attributes of the file at `path`, which need not exist.
    pub fn of(&self, path: impl AsRef<[u8]>) -> Result<PathAttributes> {
        let path = path.as_ref();
        let mut in_worktree = Vec::new();
        let prefix_lens = folders_above(path).map(|folder| folder.len() + 1);
        for len in std::iter::once(0).chain(prefix_lens) {
            in_worktree.extend(self.file_in(&path[..len])?.map(|file| (len, file)));
        }
        let strongest_first = || {
            let at_root = |file| (0, Arc::as_ref(file));
            (self.outer.overriding.iter().map(at_root))
                .chain(in_worktree.iter().rev().map(|(len, file)| (*len, &**file)))
                .chain(self.outer.fallbacks.iter().map(at_root))
        };
        // Only files that apply to the whole worktree can define macros.
        let at_root = strongest_first().filter(|(prefix_len, _)| *prefix_len == 0);
        let macro_files: Vec<_> = at_root.map(|(_, file)| file).collect();
        let mut found = PathAttributes::default();
        for (prefix_len, file) in strongest_first() {
            let subject = Subject::new(&path[prefix_len..], false, self.case);
            for (pattern, line) in file.lines.iter().rev() {
                if subject.matches(pattern) {
                    found.fill(line, &macro_files);
                }
            }
        }
        Ok(found)
    }

    /// The index, loaded only once something needs it.
    pub(super) fn index(&self) -> Result<Arc<Index>> {
        match &mut *self.index.lock() {
            Some(index) => Ok(Arc::clone(index)),
            empty => Ok(Arc::clone(empty.insert(self.repo.index()?))),
        }
    }

    fn file_in(&self, folder: &[u8]) -> Result<Option<Arc<AttributeFile>>> {
        let Some(root) = &self.repo.location.root else {
            return Ok(None);
        };
        if let Some(known) = self.by_folder.lock().get(folder) {
            return Ok(known.clone());
        }
        let path = [folder, b".gitattributes"].concat();
        let mut file = self.repo.rules_in(Folder::open_below(root, &path))?;
        if file.is_none()
            && self.asks_index
            && let Some(staged) = self.index()?.find(&path)
        {
            file = self.repo.staged_rules(staged)?;
        }
        self.by_folder.lock().insert(folder.to_vec(), file.clone());
        Ok(file)
    }
}
