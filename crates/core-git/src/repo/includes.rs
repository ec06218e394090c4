//! The files that a git configuration includes. Each counts even while its condition is false.

use std::io::Read;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::config::File;
use gix::config::file::{Metadata, SectionRef};

use super::Location;
use super::config::expand;
use crate::cache::Sources;
use crate::{Error, Result};

/// Room for some 50,000 tracked branches. Parsed, a file takes many times its size.
const MOST_BYTES: u64 = 4 << 20;
/// git follows includes no further.
const DEEPEST_INCLUDE: u32 = 10;

/// Records all that decides what `config` includes, whether it exists or not.
pub(super) fn depend_on(config: &File, location: &Location, sources: &mut Sources) {
    for section in sections(config) {
        paths(&section, section.meta().path.as_deref()).for_each(|path| sources.add(path));
        let condition = section.header().subsection_name();
        if condition.is_some_and(|condition| condition.starts_with(b"onbranch:")) {
            sources.add(location.git_dir.join("HEAD"));
        }
    }
}

/// Refuses a file that is too large once each include is written out, before gix reads it all.
pub(super) fn check_size(file: &Path) -> Result<()> {
    let (mut waiting, mut left) = (vec![(file.to_owned(), 0)], MOST_BYTES);
    while let Some((file, depth)) = waiting.pop() {
        let content = start_of(&file, left + 1).unwrap_or_default();
        left = (left.checked_sub(content.len() as u64)).ok_or(Error::ConfigTooLarge)?;
        if depth < DEEPEST_INCLUDE
            && content.to_ascii_lowercase().contains_str("include")
            && let Ok(parsed) =
                File::from_bytes_no_includes(&content, Metadata::api(), Default::default())
        {
            for section in sections(&parsed) {
                waiting.extend(paths(&section, Some(&file)).map(|path| (path, depth + 1)));
            }
        }
    }
    Ok(())
}

fn start_of(file: &Path, bytes: u64) -> Option<Vec<u8>> {
    // Opening a FIFO would wait for a writer.
    let opened = file.is_file().then(|| std::fs::File::open(file))?.ok()?;
    let mut content = Vec::new();
    opened.take(bytes).read_to_end(&mut content).ok()?;
    Some(content)
}

fn sections(config: &File) -> impl Iterator<Item = SectionRef<'_>> {
    let both = ["include", "includeIf"].map(|name| config.sections_by_name(name));
    both.into_iter().flatten().flatten()
}

fn paths(section: &SectionRef<'_>, including: Option<&Path>) -> impl Iterator<Item = PathBuf> {
    let folder = including.and_then(Path::parent).unwrap_or(Path::new(""));
    (section.values("path").into_iter()).map(move |value| folder.join(expand(&value)))
}
