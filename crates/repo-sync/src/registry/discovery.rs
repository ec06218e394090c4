//! Registering the repositories that a folder holds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gitward_core_git::mirror::{ConfiguredRemote, MirrorError, Relay, RemoteUrl};
use schemars::JsonSchema;
use serde::Serialize;

use super::editor::{DEFAULT_REMOTE, Editor, free_remote};
use super::rules::{bad_url, check_name, parse_url};
use super::tally;
use crate::db::edits;
use crate::db::repos::{self, RepoRow};
use crate::message::Report;
use crate::{Error, Language, Message, Mirrors, Operator, Result, placement, say};

/// Where to look for repositories. The default is what a tool may ask for.
#[derive(Clone, Debug, Default)]
pub struct Discover {
    /// The default is the base folder.
    pub folder: Option<PathBuf>,
    /// How many levels to go down. The default is 1: directly inside the folder.
    pub depth: Option<usize>,
    /// A target for each, in which `{name}` becomes its name. With it, a repository that has no
    /// `origin` is its own source.
    pub target: Option<String>,
}

/// What a discovery came to.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Discovered {
    /// The names that are newly registered.
    pub added: Vec<String>,
    /// The names that were registered already.
    pub known: Vec<String>,
    /// Folders, or remotes of them, that could not be registered.
    pub skipped: Vec<SkippedFolder>,
}

impl Discovered {
    /// How many are new, and how many were known.
    pub fn message(&self) -> Message {
        tally(&self.added, &self.known)
    }
}

/// Something that discovery passed over.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SkippedFolder {
    /// The folder.
    pub folder: String,
    /// Why.
    pub reason: String,
}

struct Found {
    folder: PathBuf,
    remotes: Vec<ConfiguredRemote>,
}

type Problems = Vec<(PathBuf, Error)>;

impl Mirrors {
    /// Registers repositories by folder name, and changes nothing in them. `origin` is the source,
    /// remotes called `backup*` or `mirror*` are targets, and others are suggested. What is
    /// registered already is only added to.
    ///
    /// A person's discovery allows the network targets that it finds. A tool's does not: an agent
    /// can point the base folder at a repository whose configuration a stranger wrote.
    pub fn discover<'a>(
        &self,
        request: &Discover,
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<Discovered> {
        let template = request.target.as_deref();
        template.map(check_template).transpose()?;
        let mut problems = Problems::new();
        let found = self.scan(request, &mut problems)?;
        let mut discovered = Discovered::default();
        self.shared.edit(operator.into(), |editor| {
            for one in &found {
                match enrol(editor, one, template, &mut problems) {
                    Ok(Some((name, true))) => discovered.added.push(name),
                    Ok(Some((name, false))) => discovered.known.push(name),
                    Ok(None) => {}
                    Err(error) => note(&mut problems, one, error)?,
                }
            }
            match discovered.added.len() {
                0 => Ok(()),
                count => editor.log(say("log_discovered").with("count", count)),
            }
        })?;
        let skipped = problems.into_iter().map(|(folder, error)| SkippedFolder {
            folder: folder.display().to_string(),
            reason: (Report::from(error.message()).render(language)).unwrap_or_default(),
        });
        discovered.skipped = skipped.collect();
        Ok(discovered)
    }

    /// Goes level by level, and never into a repository.
    fn scan(&self, request: &Discover, problems: &mut Problems) -> Result<Vec<Found>> {
        let root = request.folder.clone().map_or_else(|| self.base_dir(), Ok)?;
        let mut level = match gitward_host::resolve_folder(&root).and_then(|root| children(&root)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && request.folder.is_none() => {
                Vec::new()
            }
            listed => listed.map_err(|error| placement::bad_folder(&root, &error))?,
        };
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut levels_left = request.depth.unwrap_or(1);
        while levels_left > 0 && !level.is_empty() {
            levels_left -= 1;
            // A repository is named after its main folder, not after a link or a linked worktree.
            level.sort_by_cached_key(|path| {
                (path.is_symlink(), path.join(".git").is_file(), path.clone())
            });
            for folder in std::mem::take(&mut level) {
                let identity = as_url(&folder).map(|url| url.identity());
                if Relay::is_at(&folder) || identity.is_ok_and(|identity| !seen.insert(identity)) {
                    continue;
                }
                match self.shared.options.remotes.configured(&folder) {
                    Ok(remotes) => found.push(Found { folder, remotes }),
                    Err(MirrorError::NotARepository(_)) if !folder.join(".git").exists() => {
                        match (levels_left > 0).then(|| children(&folder)) {
                            Some(Ok(inside)) => level.extend(inside),
                            Some(Err(error)) => problems
                                .push((folder.clone(), placement::bad_folder(&folder, &error))),
                            None => {}
                        }
                    }
                    Err(error) => problems.push((folder, error.into())),
                }
            }
        }
        Ok(found)
    }
}

fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let is_wanted = |path: &PathBuf| {
        path.is_dir() && !path.ends_with(placement::RELAYS) && !path.ends_with(".git")
    };
    Ok(paths.filter(is_wanted).collect())
}

fn as_url(folder: &Path) -> Result<RemoteUrl> {
    parse_url("folder", folder.to_str().unwrap_or_default())
}

fn check_template(template: &str) -> Result<()> {
    if !template.contains("{name}") {
        return Err(Error::Invalid(
            say("bad_template").with("placeholder", "{name}"),
        ));
    }
    parse_url("target", &template.replace("{name}", "name")).map(drop)
}

/// A broken rule concerns one folder. Any other error ends the discovery.
fn note(problems: &mut Problems, found: &Found, error: Error) -> Result<()> {
    if !matches!(error, Error::Invalid(_)) {
        return Err(error);
    }
    problems.push((found.folder.clone(), error));
    Ok(())
}

/// The repository's name and whether it is new; `None` for one that is hidden, or is a backup.
fn enrol(
    editor: &mut Editor<'_>,
    found: &Found,
    template: Option<&str>,
    problems: &mut Problems,
) -> Result<Option<(String, bool)>> {
    let own_url = as_url(&found.folder)?;
    if editor.is_target(&own_url) {
        return Ok(None);
    }
    let (origin, others): (Vec<_>, Vec<_>) =
        (found.remotes.iter()).partition(|remote| remote.name == "origin");
    let origin = origin.first().and_then(|remote| remote.fetch.clone());
    let source = (origin
        .transpose()
        .map_err(|error| bad_url("origin", error))?)
    .or_else(|| template.map(|_| own_url.clone()));
    let Some((repo, is_new)) = entry_for(editor, found, &own_url.identity(), source.as_ref())?
    else {
        return Ok(None);
    };

    let (targets, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|remote| {
        ["backup", "mirror"]
            .iter()
            .any(|stem| remote.name.starts_with(stem))
    });
    let configured = targets.iter().flat_map(|remote| {
        let urls = remote.push.iter().cloned();
        urls.map(|url| {
            (
                remote.name.as_str(),
                url.map_err(|error| bad_url(&remote.name, error)),
            )
        })
    });
    let templated = template.map(|template| {
        (
            DEFAULT_REMOTE,
            parse_url("target", &template.replace("{name}", &repo.name)),
        )
    });
    for (remote, url) in configured.chain(templated) {
        url.and_then(|url| append_target(editor, &repo.id, remote, &url))
            .or_else(|error| note(problems, found, error))?;
    }
    let suggested = (others.iter())
        .filter_map(|remote| Some((remote.name.as_str(), remote.fetch.as_ref()?.as_ref().ok()?)));
    edits::set_suggested(editor.db, &repo.id, suggested)?;
    Ok(Some((repo.name, is_new)))
}

/// The entry that stands for the folder, even after a rename, and whether it is new.
fn entry_for(
    editor: &Editor<'_>,
    found: &Found,
    identity: &str,
    source: Option<&RemoteUrl>,
) -> Result<Option<(RepoRow, bool)>> {
    let db = editor.db;
    let name = found
        .folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let name = check_name("name", &name)?;
    let before = repos::found_at(db, identity)?;
    let is_same_folder = before.is_some();
    let known = before.map_or_else(|| repos::named(db, name), |repo| Ok(Some(repo)))?;
    let id = match &known {
        None => edits::create(db, name, source)?,
        Some(known) if known.hidden => return Ok(None),
        Some(known) => {
            let theirs = known.source.as_ref().map(RemoteUrl::identity);
            let ours = source.map(RemoteUrl::identity);
            // Another repository of the same name must not be sent to this one's targets.
            if !is_same_folder
                && theirs.as_deref() != Some(identity)
                && (theirs != ours || ours.is_none())
            {
                return Err(Error::Invalid(say("name_taken").with("name", &known.name)));
            }
            if let (None, Some(source)) = (theirs, source) {
                editor.set_source(known, source)?;
            }
            known.id.clone()
        }
    };
    edits::set_found_at(db, &id, identity)?;
    Ok(Some((repos::find(db, &id)?, known.is_none())))
}

fn append_target(editor: &mut Editor<'_>, id: &str, remote: &str, url: &RemoteUrl) -> Result<()> {
    let repo = repos::find(editor.db, id)?;
    let identity = url.identity();
    if (repo.targets.iter()).all(|target| target.url.identity() != identity) {
        let remote = free_remote(&repo, check_name("remote", &remote.replace('/', "-"))?);
        editor.merge_target(id, Some(&remote), url)?;
    }
    editor.vouch_for(url)
}
