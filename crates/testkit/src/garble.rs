//! Seeded bad input.

use fastrand::Rng;

/// `sound` with one fault of a kind that disks, editors and networks cause: a changed bit or byte,
/// a blanked, missing or repeated stretch, or a lost end. Headers get more than their share.
pub fn garbled(sound: &[u8], rng: &mut Rng) -> Vec<u8> {
    if sound.is_empty() {
        return vec![rng.u8(..)];
    }
    let reach = if rng.u8(..5) == 0 { 32 } else { sound.len() };
    let start = rng.usize(..reach.min(sound.len()));
    let stretch = start..sound.len().min(start + (1 << rng.u8(..7)));
    let mut bytes = sound.to_vec();
    match rng.u8(..9) {
        0..=2 => bytes[start] ^= 1 << rng.u8(..8),
        3 => rng.fill(&mut bytes[stretch]),
        4 => bytes[stretch].fill(0),
        5 => bytes[stretch].fill(0xff),
        6 => drop(bytes.drain(stretch)),
        7 => drop(bytes.splice(start..start, sound[stretch].to_vec())),
        _ => bytes.truncate(start),
    }
    bytes
}

/// Up to `most` of the `pieces`, drawn at random and joined.
pub fn jumble(pieces: &[&str], most: usize, rng: &mut Rng) -> String {
    (0..rng.usize(..=most))
        .map(|_| pieces[rng.usize(..pieces.len())])
        .collect()
}

/// The generators of a quick property test, each with its seed. `GITWARD_SEEDS` sets their number,
/// and `GITWARD_STRESS` takes a hundred times the `usual`.
pub fn trials(usual: u64) -> impl Iterator<Item = (u64, Rng)> {
    crate::seeds(crate::effort(usual, 100 * usual)).map(|seed| (seed, Rng::with_seed(seed)))
}
