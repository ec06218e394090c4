//! The remotes that a local repository's configuration names, as git would use them there.

use std::collections::BTreeSet;
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::config::File;

use super::{MirrorError, RemoteUrl, Remotes, Result, UrlError};
use crate::Location;

/// One remote, after includes, `insteadOf` and `pushInsteadOf`, with relative paths made absolute.
#[derive(Clone, Debug)]
pub struct ConfiguredRemote {
    /// Its name.
    pub name: String,
    /// Where `git fetch` goes.
    pub fetch: Option<std::result::Result<RemoteUrl, UrlError>>,
    /// Everywhere that `git push` goes.
    pub push: Vec<std::result::Result<RemoteUrl, UrlError>>,
}

impl Remotes {
    /// The remotes of the repository at exactly `folder`, by name. Nothing is written or started.
    pub fn configured(&self, folder: &Path) -> Result<Vec<ConfiguredRemote>> {
        let refused = || MirrorError::NotARepository(folder.to_owned());
        Location::at(folder).ok_or_else(refused)?;
        let repo = self.engine.open(folder)?;
        let (config, top) = (repo.config.file(), repo.location().top());
        let (both_ways, for_push) = (
            entries(config, "url", "insteadOf"),
            entries(config, "url", "pushInsteadOf"),
        );
        let usual = |url: &&str| rewrite(&both_ways, url).unwrap_or_else(|| (*url).to_owned());
        let (urls, push_urls) = (
            entries(config, "remote", "url"),
            entries(config, "remote", "pushurl"),
        );
        let names: BTreeSet<_> = urls
            .iter()
            .chain(&push_urls)
            .map(|entry| &entry.0)
            .collect();
        let remotes = names.into_iter().map(|name| {
            let urls = values_of(&urls, name);
            let mut push: Vec<_> = values_of(&push_urls, name).iter().map(usual).collect();
            if push.is_empty() {
                push.extend(urls.iter().filter_map(|url| rewrite(&for_push, url)));
            }
            if push.is_empty() {
                push.extend(urls.iter().map(usual));
            }
            ConfiguredRemote {
                name: name.clone(),
                fetch: urls.first().map(|url| parse_from(top, &usual(url))),
                push: push.iter().map(|url| parse_from(top, url)).collect(),
            }
        });
        Ok(remotes.collect())
    }
}

/// Each `section.<name>.key` as its name and value, in the order of the files.
fn entries(config: &File, section: &str, key: &str) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for section in config.sections_by_name(section).into_iter().flatten() {
        if let Some(name) = section.header().subsection_name() {
            let values = section.values(key).into_iter();
            entries
                .extend(values.map(|value| (name.to_string(), value.to_str_lossy().into_owned())));
        }
    }
    entries
}

/// An empty value clears those before it.
fn values_of<'a>(entries: &'a [(String, String)], name: &str) -> Vec<&'a str> {
    let own = entries.iter().filter(|entry| entry.0 == name);
    let mut values: Vec<_> = (own.rev().map(|entry| entry.1.as_str()))
        .take_while(|value| !value.is_empty())
        .collect();
    values.reverse();
    values
}

/// The longest prefix wins, and the first of equals.
fn rewrite(rules: &[(String, String)], url: &str) -> Option<String> {
    (rules.iter())
        .filter_map(|(base, prefix)| Some((base, url.strip_prefix(prefix.as_str())?)))
        .min_by_key(|(_, rest)| rest.len())
        .map(|(base, rest)| format!("{base}{rest}"))
}

fn parse_from(top: &Path, url: &str) -> std::result::Result<RemoteUrl, UrlError> {
    let first = url.split('/').next().unwrap_or_default();
    if first.contains(':') || first.starts_with('~') || Path::new(url).is_absolute() {
        return RemoteUrl::parse(url);
    }
    let path = gitward_host::resolve_path(&top.join(url)).map_err(|_| UrlError::Unsupported)?;
    RemoteUrl::parse(path.to_str().ok_or(UrlError::Unsupported)?)
}
