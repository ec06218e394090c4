//! Which definitions may run: one empty file for each, named by its hash, in the state folder.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;

use gitward_host::FileLock;
use sha2::{Digest, Sha256};

use super::{Definition, Hook, Source, file};
use crate::{Error, Result, Workspace};

/// A hook whose exact definition was found to be trusted. It cannot be changed, and only
/// [`Workspace::check_trust`] makes one.
#[derive(Clone, Debug)]
pub struct TrustedHook(Hook);

impl Deref for TrustedHook {
    type Target = Hook;

    fn deref(&self) -> &Hook {
        &self.0
    }
}

impl Workspace {
    /// Lets this exact definition run, in every worktree. For a person who has been shown `hook`:
    /// if its file has changed since, what is there now gains nothing.
    pub fn trust(&self, hook: &Hook) -> Result<()> {
        let _lock = self.lock_hooks()?;
        self.set_trust(hook.source, &hook.definition, true)
    }

    /// Stops this exact definition from running, in every worktree.
    pub fn untrust(&self, hook: &Hook) -> Result<()> {
        let _lock = self.lock_hooks()?;
        self.set_trust(hook.source, &hook.definition, false)
    }

    /// The hook, if the state folder says now that it may run. `hook.trusted` plays no part.
    pub fn check_trust(&self, hook: &Hook) -> Option<TrustedHook> {
        (self.is_trusted(hook.source, &hook.definition)).then(|| {
            TrustedHook(Hook {
                trusted: true,
                ..hook.clone()
            })
        })
    }

    /// Keeps out everyone else who would change the local hooks or the trust.
    pub(super) fn lock_hooks(&self) -> Result<FileLock> {
        let path = self.state.file(self.state_name("hooks.lock"))?;
        FileLock::acquire(&path).map_err(Error::writing(&path))
    }

    pub(super) fn is_trusted(&self, source: Source, definition: &Definition) -> bool {
        (self.state.path().join(self.mark(source, definition))).is_file()
    }

    pub(super) fn set_trust(&self, source: Source, hook: &Definition, trusted: bool) -> Result<()> {
        let path = self.state.file(self.mark(source, hook))?;
        let outcome = if trusted {
            fs::write(&path, "")
        } else {
            fs::remove_file(&path)
        };
        match outcome {
            Err(error) if trusted || !file::is_absent(&error) => Err(Error::writing(&path)(error)),
            _ => Ok(()),
        }
    }

    fn mark(&self, source: Source, definition: &Definition) -> PathBuf {
        (self.state_name("trusted-hooks")).join(fingerprint(source, definition))
    }
}

impl Hook {
    /// A hash of this exact definition.
    pub fn fingerprint(&self) -> String {
        fingerprint(self.source, &self.definition)
    }
}

/// The source is hashed too: a tool can write any local hook, and must not thereby trust the
/// repository's copy of it.
pub(super) fn fingerprint(source: Source, definition: &Definition) -> String {
    let fields = serde_json::json!([source, definition]).to_string();
    hex::encode(Sha256::digest(fields))
}
