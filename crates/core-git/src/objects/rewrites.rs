//! The three ways in which a repository can show history other than it is stored.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::ByteSlice;

use crate::Result;
use crate::cache::Sources;
use crate::refs::{REPLACEMENTS, Refs};
use crate::repo::{Config, Location};

/// Replacement refs, grafts and a shallow boundary. Nothing learned under one set of them holds
/// under another.
#[derive(PartialEq, Eq)]
pub(super) struct Rewrites {
    /// Each object that is replaced, and its stand-in.
    pub replaced: BTreeMap<ObjectId, ObjectId>,
    /// Commits whose parents are given here and not by their content.
    pub parents: BTreeMap<ObjectId, Vec<ObjectId>>,
}

impl Rewrites {
    pub fn load(
        location: &Location,
        config: &Config,
        refs: &Refs<'_>,
        sources: &mut Sources,
    ) -> Result<Self> {
        sources.add(location.common_dir.join("config"));
        let mut replaced = BTreeMap::new();
        if config.boolean("core.useReplaceRefs") != Some(false) {
            for replacement in refs.list(REPLACEMENTS, sources)? {
                let original = ObjectId::from_hex(&replacement.name[REPLACEMENTS.len()..]).ok();
                replaced.extend(original.map(|original| (original, replacement.id)));
            }
        }
        // A line of `shallow` is a graft with no parents.
        let mut parents = BTreeMap::new();
        for file in ["info/grafts", "shallow"] {
            let content = sources.read(&location.common_dir.join(file))?;
            for line in content.unwrap_or_default().lines() {
                let mut ids = line.fields().map_while(|hex| ObjectId::from_hex(hex).ok());
                parents.extend(ids.next().map(|commit| (commit, ids.collect())));
            }
        }
        Ok(Self { replaced, parents })
    }
}
