//! What a file's `diff` attribute says about comparing it. Drivers' programs are never started.

use std::sync::Arc;

use foldhash::HashMap;
use gix::attrs::StateRef;
use gix::bstr::{BStr, BString, ByteSlice};
use parking_lot::Mutex;

use super::change::is_regular;
use super::headings::{Headings, Syntax};
use super::lines::Algorithm;
use crate::objects::Mode;
use crate::repo::Config;
use crate::worktree::Attributes;
use crate::{Repo, RepoPath, Result};

/// Settings for some files. Each `None` leaves the default.
#[derive(Clone, Default)]
pub(crate) struct Driver {
    pub binary: Option<bool>,
    name: Option<BString>,
    pub(super) algorithm: Option<Algorithm>,
}

/// Finds files' drivers during one call.
pub(crate) struct Drivers<'a> {
    config: &'a Config,
    attributes: Arc<Attributes<'a>>,
    named: Mutex<HashMap<BString, Driver>>,
    headings: Mutex<HashMap<BString, Option<Headings>>>,
}

impl<'a> Drivers<'a> {
    pub fn new(repo: &'a Repo) -> Result<Self> {
        Ok(Self::with(repo, Arc::new(repo.attributes()?)))
    }

    /// For a question about commits alone.
    pub fn for_commits(repo: &'a Repo) -> Result<Self> {
        let attributes = repo.attributes()?.without_index();
        Ok(Self::with(repo, Arc::new(attributes)))
    }

    /// Shares the files of attributes that this call reads anyway.
    pub fn with(repo: &'a Repo, attributes: Arc<Attributes<'a>>) -> Self {
        Self {
            config: &repo.config,
            attributes,
            named: Mutex::default(),
            headings: Mutex::default(),
        }
    }

    /// Only regular files have one.
    pub fn for_file(&self, path: &RepoPath, mode: Mode) -> Result<Driver> {
        if !is_regular(mode) {
            return Ok(Driver::default());
        }
        let declared = |binary| Driver {
            binary: Some(binary),
            ..Driver::default()
        };
        Ok(match self.attributes.of(path)?.get("diff") {
            StateRef::Unspecified => Driver::default(),
            StateRef::Set => declared(false),
            StateRef::Unset => declared(true),
            StateRef::Value(name) => {
                let mut named = self.named.lock();
                let name = name.as_bstr();
                let driver = named.entry(name.to_owned());
                driver.or_insert_with(|| self.configured(name)).clone()
            }
        })
    }

    /// A driver's rules for headings. They are slow to compile, and only a patch needs them.
    pub(super) fn headings(&self, driver: &Driver) -> Option<Headings> {
        let name = driver.name.as_ref()?;
        let compile = || {
            let patterns = [("xfuncname", Syntax::Extended), ("funcname", Syntax::Basic)];
            let configured = patterns.into_iter().find_map(|(setting, syntax)| {
                let value = self.config.string(&format!("diff.{name}.{setting}"))?;
                Headings::from_config(&value.to_str_lossy(), syntax)
            });
            configured.or_else(|| Headings::for_language(name))
        };
        let mut known = self.headings.lock();
        known.entry(name.clone()).or_insert_with(compile).clone()
    }

    fn configured(&self, name: &BStr) -> Driver {
        let key = |setting| format!("diff.{name}.{setting}");
        Driver {
            binary: self.config.boolean(&key("binary")),
            name: Some(name.to_owned()),
            algorithm: algorithm(self.config, &key("algorithm")),
        }
    }
}

/// The algorithm that `key` names.
pub(super) fn algorithm(config: &Config, key: &str) -> Option<Algorithm> {
    match config.string(key)?.to_ascii_lowercase().as_slice() {
        b"myers" | b"default" => Some(Algorithm::Myers),
        b"minimal" => Some(Algorithm::Minimal),
        b"patience" => Some(Algorithm::Patience),
        b"histogram" => Some(Algorithm::Histogram),
        _ => None,
    }
}
