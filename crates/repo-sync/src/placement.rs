//! The base folder, and where in it relays go.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gitward_core_git::mirror::Relay;
use gitward_host::FileLock;

use crate::db;
use crate::db::repos::{self, RepoRow};
use crate::mirrors::Shared;
use crate::{Error, Mirrors, Operator, Result, say};

/// The folder in the base folder for relays whose own place is taken.
pub(crate) const RELAYS: &str = ".relays";

impl Mirrors {
    /// The folder that new relays go in, and that a tool's discovery scans.
    pub fn base_dir(&self) -> Result<PathBuf> {
        self.shared.db.read(|db| self.shared.base_dir(db))
    }

    /// Changes the base folder, creating it if need be, and returns its full path. Existing relays
    /// stay where they are and stay in use, with their kept tips.
    pub fn set_base_dir<'a>(
        &self,
        folder: impl AsRef<Path>,
        operator: impl Into<Operator<'a>>,
    ) -> Result<PathBuf> {
        let typed = folder.as_ref();
        let folder =
            gitward_host::resolve_path(typed).map_err(|error| bad_folder(typed, &error))?;
        let is_plain = |text: &&str| {
            gitward_host::visible(text) == *text && !typed.to_string_lossy().trim().is_empty()
        };
        let text = (folder.to_str().filter(is_plain))
            .ok_or_else(|| bad_folder(typed, &io::ErrorKind::InvalidFilename.into()))?;
        if is_in_relay(&folder) {
            return Err(Error::Invalid(say("base_in_relay").with("path", text)));
        }
        fs::create_dir_all(&folder).map_err(|error| bad_folder(typed, &error))?;
        self.shared.db.write(|db| {
            db::set_setting(db, "base_dir", text)?;
            db::log(
                db,
                operator.into().name(),
                say("log_base_dir").with("path", text),
            )
        })?;
        Ok(folder)
    }
}

pub(crate) fn bad_folder(folder: &Path, error: &io::Error) -> Error {
    Error::Invalid(
        say("bad_folder")
            .with("path", folder.display())
            .with("reason", error),
    )
}

/// `<base>/<name>`, unless that is somebody's own folder, or a source, target or relay of another
/// of `all`. A relay that nobody else uses is taken up again.
pub(crate) fn choose(repo: &RepoRow, all: &[RepoRow], base: &Path) -> PathBuf {
    let is_left_over = |place: &Path| Relay::is_at(place) && !place.is_symlink();
    let mut usable =
        places(repo, all, base).filter(|place| is_left_over(place) || is_vacant(place));
    let (first, aside) = (
        usable.next().unwrap_or_default(),
        base.join(RELAYS).join(&repo.name),
    );
    if is_vacant(&first) && is_left_over(&aside) && usable.next().as_ref() == Some(&aside) {
        aside
    } else {
        first
    }
}

/// Where the relay at `from` goes under its new name. It stays in its own base folder, since the
/// current one may be on another disk.
pub(crate) fn after_rename(repo: &RepoRow, from: &Path, all: &[RepoRow]) -> PathBuf {
    let mut above = from.ancestors().skip(1);
    let base = above
        .find(|folder| !folder.ends_with(RELAYS))
        .unwrap_or(from);
    (places(repo, all, base).find(|place| is_vacant(place))).unwrap_or_default()
}

/// Moves a relay to where a rename has recorded that it goes. If it cannot go there, it stays in use
/// where it is.
pub(crate) fn finish_move(shared: &Shared, repo: &mut RepoRow, _relay: &FileLock) -> Result<()> {
    let (Some(relay), Some(to)) = (&mut repo.relay, repo.relay_moving_to.take()) else {
        return Ok(());
    };
    let parent = to.parent().unwrap_or(&to);
    if is_vacant(&to)
        && (fs::create_dir_all(parent).and_then(|()| fs::rename(&*relay, &to))).is_ok()
    {
        *relay = to;
    }
    (shared.db).write(|db| repos::set_relay(db, &repo.id, relay, None))
}

/// The places for a relay that no other entry lays claim to, best first and without end.
fn places(repo: &RepoRow, all: &[RepoRow], base: &Path) -> impl Iterator<Item = PathBuf> {
    let spare = (2..).map(|number| base.join(RELAYS).join(format!("{}-{number}", repo.id)));
    let is_claimed = |place: &PathBuf| {
        all.iter().any(|other| {
            let mut folders = other.urls().filter_map(|url| url.folder());
            (other.id != repo.id && other.relay.as_ref() == Some(place))
                || folders.any(|folder| folder.starts_with(place))
        })
    };
    [base.join(&repo.name), base.join(RELAYS).join(&repo.name)]
        .into_iter()
        .chain(spare)
        .filter(move |place| !is_claimed(place))
}

fn is_vacant(place: &Path) -> bool {
    place.symlink_metadata().is_err()
}

pub(crate) fn is_in_relay(folder: &Path) -> bool {
    folder.ancestors().any(Relay::is_at)
}
