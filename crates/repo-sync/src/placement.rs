//! Where relays go.

use std::path::{Path, PathBuf};

use gitward_core_git::mirror::Relay;

use crate::db::repos::RepoRow;

/// The folder in the base folder for relays whose own place is taken.
pub(crate) const RELAYS: &str = ".relays";

/// `<base>/<name>`, unless that is somebody's own folder, or a source or target of any of `all`.
pub(crate) fn choose(repo: &RepoRow, all: &[RepoRow], base: &Path) -> PathBuf {
    let (usual, aside) = (base.join(&repo.name), base.join(RELAYS).join(&repo.name));
    let urls = all.iter().flat_map(|repo| {
        repo.targets
            .iter()
            .map(|target| &target.url)
            .chain(&repo.source)
    });
    let is_named = urls
        .filter_map(|url| url.folder())
        .any(|folder| folder.starts_with(&usual));
    let is_ours = Relay::is_at(&usual) && !usual.is_symlink();
    let is_free = usual.symlink_metadata().is_err() && !Relay::is_at(&aside);
    if !is_named && (is_ours || is_free) {
        usual
    } else {
        aside
    }
}

pub(crate) fn is_in_relay(folder: &Path) -> bool {
    folder.ancestors().any(Relay::is_at)
}

/// Whether `folder` is where the relay of one of `repos` is going to be.
pub(crate) fn is_reserved<'a>(
    folder: &Path,
    base: &Path,
    mut repos: impl Iterator<Item = &'a RepoRow>,
) -> bool {
    folder.starts_with(base.join(RELAYS))
        || repos
            .any(|repo| repo.relay.is_none() && folder == base.join(&repo.name) && !folder.exists())
}
