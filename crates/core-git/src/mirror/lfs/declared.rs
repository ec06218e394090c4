//! Telling an LFS file from a file that only looks like a pointer, such as a test fixture.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::BString;

use super::scan::Sighting;
use super::{LfsNeeds, LfsObject, LfsObjects};
use crate::git_program;
use crate::mirror::{Relay, Result};

/// Each commit costs two runs of git, and this many objects are enough to name in a message.
const ENOUGH: usize = 10;

impl Relay<'_> {
    /// Some of `objects` that were committed under a `filter=lfs` attribute, each with its path.
    /// It is empty only if none was.
    pub fn declared_lfs(
        &self,
        needs: &LfsNeeds,
        objects: &LfsObjects,
    ) -> Result<BTreeMap<LfsObject, BString>> {
        let in_trees = needs
            .sightings_of(objects)
            .filter(|seen| !seen.path.is_empty());
        let sightings = Vec::from_iter(in_trees);
        let mut declared = BTreeMap::new();
        for group in sightings.chunk_by(|one, next| one.holder == next.holder) {
            let filters = self.filters(group[0].holder, group)?;
            let tracked = group
                .iter()
                .zip(filters)
                .filter(|(_, filter)| filter == "lfs");
            declared.extend(tracked.map(|(seen, _)| (seen.object.clone(), seen.path.clone())));
            if declared.len() >= ENOUGH {
                break;
            }
        }
        Ok(declared)
    }

    /// The `filter` attribute of each path, by the `.gitattributes` files in `holder`.
    fn filters(&self, holder: ObjectId, sightings: &[&Sighting]) -> Result<Vec<BString>> {
        let scratch = self.lfs_folder().scratch()?;
        let git = || -> Result<_> {
            let git = self.command()?.args(["-c", "core.attributesFile="]);
            Ok(git.env("GIT_INDEX_FILE", scratch.path().join("index")))
        };
        git_program::run(git()?.arg("read-tree").arg(holder.to_string()))?;
        let paths = sightings
            .iter()
            .flat_map(|seen| seen.path.iter().chain(b"\0"));
        let paths: Vec<u8> = paths.copied().collect();
        let check = git()?.args(["check-attr", "--cached", "-z", "--stdin", "filter"]);
        let output = git_program::run(check.input(&paths))?;
        // Each answer is a path, the attribute's name and its value.
        let fields = output.stdout.bytes().split(|byte| *byte == 0);
        Ok(fields.skip(2).step_by(3).map(BString::from).collect())
    }
}
