//! The settings of branches, such as their upstreams, which come and go with them.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::Result;
use super::manifest::Bytes;
use super::plumbing::Plumbing;
use super::refs::SavedRefs;
use crate::Repo;

const BRANCHES: &[u8] = b"refs/heads/";

/// Keys and values, by the full names of their branches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SavedSettings(BTreeMap<Bytes, Vec<(String, Bytes)>>);

impl SavedSettings {
    pub fn take(repo: &Repo, refs: &SavedRefs) -> Self {
        let read = |name: &Bytes| {
            let settings = branch_settings(repo, name.0.strip_prefix(BRANCHES)?);
            Some((name.clone(), settings))
        };
        Self(refs.values.keys().filter_map(read).collect())
    }

    /// Brings back those of the branches that going from `now` to `wanted` deletes or creates. Call
    /// it before the refs move, so that a restore which is run again still finds the work to do.
    pub fn restore(&self, wanted: &SavedRefs, now: &SavedRefs, git: &Plumbing<'_>) -> Result<()> {
        for (name, settings) in &self.0 {
            let exists = |refs: &SavedRefs| refs.values.get(name).map(Option::is_some);
            let stays = match exists(wanted) {
                Some(true) => exists(now) == Some(true),
                Some(false) => wanted.branch.as_ref() == Some(name),
                None => true,
            };
            let Some(short) = name.0.strip_prefix(BRANCHES).filter(|_| !stays) else {
                continue;
            };
            if branch_settings(git.repo, short) == *settings {
                continue;
            }
            let section = [b"branch.", short].concat();
            // It fails if the file has no such section. What is left of one does no harm.
            let _ = git.run(&[b"config", b"--local", b"--remove-section", &section]);
            for (key, value) in settings {
                let key = [&section[..], b".", key.as_bytes()].concat();
                git.run(&[b"config", b"--local", b"--add", b"--", &key, &value.0])?;
            }
        }
        Ok(())
    }
}

/// The keys and values that the repository's own config has for a branch.
pub(crate) fn branch_settings(repo: &Repo, name: &[u8]) -> Vec<(String, Bytes)> {
    let sections = repo.config.file().sections_by_name("branch");
    let mut settings = Vec::new();
    for section in sections.into_iter().flatten() {
        let is_local = section.meta().source == gix::config::Source::Local;
        if is_local && (section.header().subsection_name()).is_some_and(|it| it == name) {
            let keys = section.value_names().map(|key| key.to_string());
            for key in BTreeSet::from_iter(keys) {
                let values = section.values(&key).into_iter();
                settings.extend(values.map(|value| (key.clone(), Bytes::of(value.as_bytes()))));
            }
        }
    }
    settings
}
