//! Giving the repository back what it has collected.

use std::collections::HashMap;
use std::io;

use gix::ObjectId;
use gix::objs::Exists;

use super::links::shallow_boundary;
use super::loose::Loose;
use super::{Result, Vault};
use crate::{Error, Repo};

enum Visit {
    /// Find out what the object needs.
    Enter { id: ObjectId, is_optional: bool },
    /// Everything that it needs has been visited.
    Leave { id: ObjectId, needs: Vec<ObjectId> },
}

impl Vault {
    /// Writes `ids`, and all that they need, back into the repository where it lacks them. Returns
    /// the objects that are in neither place. Whatever needs one of those is not written, so the
    /// repository never holds an object with a broken link.
    pub fn revive(
        &self,
        repo: &Repo,
        ids: impl IntoIterator<Item = ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let own = Loose::of(repo);
        // Opened afresh, since `repo` still sees packs that have been deleted, and replacements.
        let present = gix::odb::at(&own.folder, own.hash);
        let present = present.map_err(|error| Error::io(&own.folder, error))?;
        let (boundary, is_partial) = (shallow_boundary(repo)?, is_partial_clone(&own));
        let enter = |is_optional| move |id| Visit::Enter { id, is_optional };
        let mut visits: Vec<_> = ids.into_iter().map(enter(false)).collect();
        let mut is_usable = HashMap::new();
        let mut missing = Vec::new();
        while let Some(visit) = visits.pop() {
            repo.check_cancelled()?;
            match visit {
                Visit::Enter { id, .. } if is_usable.contains_key(&id) => {}
                Visit::Enter { id, is_optional } => {
                    let Some(mut links) = self.links(id)? else {
                        let is_fine = is_optional || id.is_empty_tree() || present.exists(&id);
                        missing.extend((!is_fine).then_some(id));
                        is_usable.insert(id, is_fine);
                        continue;
                    };
                    if boundary.contains(&id) {
                        links.history.clear();
                    }
                    let needs = [&links.history[..], &links.content].concat();
                    visits.push(Visit::Leave { id, needs });
                    visits.extend(links.content.into_iter().map(enter(is_partial)));
                    visits.extend(links.history.into_iter().map(enter(false)));
                }
                Visit::Leave { id, needs } => {
                    let is_whole = needs.iter().all(|id| is_usable.get(id) == Some(&true));
                    if is_whole && !present.exists(&id) {
                        self.read_to(id, io::sink())?;
                        own.copy_from(&self.store, id)?;
                    }
                    is_usable.insert(id, is_whole);
                }
            }
        }
        Ok(missing)
    }
}

/// Whether some pack came from a remote that promises the trees and blobs which it left out.
fn is_partial_clone(objects: &Loose) -> bool {
    let packs = objects.folder.join("pack").read_dir();
    (packs.into_iter().flatten().flatten())
        .any(|file| file.path().extension().is_some_and(|end| end == "promisor"))
}
