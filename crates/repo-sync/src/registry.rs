//! Registering repositories, and the rules for their names and targets.

use std::path::Path;

use gitward_core_git::mirror::{RemoteUrl, UrlError};
use gitward_host::visible;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::repos::{self, RepoRow};
use crate::{Error, Language, Mirrors, NamedUrl, Repo, Result, db, placement, say};

const DEFAULT_REMOTE: &str = "backup";
const LONGEST_NAME: usize = 255;
const MOST_TARGETS: usize = 100;

/// A repository to register.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct AddRepo {
    /// A unique name that can be a folder's name. A known name updates that repository.
    pub name: String,
    /// The git URL or local path to copy from.
    pub source: String,
    /// A git URL or local path to copy to. It is named `backup`, then `backup-2` and so on.
    pub target: Option<String>,
    /// Named targets, merged with the existing ones by name.
    #[serde(default)]
    pub targets: Vec<NamedUrl>,
}

/// A repository as it is after registering.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    /// The repository.
    #[serde(flatten)]
    pub repo: Repo,
    /// False if the name was known.
    pub created: bool,
    /// The source that it had before, if the name was known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_source: Option<String>,
}

impl Mirrors {
    /// Registers a repository, or updates the one of that name. `operator` is who asked, for the log.
    pub fn add(&self, request: &AddRepo, operator: &str, language: Language) -> Result<Added> {
        let name = check_name("name", &request.name)?;
        let source = parse_url("source", &request.source)?;
        let targets = parse_targets(request)?;
        self.shared.db.write(|db| {
            let (known, others): (Vec<_>, Vec<_>) = (repos::list(db)?.into_iter())
                .partition(|repo| repo.name.to_lowercase() == name.to_lowercase());
            let known = known.first();
            let id = save_repo(db, known, name, source)?;
            for (remote, url) in targets {
                merge_target(db, &repos::find(db, &id)?, remote, url)?;
            }
            let repo = repos::find(db, &id)?;
            check_targets(&repo, &others, &self.shared.base_dir(db)?)?;
            db::log(db, operator, say("log_added").with("name", name))?;
            Ok(Added {
                repo: Repo::of(&repo, &self.shared.consent(db)?, language),
                created: known.is_none(),
                previous_source: known.and_then(|known| Some(known.source.as_ref()?.to_string())),
            })
        })
    }
}

fn save_repo(
    db: &Connection,
    known: Option<&RepoRow>,
    name: &str,
    source: RemoteUrl,
) -> Result<String> {
    let Some(known) = known else {
        let id = gitward_store::random_hex(16)?;
        repos::save(db, &id, name, &source)?;
        return Ok(id);
    };
    if known.name != name {
        return Err(Error::Invalid(
            say("name_clash")
                .with("name", name)
                .with("other", &known.name),
        ));
    }
    match &known.source {
        Some(old) if old.identity() == source.identity() => {
            repos::save(db, &known.id, name, keeping_login(old, &source))?;
        }
        _ => {
            repos::save(db, &known.id, name, &source)?;
            repos::forget_source(db, known)?;
        }
    }
    Ok(known.id.clone())
}

fn merge_target(
    db: &Connection,
    repo: &RepoRow,
    remote: Option<&str>,
    url: RemoteUrl,
) -> Result<()> {
    let has_remote = |remote: &str| repo.targets.iter().any(|target| target.remote == remote);
    let identity = url.identity();
    if let Some(same) = repo
        .targets
        .iter()
        .find(|target| target.url.identity() == identity)
    {
        if remote.is_some_and(|remote| remote != same.remote && has_remote(remote)) {
            return Err(Error::Invalid(
                say("target_twice")
                    .with("url", url)
                    .with("remote", &same.remote),
            ));
        }
        return repos::respell_target(db, same.id, keeping_login(&same.url, &url));
    }
    let mut remote = remote.map(str::to_owned);
    if remote.is_none() {
        let numbered = (2..).map(|number| format!("{DEFAULT_REMOTE}-{number}"));
        remote = std::iter::once(DEFAULT_REMOTE.to_owned())
            .chain(numbered)
            .find(|name| !has_remote(name));
    }
    repos::put_target(db, &repo.id, &remote.unwrap_or_default(), &url, false)
}

/// Results leave credentials out, so a URL that comes back as it was shown keeps them.
fn keeping_login<'a>(old: &'a RemoteUrl, new: &'a RemoteUrl) -> &'a RemoteUrl {
    if !new.has_credentials() && old.to_string() == new.to_string() {
        old
    } else {
        new
    }
}

/// Refuses a target whose refs a sync must never write. `others` are the other repositories.
fn check_targets(repo: &RepoRow, others: &[RepoRow], base: &Path) -> Result<()> {
    if repo.targets.len() > MOST_TARGETS {
        return Err(too_many_targets());
    }
    let taken: Vec<_> = (others.iter())
        .flat_map(|other| {
            other
                .targets
                .iter()
                .map(|target| (target.url.identity(), &other.name))
        })
        .collect();
    for url in repo.targets.iter().map(|target| &target.url) {
        check_target(repo, url)?;
        let identity = url.identity();
        if let Some((_, owner)) = taken.iter().find(|(theirs, _)| *theirs == identity) {
            return Err(Error::Invalid(
                say("target_taken").with("url", url).with("name", owner),
            ));
        }
        let everyone = others.iter().chain([repo]);
        if url
            .folder()
            .is_some_and(|folder| placement::is_reserved(&folder, base, everyone))
        {
            return Err(Error::Invalid(say("target_is_relay").with("url", url)));
        }
    }
    Ok(())
}

/// The rules that are checked again before each sync, since a path can come to lead elsewhere.
pub(crate) fn check_target(repo: &RepoRow, url: &RemoteUrl) -> Result<()> {
    if repo
        .source
        .as_ref()
        .is_some_and(|source| source.identity() == url.identity())
    {
        Err(Error::Invalid(say("target_is_source").with("url", url)))
    } else if url
        .folder()
        .is_some_and(|folder| placement::is_in_relay(&folder))
    {
        Err(Error::Invalid(say("target_is_relay").with("url", url)))
    } else {
        Ok(())
    }
}

/// Named targets come first, so that `target` takes a name that they leave free.
fn parse_targets(request: &AddRepo) -> Result<Vec<(Option<&str>, RemoteUrl)>> {
    if request.targets.len() > MOST_TARGETS {
        return Err(too_many_targets());
    }
    let mut targets: Vec<(Option<&str>, RemoteUrl)> = Vec::new();
    for named in &request.targets {
        let remote = check_name("targets.remote", &named.remote)?;
        let url = parse_url("targets.url", &named.url)?;
        if targets
            .iter()
            .any(|earlier| earlier.0 == Some(remote) && earlier.1 != url)
        {
            return Err(Error::Invalid(say("remote_twice").with("remote", remote)));
        }
        targets.push((Some(remote), url));
    }
    if let Some(target) = &request.target {
        targets.push((None, parse_url("target", target)?));
    }
    Ok(targets)
}

fn too_many_targets() -> Error {
    Error::Invalid(say("too_many_targets").with("limit", MOST_TARGETS))
}

pub(crate) fn parse_url(argument: &str, typed: &str) -> Result<RemoteUrl> {
    RemoteUrl::parse(typed).map_err(|error| {
        let message = match error {
            UrlError::Unsupported => say("url_unsupported"),
            UrlError::Malformed => say("url_malformed"),
            UrlError::UnusablePassword => say("url_password"),
        };
        Error::Invalid(message.with("argument", argument))
    })
}

/// One folder name that is safe on Linux, macOS and Windows.
fn check_name<'a>(argument: &str, typed: &'a str) -> Result<&'a str> {
    let name = typed.trim();
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | [b'C', b'O', b'M', b'1'..=b'9']
            | [b'L', b'P', b'T', b'1'..=b'9']
    );
    let is_reserved = [".git", placement::RELAYS]
        .iter()
        .any(|ours| name.eq_ignore_ascii_case(ours));
    let is_safe = (1..=LONGEST_NAME).contains(&name.len())
        && !name.contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|'])
        && visible(name) == name
        && !(name.starts_with('-') || name.ends_with('.') || is_device || is_reserved);
    is_safe
        .then_some(name)
        .ok_or_else(|| Error::Invalid(say("bad_name").with("argument", argument)))
}
