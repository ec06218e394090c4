//! Branches, tags and `HEAD`, and the revisions that are spelled with them.

mod files;
mod resolver;
mod revision;
mod upstream;

use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};

pub(crate) use revision::Range;

use crate::Result;
use crate::cache::{Fresh, Memory, Sources};
use crate::libgit2::Reftable;
use crate::repo::{Config, Fence, Location};

/// git follows no more symbolic refs in a row than this.
const MOST_SYMBOLIC_HOPS: usize = 5;

/// The names that git tries for a short one, in order, as the text before and after it.
const SEARCH_RULES: [(&str, &str); 6] = [
    ("", ""),
    ("refs/", ""),
    ("refs/tags/", ""),
    ("refs/heads/", ""),
    ("refs/remotes/", ""),
    ("refs/remotes/", "/HEAD"),
];

/// The folder of the refs that `git replace` writes.
pub(crate) const REPLACEMENTS: &str = "refs/replace/";
/// The folders of branches, remote branches and tags.
const KINDS: [&str; 3] = ["refs/heads/", "refs/remotes/", "refs/tags/"];

/// A ref under `refs/`, and the object that it finally points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    /// The full name, such as `refs/heads/main`.
    pub name: BString,
    /// The object; for an annotated tag, the tag object.
    pub id: ObjectId,
    /// Whether it points to another ref, as `refs/remotes/origin/HEAD` does.
    pub symbolic: bool,
}

/// What a worktree has checked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// The branch's full name; `None` if detached.
    pub branch: Option<BString>,
    /// The commit; `None` if the branch is unborn.
    pub id: Option<ObjectId>,
}

impl Head {
    /// The branch's name without `refs/heads/`.
    pub fn branch_name(&self) -> Option<String> {
        (self.branch.as_ref()).map(|name| short_name(name).to_string())
    }
}

/// A full name without its `refs/heads/`, `refs/remotes/` or `refs/tags/`.
pub(crate) fn short_name(full: &[u8]) -> &BStr {
    KINDS
        .iter()
        .find_map(|prefix| full.strip_prefix(prefix.as_bytes()))
        .unwrap_or(full)
        .as_bstr()
}

/// Whether one name is a folder of the other, as with `a` and `a/b`. Such refs cannot both exist.
pub(crate) fn are_nested(one: &[u8], other: &[u8]) -> bool {
    let rest = one.strip_prefix(other).or_else(|| other.strip_prefix(one));
    rest.is_some_and(|rest| rest.starts_with(b"/"))
}

/// What a ref holds.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Object(ObjectId),
    Symbolic(BString),
}

/// One line of a reflog.
pub(crate) struct LogEntry {
    pub old: ObjectId,
    pub new: ObjectId,
    pub seconds: i64,
    pub message: BString,
}

/// One of git's two ways to store refs. Names are full and valid.
pub(crate) trait Storage {
    fn read(&self, name: &BStr) -> Result<Option<Target>>;
    /// The refs below `prefix`, which ends in a slash.
    fn list(&self, prefix: &str, sources: &mut Sources) -> Result<Vec<(BString, Target)>>;
    /// Oldest first.
    fn log(&self, name: &BStr) -> Result<Vec<LogEntry>>;
}

/// What is kept about a worktree's refs.
pub(crate) struct RefCache {
    memory: Arc<Memory>,
    packed: Fresh<files::Packed>,
    all: Fresh<Vec<Ref>>,
    /// What the refs of each of the [`KINDS`] hold, in the order of their names.
    by_kind: [Fresh<Vec<Target>>; 3],
}

impl RefCache {
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self {
            memory: Arc::clone(memory),
            packed: Fresh::default(),
            all: Fresh::default(),
            by_kind: Default::default(),
        }
    }
}

/// Reads refs. Every answer reflects the disk at the moment of asking.
pub struct Refs<'repo> {
    config: &'repo Config,
    cache: &'repo RefCache,
    fence: Fence<'repo>,
    storage: Box<dyn Storage + 'repo>,
}

impl<'repo> Refs<'repo> {
    pub(crate) fn new(
        at: &'repo Location,
        config: &'repo Config,
        cache: &'repo RefCache,
        fence: Fence<'repo>,
    ) -> Self {
        let format = config.string("extensions.refStorage");
        let storage: Box<dyn Storage> = if format.is_some_and(|format| format == "reftable") {
            Box::new(Reftable::new(at))
        } else {
            Box::new(files::Files::new(at, config.hash, cache, fence))
        };
        Self {
            config,
            cache,
            fence,
            storage,
        }
    }

    /// What is checked out.
    pub fn head(&self) -> Result<Head> {
        let (name, id) = self.follow("HEAD".into())?;
        if id.is_none() && !name.starts_with(b"refs/heads/") {
            return Err(crate::Error::corrupt(
                "HEAD",
                "it names no branch or commit",
            ));
        }
        Ok(Head {
            branch: (name != "HEAD").then_some(name),
            id,
        })
    }

    /// The object that a full name such as `refs/heads/main` or `ORIG_HEAD` points to.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Result<Option<ObjectId>> {
        Ok(self.follow(name.as_ref().into())?.1)
    }

    /// Every ref under `refs/`, sorted by name. Broken ones are left out, as git leaves them out.
    pub fn all(&self) -> Result<Arc<Vec<Ref>>> {
        self.cache.all.get(|sources| {
            let refs = self.list("refs/", sources)?;
            let names: usize = refs.iter().map(|found| found.name.capacity()).sum();
            sources.charge(
                &self.cache.memory,
                names + refs.capacity() * size_of::<Ref>(),
            );
            Ok(refs)
        })
    }

    /// The objects of the branches, of the remote branches and of the tags, each in the order of
    /// their names. A commit moves one branch, and the thousands of tags are not listed again.
    pub(crate) fn ids_by_kind(&self) -> impl Iterator<Item = Result<Vec<ObjectId>>> {
        (KINDS.iter().zip(&self.cache.by_kind)).map(|(prefix, known)| {
            let targets = known.get(|sources| {
                let mut refs = self.storage.list(prefix, sources)?;
                refs.sort_by(|(a, _), (b, _)| a.cmp(b));
                sources.charge(&self.cache.memory, size_of_val(&refs[..]));
                Ok(refs.into_iter().map(|(_, target)| target).collect())
            })?;
            Ok((targets.iter().filter_map(|target| self.id_of(target))).collect())
        })
    }

    fn id_of(&self, target: &Target) -> Option<ObjectId> {
        match target {
            Target::Object(id) => Some(*id),
            Target::Symbolic(other) => self.find(other).ok().flatten(),
        }
    }

    pub(crate) fn list(&self, prefix: &str, sources: &mut Sources) -> Result<Vec<Ref>> {
        let mut refs = Vec::new();
        for (name, target) in self.storage.list(prefix, sources)? {
            let symbolic = matches!(target, Target::Symbolic(_));
            refs.extend(self.id_of(&target).map(|id| Ref { name, id, symbolic }));
        }
        refs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(refs)
    }

    /// The full name and object of a short name, by git's search rules.
    pub(crate) fn search(&self, short: &BStr) -> Result<Option<(BString, ObjectId)>> {
        for (before, after) in SEARCH_RULES {
            let name: BString = [before.as_bytes(), short, after.as_bytes()].concat().into();
            if let Some(id) = self.find(&name)? {
                return Ok(Some((name, id)));
            }
        }
        Ok(None)
    }

    /// The last name in a chain of symbolic refs, and its object if it exists.
    pub(crate) fn follow(&self, mut name: BString) -> Result<(BString, Option<ObjectId>)> {
        for _ in 0..=MOST_SYMBOLIC_HOPS {
            if gix::validate::reference::name(name.as_bstr()).is_err() {
                break;
            }
            match self.storage.read(name.as_bstr())? {
                Some(Target::Object(id)) => return Ok((name, Some(id))),
                Some(Target::Symbolic(next)) => name = next,
                None => break,
            }
        }
        Ok((name, None))
    }

    /// A ref's reflog, oldest first.
    pub(crate) fn log(&self, name: &BStr) -> Result<Vec<LogEntry>> {
        self.storage.log(name)
    }
}
