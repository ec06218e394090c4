//! Where manifests are kept: one folder for each worktree, under the common git folder.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gitward_host::{Access, flush_folder, write_atomic};
use jiff::Timestamp;

use super::manifest::{Manifest, to_json};
use super::{ChangeError, Result};
use crate::change::{PRIVATE_FOLDER, private_folder};
use crate::state_folder::StateFolder;
use crate::{Error, Repo};

/// The main worktree's shelf. A linked one draws a name of this shape and keeps it in its own git
/// folder, so that a later worktree of the same name or path starts with no copies.
const MAIN: &str = "0000000000000000";
const NAME_FILE: &str = "shelf";

/// An id is the time in milliseconds, and then the start of the shelf's name.
const RADIX: u32 = 36;
const TIME_DIGITS: u32 = 9;
const SHELF_DIGITS: usize = 2;

/// The copies of one worktree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Shelf {
    folder: PathBuf,
    name: String,
}

impl Shelf {
    /// This worktree's, unless it never had a copy. Writes nothing.
    pub fn of(repo: &Repo) -> Option<Self> {
        Self::of_git_dir(repo, &repo.location.git_dir)
    }

    pub fn of_git_dir(repo: &Repo, git_dir: &Path) -> Option<Self> {
        if git_dir == repo.location.common_dir {
            return Self::named(repo, MAIN);
        }
        let own = StateFolder::new(git_dir).folder(PRIVATE_FOLDER)?;
        Self::named(repo, &own.text(NAME_FILE)?)
    }

    /// This worktree's, made if need be. The caller holds the worktree's lock.
    pub fn create(repo: &Repo) -> Result<Self> {
        if let Some(shelf) = Self::of(repo) {
            return Ok(shelf);
        }
        let name = match repo.location.is_linked() {
            true => format!("{:016x}", RandomState::new().hash_one(Timestamp::now())),
            false => MAIN.to_owned(),
        };
        let copies = private_folder(&repo.location.common_dir)?.join("copies");
        let folder = copies.join(&name);
        fs::create_dir_all(&folder).map_err(ChangeError::writing(&folder))?;
        let shelf = Self { folder, name };
        if repo.location.is_linked() {
            shelf.give_to(repo)?;
        }
        Ok(shelf)
    }

    /// Makes these the copies of a linked worktree.
    pub fn give_to(&self, repo: &Repo) -> Result<()> {
        let folder = private_folder(&repo.location.git_dir)?;
        write_whole(&folder, NAME_FILE, self.name.as_bytes())
    }

    /// Those of all worktrees, removed ones included.
    pub fn all(repo: &Repo) -> crate::Result<Vec<Self>> {
        let names = copies_folder(repo).map(|copies| names_in(copies.path()));
        let names = names.transpose()?.unwrap_or_default();
        Ok((names.iter().filter_map(|name| Self::named(repo, name))).collect())
    }

    /// The one with the copy `id`, whichever worktree it belongs to.
    pub fn holding(repo: &Repo, id: &str) -> Result<Self> {
        let mut shelves = Self::of(repo).into_iter().chain(Self::all(repo)?);
        let has_it = |shelf: &Self| taken_at(id).is_some() && shelf.file(id).is_file();
        shelves.find(has_it).ok_or_else(|| {
            let message = format!("there is no recovery copy {id:?} in this repository");
            ChangeError::refused("unknown_backup", message, "List the backups for their ids.")
        })
    }

    fn named(repo: &Repo, name: &str) -> Option<Self> {
        if name.len() != MAIN.len() || !name.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        Some(Self {
            folder: copies_folder(repo)?.folder(name)?.path().to_owned(),
            name: name.to_owned(),
        })
    }

    /// Newest first.
    pub fn ids(&self) -> crate::Result<Vec<String>> {
        let names = names_in(&self.folder)?;
        let stems = names.iter().filter_map(|name| name.strip_suffix(".json"));
        let ids = stems.filter(|id| taken_at(id).is_some());
        let mut ids: Vec<_> = ids.map(str::to_owned).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        Ok(ids)
    }

    /// An id that sorts after `latest`, even if the clock was set back.
    pub fn next_id(&self, now: Timestamp, latest: Option<&str>) -> String {
        let earliest = latest.and_then(taken_at).map_or(0, |then| then + 1);
        let time = now.as_millisecond().max(earliest);
        let digit = |place| (time / i64::from(RADIX).pow(place) % i64::from(RADIX)) as u32;
        let digits = (0..TIME_DIGITS).rev().map(digit);
        let time: String = digits.filter_map(|d| char::from_digit(d, RADIX)).collect();
        time + &self.name[..SHELF_DIGITS]
    }

    pub fn file(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    pub fn json(&self, id: &str) -> crate::Result<Vec<u8>> {
        let file = self.file(id);
        if !file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Err(Error::io(&file, io::ErrorKind::NotFound.into()));
        }
        fs::read(&file).map_err(|error| Error::io(&file, error))
    }

    pub fn read(&self, id: &str) -> Result<Manifest> {
        Manifest::parse(id, &self.json(id)?)
    }

    pub fn write(&self, id: &str, manifest: &Manifest) -> Result<()> {
        write_whole(&self.folder, &format!("{id}.json"), &to_json(manifest)?)
    }

    /// Also flushes the manifest, and the folders up to the git folder, any of which may be new.
    pub fn write_to_disk(&self, id: &str, manifest: &Manifest) -> Result<()> {
        let (file, json) = (self.file(id), to_json(manifest)?);
        write_atomic(&file, &json, Access::OwnerOnly)
            .and_then(|()| self.folder.ancestors().take(4).try_for_each(flush_folder))
            .map_err(ChangeError::writing(&file))
    }
}

/// The time in an id, in milliseconds since 1970. `None` if the text is no id.
pub(super) fn taken_at(id: &str) -> Option<i64> {
    let is_id = id.len() == TIME_DIGITS as usize + SHELF_DIGITS
        && id.chars().all(|digit| digit.is_digit(RADIX));
    is_id.then(|| i64::from_str_radix(&id[..TIME_DIGITS as usize], RADIX).ok())?
}

fn copies_folder(repo: &Repo) -> Option<StateFolder> {
    let private = StateFolder::new(&repo.location.common_dir).folder(PRIVATE_FOLDER)?;
    private.folder("copies")
}

fn names_in(folder: &Path) -> crate::Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let names = fs::read_dir(folder).and_then(|entries| entries.map(name).collect());
    names.map_err(|error| Error::io(folder, error))
}

/// Atomic, but like git's own objects and refs, not flushed to the disk.
fn write_whole(folder: &Path, name: &str, content: &[u8]) -> Result<()> {
    let file = folder.join(name);
    let write = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(content)?;
        draft.persist(&file)?;
        Ok(())
    };
    write().map_err(ChangeError::writing(&file))
}
