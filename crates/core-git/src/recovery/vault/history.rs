//! Saving the commits that a change could leave on no branch.

use std::collections::{BinaryHeap, HashMap, HashSet};

use gix::ObjectId;
use gix::objs::Kind;

use super::links::{Links, entries, shallow_boundary};
use super::{Result, Vault};
use crate::Repo;

/// How many older commits to look at before trusting that none leads to a newer one. A wrong clock
/// can only make too much be saved.
const CLOCK_SLACK: u32 = 8;

impl Vault {
    /// Saves the commits that `tips` reach and `anchors` do not, with the trees and blobs that they
    /// introduce, and returns them. What the repository itself lacks is passed over.
    pub fn keep_history(
        &self,
        repo: &Repo,
        tips: &[ObjectId],
        anchors: &[ObjectId],
    ) -> Result<Vec<ObjectId>> {
        if tips.iter().all(|tip| anchors.contains(tip)) {
            return Ok(Vec::new());
        }
        let mut walk = Walk {
            repo,
            boundary: shallow_boundary(repo)?,
            nodes: HashMap::new(),
            queue: BinaryHeap::new(),
            unanchored_waiting: 0,
        };
        let commits = walk.unanchored(tips, anchors)?;
        let mut saver = Saver {
            vault: self,
            repo,
            compared: HashSet::new(),
        };
        for id in &commits {
            let links = &walk.nodes[id].links;
            let parents = links.history.iter().filter_map(|id| walk.nodes.get(id));
            let bases: Vec<_> = parents
                .flat_map(|node| node.links.content.clone())
                .collect();
            for tree in &links.content {
                saver.keep_tree(*tree, bases.clone())?;
            }
            self.keep(repo, *id)?;
        }
        Ok(commits)
    }
}

struct Node {
    links: Links,
    is_anchored: bool,
}

/// Goes through history as it is stored, newest first, until only anchored commits are left.
struct Walk<'a> {
    repo: &'a Repo,
    boundary: HashSet<ObjectId>,
    nodes: HashMap<ObjectId, Node>,
    /// The date, and whether it was anchored on being queued, which goes first.
    queue: BinaryHeap<(i64, bool, ObjectId)>,
    unanchored_waiting: usize,
}

impl Walk<'_> {
    fn unanchored(&mut self, tips: &[ObjectId], anchors: &[ObjectId]) -> Result<Vec<ObjectId>> {
        anchors.iter().try_for_each(|id| self.reach(*id, true))?;
        tips.iter().try_for_each(|id| self.reach(*id, false))?;
        let mut found = Vec::new();
        let (mut oldest, mut slack) = (i64::MAX, CLOCK_SLACK);
        while let Some((seconds, was_anchored, id)) = self.queue.pop() {
            self.repo.check_cancelled()?;
            let Node { links, is_anchored } = &self.nodes[&id];
            let (parents, is_anchored) = (links.history.clone(), *is_anchored);
            self.unanchored_waiting -= usize::from(!was_anchored);
            if !is_anchored {
                found.push(id);
                oldest = oldest.min(seconds);
            }
            (parents.into_iter()).try_for_each(|parent| self.reach(parent, is_anchored))?;
            let may_matter = self.unanchored_waiting > 0 || seconds >= oldest;
            slack = if may_matter { CLOCK_SLACK } else { slack - 1 };
            if slack == 0 {
                break;
            }
        }
        found.retain(|id| !self.nodes[id].is_anchored);
        Ok(found)
    }

    fn reach(&mut self, id: ObjectId, is_anchored: bool) -> Result<()> {
        let seconds = match self.nodes.get_mut(&id) {
            Some(known) if known.is_anchored || !is_anchored => return Ok(()),
            Some(known) => {
                known.is_anchored = true;
                known.links.seconds
            }
            None => {
                let Some(object) = self.repo.objects.read_stored(id)? else {
                    return Ok(());
                };
                let mut links = Links::parse(id, object.kind, &object.content.0)?;
                match object.kind {
                    Kind::Commit if self.boundary.contains(&id) => links.history.clear(),
                    Kind::Commit => {}
                    Kind::Tag => links.seconds = i64::MAX,
                    Kind::Tree => links.content = vec![id],
                    Kind::Blob => {}
                }
                let seconds = links.seconds;
                self.nodes.insert(id, Node { links, is_anchored });
                seconds
            }
        };
        self.unanchored_waiting += usize::from(!is_anchored);
        self.queue.push((seconds, is_anchored, id));
        Ok(())
    }
}

struct Saver<'a> {
    vault: &'a Vault,
    repo: &'a Repo,
    /// A tree that comes back later introduces other files, so its bases are part of the key.
    compared: HashSet<(ObjectId, Vec<ObjectId>)>,
}

impl Saver<'_> {
    /// Saves what `root` holds and none of `bases` holds at the same path.
    fn keep_tree(&mut self, root: ObjectId, bases: Vec<ObjectId>) -> Result<()> {
        let objects = &self.repo.objects;
        let mut pending = vec![(root, bases)];
        while let Some((id, bases)) = pending.pop() {
            if bases.contains(&id) || !self.compared.insert((id, bases.clone())) {
                continue;
            }
            let Some(tree) = objects.read_stored(id)? else {
                continue;
            };
            let mut before: HashMap<_, Vec<ObjectId>> = HashMap::new();
            for base in bases {
                let Some(stored) = objects.read_stored(base)? else {
                    continue;
                };
                for entry in entries(base, &stored.content.0)? {
                    let key = (entry.filename.to_owned(), entry.mode.is_tree());
                    before.entry(key).or_default().push(entry.oid.into());
                }
            }
            for entry in entries(id, &tree.content.0)? {
                let key = (entry.filename.to_owned(), entry.mode.is_tree());
                let (child, bases) = (entry.oid.into(), before.remove(&key).unwrap_or_default());
                if entry.mode.is_tree() {
                    pending.push((child, bases));
                } else if !bases.contains(&child) {
                    self.vault.keep(self.repo, child)?;
                }
            }
            self.vault.keep(self.repo, id)?;
        }
        Ok(())
    }
}
