//! What lists the files of a release: the checksums, and each server's entry in the MCP registry.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Metadata, Package};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::bundle::{BUNDLED, Server};
use super::{VERSION, archive, package};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";

/// GitHub gives no account a name with two hyphens in a row, so this leads to nobody's files.
const PLACEHOLDER: &str = "PLACEHOLDER--OWNER/PLACEHOLDER--NAME";

/// Each file's name, with its SHA-256.
type Checksums = BTreeMap<String, String>;

/// A repository on GitHub.
#[derive(Clone)]
pub struct Repository {
    owner: String,
    name: String,
}

impl Repository {
    pub fn url(&self) -> String {
        format!("https://github.com/{}/{}", self.owner, self.name)
    }
}

impl FromStr for Repository {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> Result<Self> {
        let is_name = |part: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            !part.is_empty() && part.chars().all(is_allowed)
        };
        let (owner, name) = (typed.split_once('/'))
            .filter(|(owner, name)| is_name(owner) && is_name(name))
            .context("give OWNER/NAME, as in the repository's address on GitHub")?;
        let (owner, name) = (owner.to_owned(), name.to_owned());
        Ok(Self { owner, name })
    }
}

/// Lists this version's files in `folder`, whichever platforms they are for.
pub fn write(folder: &Path, metadata: &Metadata, repository: Option<&Repository>) -> Result<()> {
    let checksums =
        checksums(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let lines = checksums
        .iter()
        .map(|(name, sum)| format!("{sum}  {name}\n"));
    archive::write(&folder.join("SHA256SUMS"), lines.collect::<String>())?;

    let placeholder = PLACEHOLDER.parse()?;
    for server in BUNDLED {
        let package = package(metadata, server.app)?;
        let entry = entry(
            &server,
            package,
            &checksums,
            repository.unwrap_or(&placeholder),
        );
        let home = folder.join(server.app);
        fs::create_dir_all(&home)?;
        archive::write(&home.join("server.json"), format!("{entry:#}\n"))?;
    }
    if repository.is_none() {
        println!(
            "Each server.json names {PLACEHOLDER}. To publish one, give --repository OWNER/NAME."
        );
    }
    Ok(())
}

fn checksums(folder: &Path) -> Result<Checksums> {
    let mut checksums = Checksums::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_packed = [".tar.gz", ".zip", ".mcpb"]
            .iter()
            .any(|end| name.ends_with(end));
        if is_packed && name.contains(&format!("-{VERSION}-")) {
            let sum = Sha256::digest(archive::read(&entry.path())?);
            checksums.insert(name, hex::encode(sum));
        }
    }
    ensure!(
        !checksums.is_empty(),
        "it has no file of version {VERSION}: run `cargo xtask dist`"
    );
    Ok(checksums)
}

/// The settings are in the bundles' own manifests, so the entry repeats none.
fn entry(
    server: &Server,
    package: &Package,
    checksums: &Checksums,
    repository: &Repository,
) -> Value {
    let url = repository.url();
    let bundles = (checksums.iter())
        .filter(|(name, _)| name.starts_with(server.app))
        .map(|(name, sum)| {
            json!({
                "registryType": "mcpb",
                "identifier": format!("{url}/releases/download/v{VERSION}/{name}"),
                "version": VERSION,
                "fileSha256": sum,
                "transport": {"type": "stdio"},
            })
        });
    json!({
        "$schema": SCHEMA,
        "name": format!("io.github.{}/{}", repository.owner, server.app),
        "title": server.title,
        "description": package.description,
        "version": VERSION,
        "repository": {"url": url, "source": "github", "subfolder": format!("apps/{}", server.app)},
        "packages": bundles.collect::<Value>(),
    })
}
