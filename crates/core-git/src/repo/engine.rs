//! The repositories that stay open between calls.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::access::Allowed;
use super::fence::Oddities;
use super::{Config, Fence, Location, Repo};
use crate::cache::{Fresh, Memory, Sources};
use crate::objects::Objects;
use crate::refs::{RefCache, Refs};
use crate::{Error, Result, grep, worktree};

/// Each open worktree holds file descriptors and memory maps, however small it is.
const MOST_OPEN_WORKTREES: usize = 64;
/// How long after its last use an outsize history is kept.
const SPARED_FOR: Duration = Duration::from_secs(300);

/// How an [`Engine`] is set up.
#[derive(Clone, Copy, Debug)]
pub struct EngineOptions {
    /// The bytes that all caches may hold together. The default is 128 MiB.
    pub memory_budget: usize,
    /// Whether to read the user's and the system's git configuration, as git does. On by default.
    pub user_config: bool,
    /// Whether a background thread indexes a history or a worktree after the first question about
    /// it. On by default; of no use to a program that asks one question and exits.
    pub warm_up: bool,
}

impl Default for EngineOptions {
    fn default() -> Self {
        Self {
            memory_budget: 128 << 20,
            user_config: true,
            warm_up: true,
        }
    }
}

/// Opens repositories, and keeps what it learns about them within one memory budget.
///
/// Make one for the whole process. Clones share everything.
#[derive(Clone)]
pub struct Engine {
    pub(crate) options: EngineOptions,
    pub(crate) memory: Arc<Memory>,
    /// Least recently used first.
    residents: Arc<Mutex<Vec<Arc<Resident>>>>,
    spared: Arc<Mutex<Option<Spared>>>,
}

/// The worktree that last used an outsize history. Were it closed to make room, each call about
/// another repository would cost the next call about this one a reading of the whole history.
struct Spared {
    /// Makes the worktree count as in use.
    _resident: Arc<Resident>,
    bytes: usize,
    used: Instant,
}

/// What is kept about one worktree.
pub(crate) struct Resident {
    location: Location,
    git_oddities: Fresh<Oddities>,
    object_oddities: Fresh<Oddities>,
    config: Fresh<Config>,
    /// Shared with the repository's other worktrees.
    objects: Arc<Fresh<Objects>>,
    pub refs: RefCache,
    /// The text of `.mailmap`.
    pub mailmap: Fresh<Vec<u8>>,
    pub grep: grep::Cache,
    pub worktree: worktree::Cache,
}

impl Resident {
    fn check_oddities(&self, allowed: Option<&Allowed>) -> Result<()> {
        let location = &self.location;
        let fence = Fence { allowed, location };
        let in_git_folders = |sources: &mut _| Oddities::in_git_folders(location, sources);
        self.git_oddities.get(in_git_folders)?.check(fence)?;
        let in_object_folders = |sources: &mut _| Oddities::in_object_folders(location, sources);
        self.object_oddities.get(in_object_folders)?.check(fence)
    }
}

impl Engine {
    /// An engine with nothing open yet.
    pub fn new(options: EngineOptions) -> Self {
        Self {
            options,
            memory: Memory::new(options.memory_budget),
            residents: Arc::default(),
            spared: Arc::default(),
        }
    }

    /// Opens the repository that holds `path`, for one question. This is cheap from the second time
    /// on. To confine callers to some folders, use [`Access`](crate::Access).
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Repo> {
        let path = path.as_ref();
        let resolved = gitward_host::resolve_folder(path)
            .map_err(|_| Error::NotARepository(path.to_owned()))?;
        self.open_at(Location::discover(&resolved)?, None)
    }

    pub(super) fn open_at(&self, found: Location, allowed: Option<&Allowed>) -> Result<Repo> {
        let forbids = |test: &dyn Fn(&Allowed) -> bool| allowed.is_some_and(|all| !test(all));
        if forbids(&|allowed| allowed.touches(&found)) {
            return Err(Error::NotAllowed);
        }
        let resident = self.resident(&found);
        let load_config = |sources: &mut Sources| {
            let config = Config::load(&found, self.options.user_config, sources)?;
            sources.charge(&self.memory, config.weight());
            Ok(config)
        };
        let checked = resident.check_oddities(allowed);
        let config = match checked.and_then(|()| resident.config.get(load_config)) {
            Err(_) if forbids(&|allowed| allowed.holds(&found)) => return Err(Error::NotAllowed),
            loaded => loaded?,
        };
        let location = with_configured_root(found, &config);
        if forbids(&|allowed| allowed.admits(&location, &config)) {
            return Err(Error::NotAllowed);
        }
        let fence = Fence {
            allowed,
            location: &location,
        };
        let objects = resident.objects.get_or_renew(|sources, outdated| {
            let refs = Refs::new(&location, &config, &resident.refs, fence);
            Objects::open(&location, &config, &refs, &self.memory, sources, outdated).map(Arc::new)
        })?;
        let own_objects = location.common_dir.join("objects");
        let may_read = |allowed: &Allowed| {
            (objects.store.folders().iter()).all(|dir| *dir == own_objects || allowed.contains(dir))
        };
        if forbids(&may_read) {
            return Err(Error::NotAllowed);
        }
        Ok(Repo {
            engine: self.clone(),
            allowed: allowed.cloned(),
            location,
            config,
            objects,
            resident,
            cancel: gitward_host::Cancel::default(),
        })
    }

    fn resident(&self, location: &Location) -> Arc<Resident> {
        let mut residents = self.residents.lock();
        let known = (residents.iter()).position(|resident| {
            let at = &resident.location;
            at.git_dir == location.git_dir && at.root == location.root
        });
        let resident = known
            .map(|position| residents.remove(position))
            .filter(|resident| resident.location == *location)
            .unwrap_or_else(|| {
                let sibling =
                    (residents.iter()).find(|r| r.location.common_dir == location.common_dir);
                Arc::new(Resident {
                    location: location.clone(),
                    git_oddities: Fresh::default(),
                    object_oddities: Fresh::default(),
                    config: Fresh::default(),
                    objects: sibling.map(|r| Arc::clone(&r.objects)).unwrap_or_default(),
                    refs: RefCache::new(&self.memory),
                    mailmap: Fresh::default(),
                    grep: grep::Cache::default(),
                    worktree: worktree::Cache::default(),
                })
            });
        residents.push(Arc::clone(&resident));
        resident
    }

    /// Closes the longest-unused worktrees while too much is held. Those in use stay.
    pub(super) fn trim(&self, just_used: &Repo) {
        let spared = self.spare_if_outsize(just_used);
        while let Some(idle) = self.take_surplus(spared) {
            drop(idle);
        }
    }

    /// Returns the size of the history that is spared now, be it this one or an earlier one.
    fn spare_if_outsize(&self, repo: &Repo) -> usize {
        let bytes = repo.objects.graph.bytes();
        let mut spared = self.spared.lock();
        if self.memory.is_outsize(bytes) {
            *spared = Some(Spared {
                _resident: Arc::clone(&repo.resident),
                bytes,
                used: Instant::now(),
            });
        }
        spared.take_if(|spared| spared.used.elapsed() > SPARED_FOR);
        spared.as_ref().map_or(0, |spared| spared.bytes)
    }

    fn take_surplus(&self, spared: usize) -> Option<Arc<Resident>> {
        let mut residents = self.residents.lock();
        if residents.len() <= MOST_OPEN_WORKTREES && !self.memory.is_tight(spared) {
            return None;
        }
        let idle = residents.iter().position(|r| Arc::strong_count(r) == 1)?;
        Some(residents.remove(idle))
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(EngineOptions::default())
    }
}

/// `core.bare` and `core.worktree` overrule where `.git` was found, except in a linked worktree.
fn with_configured_root(found: Location, config: &Config) -> Location {
    let root = if found.is_linked() {
        found.root
    } else if config.boolean("core.bare") == Some(true) {
        None
    } else {
        config.configured_root.clone().or(found.root)
    };
    Location { root, ..found }
}
