//! Questions about the objects in a relay.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::object::Kind;

use super::{MirrorError, RefMap, Relay, Result};
use crate::git_program;

/// The Git LFS specification keeps a pointer below this size.
const POINTER_LIMIT: u64 = 1024;
const POINTER_STARTS: [&str; 2] = [
    "version https://git-lfs.github.com/spec/",
    "version https://hawser.github.com/spec/",
];

/// How a target's commit stands to the source's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ancestry {
    /// The source's history contains it.
    FastForward,
    /// It does not, or they are not both commits.
    Diverged,
}

/// File content that Git LFS keeps outside the repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LfsObject {
    /// Its SHA-256, in hex.
    pub oid: String,
    /// Its length in bytes.
    pub size: i64,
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

    /// The LFS objects that the history of `refs` points to, beyond that of `known`.
    pub fn lfs_objects(
        &self,
        refs: &RefMap,
        known: &BTreeSet<ObjectId>,
    ) -> Result<BTreeSet<LfsObject>> {
        if refs.values().all(|id| known.contains(id)) {
            return Ok(BTreeSet::new());
        }
        let repo = self.repository()?;
        let known = known
            .iter()
            .copied()
            .filter(|id| repo.has_object(id))
            .collect();
        let filter = format!("--filter=blob:limit={POINTER_LIMIT}");
        let mut found = BTreeSet::new();
        for id in self.rev_list(&["--objects", "--no-object-names", &filter], refs, &known)? {
            let header = repo.find_header(id).map_err(MirrorError::relay)?;
            if header.kind() == Kind::Blob && header.size() < POINTER_LIMIT {
                found.extend(parse_pointer(
                    &repo.find_object(id).map_err(MirrorError::relay)?.data,
                ));
            }
        }
        Ok(found)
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

fn parse_pointer(blob: &[u8]) -> Option<LfsObject> {
    let text = blob.to_str().ok()?;
    POINTER_STARTS
        .iter()
        .find(|start| text.starts_with(**start))?;
    let field = |key| text.lines().find_map(|line| line.strip_prefix(key));
    let oid =
        field("oid sha256:").filter(|oid| hex::decode(oid).is_ok_and(|raw| raw.len() == 32))?;
    Some(LfsObject {
        oid: oid.to_owned(),
        size: field("size ")?.parse().ok()?,
    })
}
