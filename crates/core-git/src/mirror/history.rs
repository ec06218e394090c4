//! Questions about the objects in a relay.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::object::Kind;

use super::{MirrorError, RefMap, Relay, Result};
use crate::git_program;

/// How a target's commit stands to the source's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ancestry {
    /// The source's history contains it.
    FastForward,
    /// It does not, or they are not both commits.
    Diverged,
}

impl Relay<'_> {
    /// Compares each pair of an old and a new value. The relay must have the new ones.
    pub fn ancestry(&self, pairs: &[(ObjectId, ObjectId)]) -> Result<Vec<Ancestry>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let repo = self.repository()?;
        let mut graph = repo.revision_graph(None);
        let is_commit = |id| {
            repo.find_header(id)
                .is_ok_and(|header| header.kind() == Kind::Commit)
        };
        let compare = |&(old, new): &(ObjectId, ObjectId)| {
            if !is_commit(old) || !is_commit(new) {
                return Ok(Ancestry::Diverged);
            }
            let base = repo.merge_base_with_graph(old, new, &mut graph);
            Ok(match base.map_err(MirrorError::relay)? {
                Some(base) if base == old => Ancestry::FastForward,
                _ => Ancestry::Diverged,
            })
        };
        pairs.iter().map(compare).collect()
    }

    /// Whether two sets of refs have any commit in common. The relay must have both.
    pub fn share_history(&self, ours: &RefMap, theirs: &RefMap) -> Result<bool> {
        let roots = |refs: &RefMap| self.rev_list(&["--max-parents=0"], refs, &BTreeSet::new());
        let ours = BTreeSet::from_iter(roots(ours)?);
        Ok(roots(theirs)?.iter().any(|root| ours.contains(root)))
    }

    fn rev_list(
        &self,
        options: &[&str],
        tips: &RefMap,
        not: &BTreeSet<ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let wanted = tips
            .values()
            .filter(|id| !not.contains(*id))
            .map(|id| format!("{id}\n"));
        let input: String = wanted
            .chain(not.iter().map(|id| format!("^{id}\n")))
            .collect();
        let git = self.command()?.args(["rev-list", "--stdin"]).args(options);
        let output = git_program::run(git.input(input.as_bytes()).output_limit(usize::MAX))?;
        let ids = output.stdout.bytes().lines().map(ObjectId::from_hex);
        ids.map(|id| id.map_err(MirrorError::relay)).collect()
    }
}
