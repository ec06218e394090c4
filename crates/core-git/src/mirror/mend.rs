//! Rebuilding a damaged relay, without giving up the tips that only it has.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::UNIX_EPOCH;
use std::{fs, io};

use gix::ObjectId;
use gix::bstr::BString;
use gix::odb::pack::Bundle;
use gix::progress::Discard;

use super::local_fetch::check_loose_objects;
use super::relay::{SEEN, lay_out};
use super::relay_refs::PINS;
use super::{MirrorError, RefMap, Relay, Result, is_mirrored};
use crate::git_program::{self, GitError};

/// Holds what was in a damaged relay, until our own refs have been taken from it.
const SET_ASIDE: &str = "damaged";
/// Holds it for good, if a kept tip could not be taken from it.
const BEYOND_REPAIR: &str = "beyond-repair";

impl Relay<'_> {
    /// Examines a relay that has changed since it was sealed. If it is damaged, its content is set
    /// aside: fetch afresh, then [`salvage`](Self::salvage) the rest.
    pub fn mend(&self, sample: ObjectId) -> Result<()> {
        if self.is_untouched() || self.is_sound()? {
            return Ok(());
        }
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let aside = self.folder.join(SET_ASIDE).join(now.to_string());
        fs::create_dir_all(&aside)?;
        // Refs first, so that a crash leaves none without its objects.
        for name in ["packed-refs", "refs", "objects", "config", "HEAD"] {
            match fs::rename(self.folder.join(name), aside.join(name)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                moved => moved?,
            }
        }
        Ok(lay_out(&self.folder, sample.kind())?)
    }

    fn is_sound(&self) -> Result<bool> {
        let (Ok(refs), Ok(repo)) = (self.all_refs(), self.repository()) else {
            return Ok(false);
        };
        let is_whole = |index: &Path| {
            let go_on = AtomicBool::new(false);
            Bundle::at(index, repo.object_hash()).is_ok_and(|Bundle { pack, index }| {
                index.verify_checksum(&mut Discard, &go_on).is_ok()
                    && pack.verify_checksum(&mut Discard, &go_on).is_ok()
            })
        };
        let mut packs = self.pack_indexes()?.into_iter();
        let loose = check_loose_objects(&self.folder.join("objects"), repo.object_hash(), |_| true);
        if loose.is_err() || !packs.all(|index| is_whole(&index)) {
            return Ok(false);
        }
        if refs.is_empty() {
            return Ok(true);
        }
        let walk = ["rev-list", "--objects", "--all", "--quiet"];
        succeeded(git_program::run(self.command()?.args(walk)).map_err(Into::into))
    }

    /// Takes our own refs back from whatever was set aside. Fetch first: that may supply history
    /// which they lack.
    pub fn salvage(&self) -> Result<()> {
        let Ok(folders) = fs::read_dir(self.folder.join(SET_ASIDE)) else {
            return Ok(());
        };
        for entry in folders {
            let (name, aside) = entry.map(|entry| (entry.file_name(), entry.path()))?;
            if self.salvage_from(&aside)? {
                fs::remove_dir_all(aside)?;
            } else {
                fs::create_dir_all(self.folder.join(BEYOND_REPAIR))?;
                fs::rename(aside, self.folder.join(BEYOND_REPAIR).join(name))?;
            }
        }
        Ok(fs::remove_dir(self.folder.join(SET_ASIDE))?)
    }

    /// Whether `aside` has nothing more of value. A pin's history is also on a target.
    fn salvage_from(&self, aside: &Path) -> Result<bool> {
        for name in ["HEAD", "config"] {
            fs::remove_file(aside.join(name)).ok();
        }
        lay_out(aside, self.repository()?.object_hash())?;
        let Ok(mut ours) = self.refs_in(aside) else {
            return Ok(false);
        };
        ours.retain(|name, _| !is_mirrored(name) && !name.starts_with(SEEN.as_bytes()));
        let mut refs = self.all_refs()?;
        let present: BTreeSet<_> = refs.values().copied().collect();
        let (safe, at_risk): (Vec<_>, Vec<_>) =
            (ours.into_iter()).partition(|(_, id)| present.contains(id));
        refs.extend(safe);
        self.copy_whole_histories(aside, &at_risk, &mut refs)?;
        self.replace_refs(&refs)?;
        let mut lost = at_risk.iter().filter(|(name, _)| !refs.contains_key(name));
        Ok(lost.all(|(name, _)| name.starts_with(PINS.as_bytes())))
    }

    /// Adds to `refs` those of `wanted` whose history can be had, halving the list to find them.
    fn copy_whole_histories(
        &self,
        aside: &Path,
        wanted: &[(BString, ObjectId)],
        refs: &mut RefMap,
    ) -> Result<()> {
        if succeeded(self.copy_history(aside, wanted.iter().map(|(_, id)| *id), refs))? {
            refs.extend(wanted.iter().cloned());
        } else if wanted.len() > 1 {
            let (first, second) = wanted.split_at(wanted.len() / 2);
            self.copy_whole_histories(aside, first, refs)?;
            self.copy_whole_histories(aside, second, refs)?;
        }
        Ok(())
    }
}

/// Tells bad objects from trouble that says nothing about them, such as being cancelled.
pub(super) fn succeeded<T>(outcome: Result<T>) -> Result<bool> {
    match outcome {
        Ok(_) => Ok(true),
        Err(MirrorError::Git(GitError::Failed(_)) | MirrorError::Relay(_)) => Ok(false),
        Err(other) => Err(other),
    }
}
