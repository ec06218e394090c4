//! One client's file on disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gitward_host::{Access, resolve_path, symlink_chain, write_atomic};

use crate::error::Flaw;
use crate::shape::{self, Fields};
use crate::{Client, Entry, Error, Format, Result, json, toml};

/// The most bytes that a client's file may have. Claude Code keeps its history in the same file.
pub const LARGEST_FILE: u64 = 32 << 20;

const BOM: &str = "\u{feff}";

/// A client's configuration file, which need not exist. [`Clients`](crate::Clients) changes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigFile {
    client: Client,
    path: PathBuf,
}

impl ConfigFile {
    /// The file at `path`, in the shape that `client` reads.
    pub fn new(client: Client, path: impl Into<PathBuf>) -> Self {
        Self {
            client,
            path: path.into(),
        }
    }

    /// Whose it is.
    pub fn client(&self) -> Client {
        self.client
    }

    /// Where the client looks for it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The entry `name`, if the file has one with a command or a URL.
    pub fn read(&self, name: &str) -> Result<Option<Entry>> {
        let fields = self.fields(&self.load()?.1, name)?;
        Ok(fields.and_then(|fields| shape::entry(self.client, name, &fields)))
    }

    /// Whether `entry` is there and up to date, so that connecting again would change nothing.
    pub fn is_current(&self, entry: &Entry) -> Result<bool> {
        let old = self.fields(&self.load()?.1, &entry.name)?;
        Ok(old.is_some_and(|old| shape::fields(self.client, entry, Some(&old)) == old))
    }

    /// The text that the file would have with `entries` in it. Nothing is written.
    pub fn text_with(&self, entries: &[Entry]) -> Result<String> {
        entries.iter().try_fold(self.load()?.1, |text, entry| {
            let old = self.fields(&text, &entry.name)?;
            let new = shape::fields(self.client, entry, old.as_ref());
            self.with_entry(&text, &entry.name, &new)
        })
    }

    pub(crate) fn has(&self, name: &str) -> Result<bool> {
        Ok(self.fields(&self.load()?.1, name)?.is_some())
    }

    /// The file's path, then each that its symlinks lead to, all with their folders resolved.
    pub(crate) fn names(&self) -> Result<Vec<PathBuf>> {
        let resolve = |path: PathBuf| match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => Ok(resolve_path(folder)?.join(name)),
            _ => Err(io::ErrorKind::IsADirectory.into()),
        };
        symlink_chain(&self.path)
            .and_then(|chain| chain.into_iter().map(resolve).collect())
            .map_err(Error::io(&self.path))
    }

    /// Calls `hide` before a secret is written, and only once the file has proved usable.
    pub(crate) fn put(&self, entry: &Entry, hide: impl FnOnce() -> Result<()>) -> Result<bool> {
        let _turn = self.wait_for_turn()?;
        let (bom, text) = self.load()?;
        let old = self.fields(&text, &entry.name)?;
        let new = shape::fields(self.client, entry, old.as_ref());
        let changed = old.as_ref() != Some(&new);
        let edited = if changed {
            self.with_entry(&text, &entry.name, &new)?
        } else {
            text
        };
        if entry.holds_secret() {
            hide()?;
            if changed || self.is_open_to_others() {
                self.save(bom, &edited, Access::OwnerOnly)?;
            }
        } else if changed {
            self.save(bom, &edited, Access::Unchanged)?;
        }
        Ok(changed)
    }

    pub(crate) fn remove(&self, name: &str) -> Result<()> {
        let _turn = self.wait_for_turn()?;
        let (bom, text) = self.load()?;
        let Some(old) = self.fields(&text, name)? else {
            return Ok(());
        };
        if bom.is_empty() && !self.path.is_symlink() && text == self.with_entry("", name, &old)? {
            return fs::remove_file(&self.path).map_err(Error::io(&self.path));
        }
        let edited = match self.client.format() {
            Format::Json => json::remove(&text, self.client.section(), name),
            Format::Toml => toml::remove(&text, self.client.section(), name),
        };
        self.save(
            bom,
            &edited.map_err(|flaw| flaw.within(&self.path))?,
            Access::Unchanged,
        )
    }

    fn fields(&self, text: &str, name: &str) -> Result<Option<Fields>> {
        match self.client.format() {
            Format::Json => json::read(text, self.client.section(), name),
            Format::Toml => toml::read(text, self.client.section(), name),
        }
        .map_err(|flaw| flaw.within(&self.path))
    }

    fn with_entry(&self, text: &str, name: &str, fields: &Fields) -> Result<String> {
        match self.client.format() {
            Format::Json => json::put(text, self.client.section(), name, fields),
            Format::Toml => toml::put(text, self.client.section(), name, fields),
        }
        .map_err(|flaw| flaw.within(&self.path))
    }

    /// The byte order mark, if any, and the text after it. A missing file is empty.
    fn load(&self) -> Result<(&'static str, String)> {
        let bytes = match read_start(&self.path, LARGEST_FILE + 1) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            other => other.map_err(Error::io(&self.path))?,
        };
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(Error::TooLarge(self.path.clone()));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let offset = error.utf8_error().valid_up_to();
            Flaw::at(error.as_bytes(), offset, "the file must be saved as UTF-8").within(&self.path)
        })?;
        Ok(match text.strip_prefix(BOM) {
            Some(rest) => (BOM, rest.to_owned()),
            None => ("", text),
        })
    }

    fn save(&self, bom: &str, text: &str, access: Access) -> Result<()> {
        write_atomic(&self.path, [bom, text].concat().as_bytes(), access)
            .map_err(Error::io(&self.path))
    }

    /// Makes the file's folder and locks it, so that two servers which connect at once both get in.
    /// Where a folder cannot be locked, as on Windows, the last writer wins.
    fn wait_for_turn(&self) -> Result<Option<File>> {
        let mut folder = self.names()?.pop().unwrap_or_default();
        folder.pop();
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        Ok(File::open(folder)
            .ok()
            .filter(|folder| folder.lock().is_ok()))
    }

    #[cfg(unix)]
    fn is_open_to_others(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        fs::metadata(&self.path).is_ok_and(|found| found.mode() & 0o077 != 0)
    }

    #[cfg(not(unix))]
    fn is_open_to_others(&self) -> bool {
        false
    }
}

fn read_start(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    // Opening a named pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The line break that `text` starts out with.
pub(crate) fn line_break(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Where the line that holds `offset` starts.
pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}
