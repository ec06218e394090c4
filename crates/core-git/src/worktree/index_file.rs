//! Reading the index's file, and checking it against the checksum at its end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::thread;

use gix::ObjectId;
use gix::hash::Kind;
use gix::index::State;

use crate::{Error, Result};

/// Hashing a smaller file takes less time than starting another thread.
const HASHED_ASIDE_FROM: u64 = 128 << 10;

/// The entries, and the checksum if git wrote one. A missing file is empty.
///
/// git does not verify the checksum, and so shows a damaged entry as a staged change.
pub(super) fn read(path: &Path, hash: Kind) -> Result<(State, Option<ObjectId>)> {
    let size = match path.metadata() {
        Ok(found) if found.is_file() => found.len(),
        Ok(_) => return Err(damaged("it is not a regular file")),
        Err(_) => return Ok((State::new(hash), None)),
    };
    // Not on the pool: the caller holds the index's lock, and the pool's threads may be waiting for it.
    let (file, is_whole) = thread::scope(|scope| {
        let start = || thread::Builder::new().spawn_scoped(scope, || matches_checksum(path, hash));
        let aside = (size >= HASHED_ASIDE_FROM)
            .then(start)
            .and_then(io::Result::ok);
        let file = gix::index::File::at(path, hash, aside.is_some(), Default::default());
        let is_whole = aside.map_or(Ok(true), |check| check.join().unwrap_or(Ok(false)));
        (file, is_whole)
    });
    let file = file.map_err(damaged)?;
    if !is_whole.map_err(damaged)? {
        return Err(damaged("its checksum is wrong"));
    }
    let checksum = file.checksum();
    Ok((file.into_parts().0, checksum))
}

/// Whether the file is still the one that [`read`] gave these for, even if it was only just written.
/// Its time must agree too, since a file that is damaged or mended keeps its checksum.
pub(super) fn holds(path: &Path, state: &State, checksum: Option<ObjectId>) -> bool {
    let agrees = |checksum: ObjectId| -> io::Result<bool> {
        let mut file = File::open(path)?;
        let (_, stored) = stored_checksum(&mut file, checksum.kind())?;
        Ok(stored == checksum && state.timestamp() == file.metadata()?.modified()?.into())
    };
    path.is_file() && checksum.is_some_and(|checksum| agrees(checksum).unwrap_or(false))
}

/// With `index.skipHash` the checksum is null, and anything matches.
fn matches_checksum(path: &Path, hash: Kind) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let (covered, stored) = stored_checksum(&mut file, hash)?;
    file.rewind()?;
    let (progress, never) = (&mut gix::progress::Discard, &Default::default());
    Ok(stored.is_null()
        || gix::hash::bytes(&mut file, covered, hash, progress, never).is_ok_and(|id| id == stored))
}

/// How many bytes the checksum covers, and the checksum.
fn stored_checksum(file: &mut File, hash: Kind) -> io::Result<(u64, ObjectId)> {
    let mut checksum = hash.null();
    let start = file.seek(SeekFrom::End(-(hash.len_in_bytes() as i64)))?;
    file.read_exact(checksum.as_mut_slice())?;
    Ok((start, checksum))
}

fn damaged(cause: impl ToString) -> Error {
    Error::corrupt("the index", cause)
}
