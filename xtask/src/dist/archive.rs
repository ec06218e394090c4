//! A set of files, written as a `.tar.gz` or a `.zip`. The same files always give the same bytes.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use walkdir::WalkDir;

/// The first day of 1980, which is zip's earliest. tar complains about a time of zero.
const MODIFIED: u32 = 315_532_800;

/// The type bits of a Unix mode.
const REGULAR_FILE: u32 = 0o100_000;

#[derive(Default)]
pub struct Archive(BTreeMap<String, Member>);

struct Member {
    content: Vec<u8>,
    mode: u32,
}

impl Archive {
    pub fn add(&mut self, name: &str, content: impl Into<Vec<u8>>) {
        self.insert(name, content.into(), 0o644);
    }

    /// Adds a file, or all those in a folder.
    pub fn copy(&mut self, name: &str, source: &Path) -> Result<()> {
        for entry in WalkDir::new(source) {
            let path = entry?.into_path();
            if path.is_file() {
                let parts = path.strip_prefix(source)?.iter();
                let name = parts.fold(name.to_owned(), |folder, part| {
                    format!("{folder}/{}", part.display())
                });
                self.add(&name, read(&path)?);
            }
        }
        Ok(())
    }

    pub fn copy_program(&mut self, name: &str, source: &Path) -> Result<()> {
        self.insert(name, read(source)?, 0o755);
        Ok(())
    }

    /// Moves everything into one folder.
    pub fn inside(self, folder: &str) -> Self {
        let moved = |(name, member)| (format!("{folder}/{name}"), member);
        Self(self.0.into_iter().map(moved).collect())
    }

    pub fn write_tar_gz(&self, path: &Path) -> Result<()> {
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        for (name, Member { content, mode }) in &self.0 {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(*mode);
            header.set_mtime(MODIFIED.into());
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, name, content.as_slice())?;
        }
        write(path, tar.into_inner()?.finish()?)
    }

    pub fn write_zip(&self, path: &Path) -> Result<()> {
        let mut zip = ZipArchiveWriter::new(Vec::new());
        for (name, Member { content, mode }) in &self.0 {
            let (mut entry, counter) = (zip.new_file(name.as_str()))
                .compression_method(CompressionMethod::DEFLATE)
                .last_modified(UtcDateTime::from_unix(MODIFIED.into()))
                .unix_permissions(REGULAR_FILE | mode)
                .start()?;
            let mut writer = counter.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
            writer.write_all(content)?;
            let (encoder, descriptor) = writer.finish()?;
            encoder.finish()?;
            entry.finish(descriptor)?;
        }
        write(path, zip.finish()?)
    }

    fn insert(&mut self, name: &str, content: Vec<u8>, mode: u32) {
        self.0.insert(name.to_owned(), Member { content, mode });
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes one file of the release, and says so.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))?;
    println!("Wrote {}", path.display());
    Ok(())
}
