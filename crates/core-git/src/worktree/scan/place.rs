//! A folder that is opened only if something in it has to be looked at.

use std::io;
use std::sync::OnceLock;

use crate::worktree::disk::{Folder, split_name};

pub(super) struct Place<'a> {
    /// The folder's path: empty, or ending in a slash.
    pub prefix: Vec<u8>,
    pub depth: usize,
    origin: Origin<'a>,
    opened: OnceLock<io::Result<Option<Folder>>>,
}

enum Origin<'a> {
    Root(&'a Folder),
    Below(&'a Place<'a>),
}

impl<'a> Place<'a> {
    pub fn root(folder: &'a Folder) -> Self {
        Self {
            prefix: Vec::new(),
            depth: 0,
            origin: Origin::Root(folder),
            opened: OnceLock::new(),
        }
    }

    pub fn child(&'a self, name: &[u8]) -> Self {
        Self {
            prefix: [&self.prefix, name, b"/"].concat(),
            depth: self.depth + 1,
            origin: Origin::Below(self),
            opened: OnceLock::new(),
        }
    }

    /// The folder's path without the final slash.
    pub fn path(&self) -> &[u8] {
        self.prefix.strip_suffix(b"/").unwrap_or_default()
    }

    pub fn name(&self) -> &[u8] {
        split_name(self.path()).1
    }

    /// Runs `look` on the open folder. `None` if there is no folder here.
    pub fn with<T>(
        &self,
        look: impl FnOnce(&Folder) -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        self.folder()?.map_or(Ok(None), look)
    }

    pub fn folder(&self) -> io::Result<Option<&Folder>> {
        let parent = match self.origin {
            Origin::Root(folder) => return Ok(Some(folder)),
            Origin::Below(parent) => parent,
        };
        let open = || parent.with(|folder| folder.child(self.name()));
        match self.opened.get_or_init(open) {
            Ok(folder) => Ok(folder.as_ref()),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }
}
