//! The small files in which git notes what it is doing.

use std::io::Read;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::bstr::ByteSlice;

/// The longest of them is a list of commits to replay.
const LONGEST_FILE: u64 = 16 << 20;

/// A git folder, or one inside it such as `rebase-merge`.
///
/// What is read here is quoted in answers, so symlinks and special files count as absent.
pub(crate) struct StateFolder(PathBuf);

impl StateFolder {
    pub fn new(git_dir: &Path) -> Self {
        Self(git_dir.to_owned())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn folder(&self, name: impl AsRef<Path>) -> Option<Self> {
        let path = self.0.join(name);
        path.symlink_metadata().ok()?.is_dir().then_some(Self(path))
    }

    pub fn has(&self, name: &str) -> bool {
        (self.0.join(name).symlink_metadata()).is_ok_and(|found| found.is_file())
    }

    pub fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        if !self.has(name) {
            return None;
        }
        let mut content = Vec::new();
        let file = std::fs::File::open(self.0.join(name)).ok()?;
        file.take(LONGEST_FILE).read_to_end(&mut content).ok()?;
        Some(content)
    }

    /// A file's content, without the white space around it.
    pub fn text(&self, name: &str) -> Option<String> {
        Some(self.bytes(name)?.to_str_lossy().trim_ascii().to_owned())
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.text(name)?.parse().ok()
    }

    /// The object ids that a file lists, one on each line.
    pub fn ids(&self, name: &str) -> Vec<ObjectId> {
        let text = self.text(name).unwrap_or_default();
        let parse = |hex: &str| ObjectId::from_hex(hex.as_bytes()).ok();
        text.lines().filter_map(parse).collect()
    }
}
