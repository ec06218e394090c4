//! Getting the text of a hook file. A file that is not there reads as an empty one.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use gitward_core_git::{CommittedFile, ObjectId, Repo};

use super::Source;
use super::error::Fault;
use crate::Result;

pub(super) const LARGEST_FILE: u64 = 1 << 20;

/// The text of the hook file of `source` below `folder`.
pub(super) fn read(folder: &Path, source: Source) -> Result<String> {
    let text = match read_regular(folder, source.file().as_ref()) {
        Ok(Some(bytes)) => decode(&bytes),
        Ok(None) => Err(not_regular()),
        Err(error) if is_absent(&error) => Ok(String::new()),
        Err(error) => Err(Fault::whole(format!("cannot be read: {error}"))),
    };
    Ok(text.map_err(|fault| fault.in_file(source))?)
}

/// The text of the repository's hook file in `commit`.
pub(super) fn read_at(repo: &Repo, commit: ObjectId) -> Result<String> {
    let text = match repo.file_at(commit, Source::Repo.file(), LARGEST_FILE)? {
        CommittedFile::Absent => Ok(String::new()),
        CommittedFile::NotRegular => Err(not_regular()),
        CommittedFile::TooLarge => Err(too_large()),
        CommittedFile::Content(bytes) => decode(&bytes),
    };
    Ok(text.map_err(|fault| fault.in_file(Source::Repo))?)
}

pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// `None` for anything but a plain file reached without a symlink: a checkout could otherwise
/// have any file of the user's quoted in an error, or overwritten by an edit.
fn read_regular(folder: &Path, name: &Path) -> io::Result<Option<Vec<u8>>> {
    let path = folder.join(name);
    let mut on_the_way = path.ancestors().take(name.components().count());
    if !path.symlink_metadata()?.is_file() || on_the_way.any(Path::is_symlink) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    (File::open(path)?.take(LARGEST_FILE + 1)).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

fn decode(bytes: &[u8]) -> Result<String, Fault> {
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(too_large());
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let unreadable = text.find(|c| c == '\0' || malformed && c == char::REPLACEMENT_CHARACTER);
    match unreadable {
        Some(offset) => Err(Fault::at(&text, offset, "not UTF-8 text; save it as UTF-8")),
        None => Ok(text.into_owned()),
    }
}

fn not_regular() -> Fault {
    Fault::whole("must be a regular file; symlinks are not followed")
}

pub(super) fn too_large() -> Fault {
    let mebibytes = LARGEST_FILE >> 20;
    Fault::whole(format!(
        "a hook file may hold {mebibytes} MiB at most; move long scripts to files of their own"
    ))
}

#[cfg(test)]
mod tests {
    use gitward_core_git::Engine;
    use gitward_testkit::TestRepo;

    use super::*;

    #[test]
    fn a_commit_is_read_under_the_same_rules_as_a_folder() {
        let repo = TestRepo::base();
        let name = Source::Repo.file();
        let at_head = || {
            let opened = Engine::default().open(repo.path()).unwrap();
            read_at(&opened, opened.resolve_commit("HEAD").unwrap()).map_err(|e| e.to_string())
        };
        assert_eq!(at_head().unwrap(), "");

        repo.commit_file(name, vec![b' '; 2 << 20], "Large");
        assert!(at_head().unwrap_err().contains("1 MiB"));

        repo.commit_file(name, "\u{feff}{}", "Small");
        repo.write(name, "not committed");
        assert_eq!(at_head().unwrap(), "{}");

        let blob = repo.git(&["rev-parse", &format!("HEAD:{name}")]);
        repo.git(&["update-index", "--cacheinfo", "120000", blob.trim(), name]);
        repo.git(&["commit", "-m", "Symlink"]);
        assert!(at_head().unwrap_err().contains("regular file"));
    }
}
