//! A few bits for each file that rule out most words without reading it again.
//!
//! A sketch is a Bloom filter over every run of four bytes, with ASCII case folded. It takes an
//! eighth of the file's size at most.

use memchr::memmem;

use crate::cache::Fact;

const GRAM: usize = 4;
/// Lower-cases ASCII letters. It also joins some other bytes, which costs only a little precision.
const FOLD: u32 = 0x2020_2020;
/// Long files repeat themselves, so more bits would stay unused.
const MOST_BITS: u64 = 1 << 20;
const FEWEST_BITS: u64 = 1 << 8;
/// The kelvin sign and the long s: the only other characters that fold to ASCII letters.
const ASCII_LOOKALIKES: [&str; 2] = ["\u{212a}", "\u{17f}"];

/// What one version of a file may contain.
pub(super) struct Sketch {
    /// A power of two in length.
    bits: Box<[u64]>,
    has_lookalikes: bool,
}

/// The runs that a file must have in order to match.
pub(super) struct Probe {
    hashes: Vec<u32>,
    ignore_case: bool,
}

impl Probe {
    pub fn new(text: &str, ignore_case: bool) -> Self {
        let grams = text.as_bytes().array_windows();
        let certain = grams.filter(|gram| !ignore_case || gram.is_ascii());
        Self {
            hashes: certain.map(hash).collect(),
            ignore_case,
        }
    }
}

impl Sketch {
    /// An empty sketch for a file of `size` bytes.
    pub fn for_size(size: u64) -> Self {
        let bits = (size / 2).clamp(FEWEST_BITS, MOST_BITS).next_power_of_two();
        Self {
            bits: vec![0; (bits / 64) as usize].into(),
            has_lookalikes: false,
        }
    }

    /// Adds part of the file. Every run within a line must be whole in some part.
    pub fn add(&mut self, part: &[u8]) {
        let last_word = self.bits.len() - 1;
        for hash in part.array_windows().map(hash) {
            self.bits[(hash / 64) as usize & last_word] |= 1 << (hash % 64);
        }
        let occurs = |sign: &&str| memmem::find(part, sign.as_bytes()).is_some();
        self.has_lookalikes |= !part.is_ascii() && ASCII_LOOKALIKES.iter().any(occurs);
    }

    /// Whether the file certainly does not match.
    pub fn rules_out(&self, probe: &Probe) -> bool {
        let last_word = self.bits.len() - 1;
        let lacks =
            |hash: &u32| self.bits[(hash / 64) as usize & last_word] >> (hash % 64) & 1 == 0;
        !(probe.ignore_case && self.has_lookalikes) && probe.hashes.iter().any(lacks)
    }
}

impl Fact for Sketch {
    fn weight(&self) -> usize {
        size_of_val(&*self.bits)
    }
}

/// Fibonacci hashing, which leaves its best bits at the top.
fn hash(gram: &[u8; GRAM]) -> u32 {
    (u32::from_le_bytes(*gram) | FOLD).wrapping_mul(0x9e37_79b1) >> (32 - MOST_BITS.ilog2())
}
