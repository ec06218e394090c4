//! Comparing many branches with one upstream.
//!
//! One by one, each comparison walks all that its branch is behind by. Instead the upstream's
//! history is walked once, and each branch only as far as the upstream's first-parent line.

use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap, HashSet};

use super::graph::Number;
use crate::{Repo, Result};

/// An upstream's history, in layers. Counting from the root, layer `n` is what the `n`th commit of
/// the first-parent line added.
pub(super) struct Spine {
    layers: HashMap<Number, usize>,
    /// Each commit of that line, and how many commits it reaches.
    line: Vec<(Number, u32)>,
}

impl Spine {
    pub fn of(repo: &Repo, tip: Number) -> Result<Self> {
        let (mut commits, mut seen, mut next) = (Vec::new(), HashSet::new(), Some(tip));
        // Replacement refs can make a circle.
        while let Some(commit) = next.filter(|commit| seen.insert(*commit)) {
            repo.check_cancelled()?;
            commits.push(commit);
            next = repo.objects.node(commit)?.parents.first().copied();
        }
        let (mut layers, mut line) = (HashMap::new(), Vec::new());
        for (layer, commit) in commits.into_iter().rev().enumerate() {
            let mut waiting = vec![commit];
            while let Some(added) = waiting.pop() {
                repo.check_cancelled()?;
                if let Entry::Vacant(unplaced) = layers.entry(added) {
                    unplaced.insert(layer);
                    waiting.extend(repo.objects.node(added)?.parents.iter());
                }
            }
            line.push((commit, layers.len() as u32));
        }
        Ok(Self { layers, line })
    }

    /// How many commits only `tip` has, and how many only the upstream has.
    pub fn ahead_behind(&self, repo: &Repo, tip: Number) -> Result<(u32, u32)> {
        // Commits outside the upstream come first, then the newest layer, and in a layer the
        // commit on the line, which reaches all that is left.
        let rank = |commit| match self.layers.get(&commit) {
            Some(&layer) => (layer, self.line[layer].0 == commit, commit),
            None => (usize::MAX, false, commit),
        };
        let (mut waiting, mut seen) = (BinaryHeap::from([rank(tip)]), HashSet::from([tip]));
        let (mut ahead, mut shared) = (0, 0);
        while let Some((layer, is_on_line, commit)) = waiting.pop() {
            repo.check_cancelled()?;
            if is_on_line {
                shared += self.line[layer].1;
                break;
            }
            match layer {
                usize::MAX => ahead += 1,
                _ => shared += 1,
            }
            let parents = repo.objects.node(commit)?.parents.iter().copied();
            waiting.extend(parents.filter(|parent| seen.insert(*parent)).map(rank));
        }
        Ok((ahead, self.layers.len() as u32 - shared))
    }
}
