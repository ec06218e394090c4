//! Searching messages without keeping them.
//!
//! A message is reduced to a Bloom filter of its three-byte runs, a third of its size. A search
//! reads only the commits whose filter has every run of the text sought.

use gix::bstr::ByteSlice;
use memchr::memmem::Finder;

const TEXT_BYTES_PER_WORD: usize = 24;

/// Which three-byte runs a text may hold, ignoring case.
pub(super) struct Sketch(Box<[u64]>);

impl Sketch {
    pub fn of(text: &[u8]) -> Self {
        let mut words = vec![0; text.len() / TEXT_BYTES_PER_WORD + 1];
        for run in runs(&lower_case(text)) {
            let (word, bits) = place(run, words.len());
            words[word] |= bits;
        }
        Self(words.into())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// Literal text to find, ignoring case.
pub(super) struct Needle {
    finder: Finder<'static>,
    runs: Vec<u64>,
}

impl Needle {
    pub fn new(text: &str) -> Self {
        let folded = lower_case(text.as_bytes());
        Self {
            runs: runs(&folded).collect(),
            finder: Finder::new(&folded).into_owned(),
        }
    }

    /// `false` is certain; `true` has to be confirmed with [`is_in`](Self::is_in).
    pub fn may_be_in(&self, sketch: &Sketch) -> bool {
        self.runs.iter().all(|run| {
            let (word, bits) = place(*run, sketch.0.len());
            sketch.0[word] & bits == bits
        })
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        self.is_in_lower_case(&lower_case(text))
    }

    pub fn is_in_lower_case(&self, text: &[u8]) -> bool {
        self.finder.find(text).is_some()
    }
}

/// Nearly every message is ASCII, which folds many times as fast.
fn lower_case(text: &[u8]) -> Vec<u8> {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.to_lowercase(),
    }
}

/// A hash of each three-byte run.
fn runs(text: &[u8]) -> impl Iterator<Item = u64> {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (text.array_windows())
        .map(|&[a, b, c]| u64::from(u32::from_le_bytes([a, b, c, 1])).wrapping_mul(GOLDEN_RATIO))
}

/// The word, and the two bits in it, that stand for a run.
fn place(run: u64, words: usize) -> (usize, u64) {
    let word = ((run >> 32) * words as u64) >> 32;
    (word as usize, 1 << (run >> 26 & 63) | 1 << (run >> 20 & 63))
}
