//! How much of one file is found in another, as git estimates it.

use crate::cache::Fact;

/// The share of the larger file that both hold, in 60,000ths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Similarity(u64);

impl Similarity {
    pub const IDENTICAL: Self = Self(60_000);
    pub const THREE_QUARTERS: Self = Self(45_000);
    pub const HALF: Self = Self(30_000);

    pub fn percent(self) -> u64 {
        self.0 * 100 / Self::IDENTICAL.0
    }

    /// Whether files of these sizes could be this similar.
    pub(super) fn is_possible(self, a: u64, b: u64) -> bool {
        a.min(b) * Self::IDENTICAL.0 >= a.max(b) * self.0
    }
}

/// A file cut into lines of at most 64 bytes, with the bytes totalled by each piece's checksum.
pub(super) struct Fingerprint {
    size: u64,
    /// Checksums in rising order, each with its total.
    totals: Box<[(u32, u32)]>,
}

impl Fingerprint {
    /// In text, CRLF counts as LF.
    pub fn new(content: &[u8], is_text: bool) -> Self {
        let mut totals = Vec::with_capacity(content.len() / 24);
        let mut piece = Piece::default();
        for (at, byte) in content.iter().enumerate() {
            if *byte == b'\r' && is_text && content.get(at + 1) == Some(&b'\n') {
                continue;
            }
            piece.push(*byte);
            if *byte == b'\n' || piece.len == 64 {
                totals.push(std::mem::take(&mut piece).finish());
            }
        }
        totals.push(piece.finish());
        totals.sort_unstable_by_key(|(checksum, _)| *checksum);
        totals.dedup_by(|next, kept| {
            let is_repeat = next.0 == kept.0;
            kept.1 += if is_repeat { next.1 } else { 0 };
            is_repeat
        });
        Self {
            size: content.len() as u64,
            totals: totals.into(),
        }
    }

    pub fn similarity(&self, other: &Self) -> Similarity {
        let (mut here, mut there, mut shared) = (0, 0, 0);
        // Written without branches, since which list advances next cannot be predicted.
        while let (Some(a), Some(b)) = (self.totals.get(here), other.totals.get(there)) {
            shared += u64::from(a.0 == b.0) * u64::from(a.1.min(b.1));
            here += usize::from(a.0 <= b.0);
            there += usize::from(b.0 <= a.0);
        }
        Similarity(shared * Similarity::IDENTICAL.0 / self.size.max(other.size).max(1))
    }
}

impl Fact for Fingerprint {
    fn weight(&self) -> usize {
        size_of_val(&*self.totals)
    }
}

/// The checksum has to be git's own, because its collisions are part of the score.
#[derive(Default)]
struct Piece {
    state: u64,
    len: u32,
}

impl Piece {
    fn push(&mut self, byte: u8) {
        let turned = self.state.rotate_left(7);
        let low = (turned as u32).wrapping_add(byte.into());
        self.state = turned & !u64::from(u32::MAX) | u64::from(low);
        self.len += 1;
    }

    fn finish(self) -> (u32, u32) {
        let (high, low) = ((self.state >> 32) as u32, self.state as u32);
        (low.wrapping_add(high.wrapping_mul(97)) % 107_927, self.len)
    }
}
