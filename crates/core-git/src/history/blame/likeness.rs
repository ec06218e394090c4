//! How alike two lines are, whatever their case and spacing.

use std::cmp::Ordering;

const GAP: u8 = 0;

/// Every two neighbouring bytes of a line, sorted. White space and both ends count as one gap.
pub(super) struct Pairs(Vec<[u8; 2]>);

impl Pairs {
    pub fn of(line: &[u8]) -> Self {
        let plain = line.iter().map(|byte| match byte {
            b' ' | b'\t' | b'\r' | b'\n' => GAP,
            _ => byte.to_ascii_lowercase(),
        });
        let (firsts, seconds) = ([GAP].into_iter().chain(plain.clone()), plain.chain([GAP]));
        let pairs = firsts.zip(seconds).map(<[u8; 2]>::from);
        let mut pairs: Vec<_> = pairs.filter(|pair| *pair != [GAP; 2]).collect();
        pairs.sort_unstable();
        Self(pairs)
    }

    /// How many pairs both have, repeats included.
    pub fn shared_with(&self, other: &Self) -> usize {
        let mut has = other.taker();
        self.0.iter().filter(|pair| has(pair)).count()
    }

    /// Drops the pairs that `other` accounts for.
    pub fn use_up(&mut self, other: &Self) {
        let mut has = other.taker();
        self.0.retain(|pair| !has(pair));
    }

    /// Asked about pairs in ascending order, says yes to each as often as this line has it.
    fn taker(&self) -> impl FnMut(&[u8; 2]) -> bool {
        let mut rest = self.0.as_slice();
        move |pair| {
            while let Some((first, after)) = rest.split_first() {
                match first.cmp(pair) {
                    Ordering::Greater => break,
                    Ordering::Less => rest = after,
                    Ordering::Equal => {
                        rest = after;
                        return true;
                    }
                }
            }
            false
        }
    }
}
