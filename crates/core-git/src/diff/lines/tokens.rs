//! Numbering lines, so that they compare as integers.

use foldhash::{HashMap, HashMapExt};

use super::{Region, Versions};

/// Equal lines have equal tokens.
pub(super) type Token = u32;

/// Stands for every line of the shared ends that occurs nowhere between them. No change can reach
/// such a line, so they need not be told apart.
const ELSEWHERE: Token = 0;

/// A token for each line of both versions.
pub(super) struct Tokens {
    pub old: Vec<Token>,
    pub new: Vec<Token>,
    /// Every token is less than this.
    pub distinct: usize,
}

impl Tokens {
    /// Outside `region`, the versions must be the same.
    pub fn new(versions: &Versions<'_>, region: &Region) -> Self {
        let mut old = vec![ELSEWHERE; versions.old.len()];
        let mut new = vec![ELSEWHERE; versions.new.len()];
        // A line's token tells where in the region it first occurs.
        let mut known = HashMap::with_capacity(region.old.len() + 16);
        for (fresh, line) in (1..).zip(region.old.clone()) {
            old[line] = *known.entry(versions.old.get(line)).or_insert(fresh);
        }
        // Most lines follow the same line as before, which is cheaper to check than to look up.
        let mut expected = region.old.start;
        for (fresh, line) in (1 + region.old.len() as Token..).zip(region.new.clone()) {
            let text = versions.new.get(line);
            if expected < region.old.end && versions.old.get(expected) == text {
                new[line] = old[expected];
                expected += 1;
            } else {
                new[line] = *known.entry(text).or_insert(fresh);
                expected = region.old.start + new[line] as usize;
            }
        }
        for line in (0..region.old.start).chain(region.old.end..old.len()) {
            old[line] = *known.get(versions.old.get(line)).unwrap_or(&ELSEWHERE);
        }
        new[..region.new.start].copy_from_slice(&old[..region.old.start]);
        new[region.new.end..].copy_from_slice(&old[region.old.end..]);
        Self {
            old,
            new,
            distinct: 1 + region.old.len() + region.new.len(),
        }
    }
}
