//! The JSON that describes one copy. `docs/recovery.md` explains it.

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use super::index::SavedIndex;
use super::operation::SavedOperation;
use super::refs::SavedRefs;
use super::settings::SavedSettings;
use super::stash::SavedStash;
use super::vault::Vault;
use super::{ChangeError, Result};
use crate::worktree::blob_id;
use crate::{Error, Repo, RepoPath};

pub(super) const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    #[serde(flatten)]
    pub heading: Heading,
    pub role: Role,
    pub refs: SavedRefs,
    #[serde(default)]
    pub settings: SavedSettings,
    pub stash: SavedStash,
    pub operation: SavedOperation,
    pub index: SavedIndex,
    /// The [`FileList`](super::files::FileList). It can be long, and is often that of the copy
    /// before, so it is in the vault.
    pub files: Id,
}

/// What every format has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Heading {
    pub format: u32,
    pub date: String,
    pub action: String,
    pub agent: String,
}

/// What a copy means to `undo`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    /// It was taken before a change.
    Step,
    /// Nothing came of its change, or its restore did not finish.
    NoStep,
    /// It was taken before the copy with this id was restored.
    WentBackTo(String),
}

impl Manifest {
    pub fn parse(id: &str, json: &[u8]) -> Result<Self> {
        refuse_newer(id, json)?;
        Ok(serde_json::from_slice(json).map_err(|error| damaged(id, error))?)
    }

    /// The commits and trees that it names, each with whether a restore fails without it.
    pub fn tips(&self) -> Vec<(ObjectId, bool)> {
        let tips = self.refs.tips().map(|id| (id, true));
        (tips.chain(self.stash.tips()).chain(self.operation.tips())).collect()
    }
}

pub(super) fn refuse_newer(id: &str, json: &[u8]) -> Result<()> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    match serde_json::from_slice(json) {
        Ok(Version { format }) if format > FORMAT => Err(ChangeError::refused(
            "newer_format",
            format!("the copy {id} has format {format}, and this version reads format {FORMAT}"),
            "Use the newer gitward that took the copy.",
        )),
        _ => Ok(()),
    }
}

pub(super) fn damaged(id: impl std::fmt::Display, cause: impl ToString) -> Error {
    Error::corrupt(format!("the recovery data {id}"), cause)
}

pub(super) fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(value).map_err(|error| damaged("to be saved", error))?)
}

/// An object id, in hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Id(pub ObjectId);

impl Id {
    /// Names `content`, and with a `vault`, saves it.
    pub fn of(content: &[u8], repo: &Repo, vault: Option<&Vault>) -> Result<Self> {
        Ok(Self(match vault {
            Some(vault) => vault.put_bytes(content)?,
            None => blob_id(repo.config.hash, content)?,
        }))
    }

    pub fn read(self, vault: &Vault) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        vault.read_to(self.0, &mut content)?;
        Ok(content)
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.0.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        (ObjectId::from_hex(hex.as_bytes()).map(Self)).map_err(|_| "not an object id")
    }
}

/// A path, name or message, percent-encoded so that any bytes fit in JSON.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub(crate) struct Bytes(pub BString);

impl Bytes {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(bytes.as_ref().into())
    }

    pub fn to_path(&self) -> RepoPath {
        RepoPath::from_git(self.0.clone())
    }
}

impl std::borrow::Borrow<[u8]> for Bytes {
    fn borrow(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        percent_encode(&bytes.0, ESCAPED).to_string()
    }
}

impl From<String> for Bytes {
    fn from(text: String) -> Self {
        Self(percent_decode_str(&text).collect::<Vec<_>>().into())
    }
}
