//! Shortening object ids as git does.

use std::sync::Arc;

use gix::ObjectId;

use crate::objects::Objects;
use crate::{Error, Repo, Result};

const SHORTEST_AUTOMATIC: usize = 7;

/// Shortens ids to the repository's usual length, or more where that would be ambiguous.
pub(super) struct Abbreviator {
    objects: Arc<Objects>,
    usual_len: usize,
}

impl Abbreviator {
    pub fn new(repo: &Repo) -> Self {
        let packed = repo.objects.store.packed_count();
        let full = repo.config.hash.len_in_hex();
        let configured = repo.config.integer("core.abbrev");
        let usual_len = match configured.and_then(|len| usize::try_from(len).ok()) {
            Some(len) => len.clamp(gix::hash::Prefix::MIN_HEX_LEN, full),
            None if repo.config.boolean("core.abbrev") == Some(false) => full,
            None => {
                let bits = (u64::BITS - packed.leading_zeros()) as usize;
                bits.div_ceil(2).max(SHORTEST_AUTOMATIC)
            }
        };
        let objects = Arc::clone(&repo.objects);
        Self { objects, usual_len }
    }

    /// The object need not exist.
    pub fn shorten(&self, id: ObjectId) -> Result<String> {
        let prefix = gix::hash::Prefix::new(&id, self.usual_len).map_err(unreadable)?;
        let mut alike = self.objects.store.with_prefix(prefix)?;
        alike.remove(&id);
        let mut hex = id.to_string();
        let telling_len = |other: &ObjectId| {
            let other = other.to_string();
            let digits = hex.bytes().zip(other.bytes());
            1 + digits.take_while(|(a, b)| a == b).count()
        };
        hex.truncate(
            alike
                .iter()
                .map(telling_len)
                .max()
                .unwrap_or(self.usual_len),
        );
        Ok(hex)
    }
}

fn unreadable(cause: impl ToString) -> Error {
    Error::corrupt("the pack indexes", cause)
}
