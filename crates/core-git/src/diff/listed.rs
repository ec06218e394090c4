//! A diff of files that the caller has picked.

use super::changed::ChangedFile;
use super::compare::{Comparer, Detail};
use super::{Diff, Pair, Place, Renames, Unstored, patch};
use crate::objects::Delta;
use crate::text::decode;
use crate::{Repo, Result};

/// How many files are compared between two looks at the patch's size.
const BATCH: usize = 64;

impl Repo {
    /// Lists all of `deltas`, but adds no more files to the patch once it is over `patch_bytes`.
    /// Renames are looked for only if nothing is `unstored`.
    pub(crate) fn diff_listed(
        &self,
        mut deltas: Vec<Delta>,
        new_side: Place,
        unstored: &Unstored,
        patch_bytes: usize,
    ) -> Result<Diff> {
        deltas.sort_by(|a, b| a.path.cmp(&b.path));
        let pairs = match unstored.is_empty() {
            true => self.pair_renames(deltas, Renames::for_diff(&self.config), new_side)?,
            false => deltas.into_iter().map(Pair::from).collect(),
        };
        let changed: Vec<_> = pairs.into_iter().map(ChangedFile::new).collect();
        let (mut files, mut patch) = (Vec::new(), Vec::new());
        let mut batches = changed.chunks(BATCH);
        let mut comparer = Comparer::new(self, new_side, None, Detail::Patch)?;
        comparer.contents.also_read(unstored)?;
        while patch.len() <= patch_bytes
            && let Some(batch) = batches.next()
        {
            let (compared, sections) = comparer.compare_all(batch)?;
            files.extend(compared);
            patch.extend(patch::assemble(self, sections)?);
        }
        if let rest @ [_, ..] = &changed[files.len()..] {
            let mut counter = Comparer::new(self, new_side, None, Detail::Counts)?;
            counter.contents.also_read(unstored)?;
            files.extend(counter.compare_all(rest)?.0);
        }
        let mut lossy = false;
        Ok(Diff {
            files,
            patch: decode(&patch, &mut lossy),
            expected: Vec::new(),
            lossy,
        })
    }
}
