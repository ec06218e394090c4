//! The delta format of `gitformat-pack(5)`, for which gix has no public decoder.

/// Builds an object from its base and a delta. `None` if they do not fit together.
pub(super) fn apply(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let (base_size, size) = (take_size(&mut delta)?, take_size(&mut delta)?);
    let mut object = Vec::new();
    object.try_reserve_exact(size).ok()?;
    while let Some(&instruction) = delta.split_off_first() {
        let piece = match instruction {
            0 => return None,
            1..0x80 => delta.split_off(..usize::from(instruction))?,
            _ => {
                let start = take_sparse(&mut delta, instruction & 0xf)?;
                let len = take_sparse(&mut delta, instruction >> 4 & 0x7)?;
                let len = if len == 0 { 0x1_0000 } else { len };
                base.get(start..)?.get(..len)?
            }
        };
        if piece.len() > size - object.len() {
            return None;
        }
        object.extend_from_slice(piece);
    }
    (base.len() == base_size && object.len() == size).then_some(object)
}

/// The size of the object that a delta builds.
pub(super) fn result_size(mut delta: &[u8]) -> Option<usize> {
    take_size(&mut delta).and_then(|_base| take_size(&mut delta))
}

/// Seven bits to a byte, the lowest first; the eighth says that more follow.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let mut size = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = delta.split_off_first()?;
        size |= usize::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}

/// A number whose zero bytes are left out. `present` has a bit for each of the others.
fn take_sparse(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for position in (0..4).filter(|position| present >> position & 1 == 1) {
        number |= usize::from(*delta.split_off_first()?) << (8 * position);
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use gitward_testkit::{garbled, trials};

    use super::{apply, result_size};

    /// Copies three bytes from offset 1 of a five-byte base, then inserts two.
    const DELTA: &[u8] = b"\x05\x05\x91\x01\x03\x02xy";

    #[test]
    fn copies_and_inserts() {
        assert_eq!(apply(b"abcde", DELTA).unwrap(), b"bcdxy");
    }

    #[test]
    fn refuses_a_cut_delta_or_the_wrong_base() {
        assert!((0..DELTA.len()).all(|len| apply(b"abcde", &DELTA[..len]).is_none()));
        assert_eq!(apply(b"abc", DELTA), None);
        assert_eq!(apply(b"abcdef", DELTA), None);
    }

    fn size_bytes(mut size: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        while size >= 0x80 {
            bytes.push(size as u8 | 0x80);
            size >>= 7;
        }
        [bytes, vec![size as u8]].concat()
    }

    /// A delta against `base`, and what it builds.
    fn random_delta(base: &[u8], rng: &mut Rng) -> (Vec<u8>, Vec<u8>) {
        let (mut steps, mut built) = (Vec::new(), Vec::new());
        for _ in 0..rng.usize(..8) {
            let inserted = &base[..rng.usize(1..0x80)];
            steps.extend([&[inserted.len() as u8], inserted].concat());
            let len = [rng.usize(1..600), 0x100, 0x1_0000][rng.usize(..3)];
            let start = rng.usize(..=base.len() - len) & [usize::MAX, 0xff00][rng.usize(..2)];
            let numbers = (start as u64 | (len as u64 % 0x1_0000) << 32).to_le_bytes();
            let present = (0..7).filter(|at| numbers[*at] != 0);
            steps.push(present.clone().fold(0x80, |bits, at| bits | 1 << at));
            steps.extend(present.map(|at| numbers[at]));
            built.extend([inserted, &base[start..][..len]].concat());
        }
        let sizes = [base.len(), built.len()].map(size_bytes).concat();
        ([sizes, steps].concat(), built)
    }

    #[test]
    fn any_delta_builds_what_it_describes_and_a_garbled_one_no_other_size() {
        let mut base = vec![0; 140_000];
        Rng::with_seed(0).fill(&mut base);
        for (seed, mut rng) in trials(500) {
            let (delta, built) = random_delta(&base, &mut rng);
            assert!(apply(&base, &delta) == Some(built), "seed {seed}");
            let delta = garbled(&delta, &mut rng);
            if let Some(built) = apply(&base, &delta) {
                assert_eq!(result_size(&delta), Some(built.len()), "seed {seed}");
            }
        }
    }
}
