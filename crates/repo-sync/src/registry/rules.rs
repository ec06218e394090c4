//! The rules for names, URLs and targets that need no other repository to judge.

use gitward_core_git::mirror::{RemoteUrl, UrlError};
use gitward_host::visible;

use crate::db::repos::RepoRow;
use crate::{Error, NamedUrl, Result, placement, say};

const LONGEST_NAME: usize = 255;
pub(super) const MOST_TARGETS: usize = 100;

pub(super) fn parse_targets(given: &[NamedUrl]) -> Result<Vec<(&str, RemoteUrl)>> {
    if given.len() > MOST_TARGETS {
        return Err(too_many_targets());
    }
    let mut targets: Vec<(&str, RemoteUrl)> = Vec::new();
    for named in given {
        let remote = check_name("targets.remote", &named.remote)?;
        let url = parse_url("targets.url", &named.url)?;
        match targets.iter().find(|earlier| earlier.0 == remote) {
            None => targets.push((remote, url)),
            Some(earlier) if earlier.1 == url => {}
            Some(_) => return Err(Error::Invalid(say("remote_twice").with("remote", remote))),
        }
    }
    Ok(targets)
}

pub(super) fn target_twice(url: &RemoteUrl, remote: &str) -> Error {
    Error::Invalid(say("target_twice").with("url", url).with("remote", remote))
}

/// Results leave credentials out, so a URL that comes back as it was shown keeps them.
pub(super) fn keeping_login<'a>(old: &'a RemoteUrl, new: &'a RemoteUrl) -> &'a RemoteUrl {
    if !new.has_credentials() && old.to_string() == new.to_string() {
        old
    } else {
        new
    }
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

pub(super) fn too_many_targets() -> Error {
    Error::Invalid(say("too_many_targets").with("limit", MOST_TARGETS))
}

pub(crate) fn parse_url(argument: &str, typed: &str) -> Result<RemoteUrl> {
    RemoteUrl::parse(typed).map_err(|error| bad_url(argument, error))
}

pub(super) fn bad_url(argument: &str, error: UrlError) -> Error {
    let message = match error {
        UrlError::Unsupported => say("url_unsupported"),
        UrlError::Malformed => say("url_malformed"),
        UrlError::UnusablePassword => say("url_password"),
    };
    Error::Invalid(message.with("argument", argument))
}

/// One folder name that is safe on Linux, macOS and Windows.
pub(super) fn check_name<'a>(argument: &str, typed: &'a str) -> Result<&'a str> {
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
