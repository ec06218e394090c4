//! Small records that are kept as JSON files.

use std::path::Path;
use std::{fs, io};

use gitward_host::{Access, write_atomic};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Empty if there is no such record.
pub(crate) fn load<T: DeserializeOwned + Default>(file: &Path) -> T {
    let json = fs::read(file).unwrap_or_default();
    serde_json::from_slice(&json).unwrap_or_default()
}

pub(crate) fn save(file: &Path, record: &impl Serialize) -> Result<()> {
    (serde_json::to_vec(record).map_err(io::Error::from))
        .and_then(|json| write_atomic(file, &json, Access::Unchanged))
        .map_err(Error::writing(file))
}
