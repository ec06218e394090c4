//! Where a repository is.

mod address;
mod login;

use std::fmt;
use std::path::{Path, PathBuf};

use gitward_host::{expand_home, resolve_path, visible};
use percent_encoding::percent_decode_str;
use url::Url;

pub use self::address::Address;
use self::address::components;
use self::login::Login;
use super::UrlError;
use crate::Location;

const LONGEST: usize = 4096;

/// A source or target that git can be given safely. `Display` and `Debug` leave credentials out.
#[derive(Clone, PartialEq, Eq)]
pub struct RemoteUrl {
    full: String,
    shown: String,
    place: Place,
    login: Option<Login>,
}

#[derive(Clone, PartialEq, Eq)]
enum Place {
    Local(PathBuf),
    Network(Address),
}

impl RemoteUrl {
    /// Checks an https, http, ssh, scp-style, git or file URL, or a local path. A relative path must
    /// exist or start with a dot, and is made absolute.
    pub fn parse(typed: &str) -> Result<Self, UrlError> {
        let typed = typed.trim();
        if typed.len() > LONGEST || typed.starts_with('-') || visible(typed) != typed {
            return Err(UrlError::Unsupported);
        }
        let path = expand_home(Path::new(typed)).map_err(|_| UrlError::Unsupported)?;
        if path.is_absolute() {
            Self::local(path)
        } else if typed.contains("://") {
            Self::parse_url(typed)
        } else if let Some((host, path)) = split_scp(typed) {
            Self::parse_scp(typed, host, path)
        } else if typed.starts_with('.') || path.exists() {
            Self::local(resolve_path(&path).map_err(|_| UrlError::Unsupported)?)
        } else {
            Err(UrlError::Unsupported)
        }
    }

    fn local(path: PathBuf) -> Result<Self, UrlError> {
        let text = path.to_str().ok_or(UrlError::Unsupported)?.to_owned();
        Ok(Self::plain(&text, Place::Local(path)))
    }

    fn plain(text: &str, place: Place) -> Self {
        Self {
            full: text.to_owned(),
            shown: text.to_owned(),
            place,
            login: None,
        }
    }

    fn parse_url(typed: &str) -> Result<Self, UrlError> {
        let (scheme, _) = typed.split_once("://").unwrap_or_default();
        if !["https", "http", "ssh", "git", "file"].contains(&&*scheme.to_ascii_lowercase()) {
            return Err(UrlError::Unsupported);
        }
        let mut url = Url::parse(typed).map_err(|_| UrlError::Malformed)?;
        // Each is also what a password with an unescaped `?`, `#` or `/` looks like.
        let stray_at = url.path().split('/').any(|part| part.rfind('@') > Some(0));
        let is_file = url.scheme() == "file";
        if url.query().is_some() || url.fragment().is_some() || (stray_at && !is_file) {
            return Err(UrlError::Malformed);
        }
        if is_file {
            let path = url.to_file_path().map_err(|()| UrlError::Malformed)?;
            return Ok(Self::plain(typed, Place::Local(path)));
        }
        let place = Place::Network(Address::of(&url)?);
        let full = url.to_string();
        let login = Login::take_from(&mut url)?;
        Ok(Self {
            full,
            shown: url.into(),
            place,
            login,
        })
    }

    fn parse_scp(typed: &str, host: &str, path: &str) -> Result<Self, UrlError> {
        // `name::address` starts a remote helper, and `user:password@host` is no path.
        if path.starts_with([':', '-']) || path.split('/').next().is_some_and(|p| p.contains('@')) {
            return Err(UrlError::Unsupported);
        }
        // git and ssh must see the very host that we do.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-@[]:".contains(c);
        if !host.chars().all(is_plain) || path.contains(['[', ']']) {
            return Err(UrlError::Unsupported);
        }
        let url = Url::parse(&format!("ssh://{host}")).map_err(|_| UrlError::Malformed)?;
        let address = Address {
            path: components(path)?,
            ..Address::of(&url)?
        };
        Ok(Self::plain(typed, Place::Network(address)))
    }

    /// The whole URL, credentials included. It is for private storage only.
    pub fn with_credentials(&self) -> &str {
        &self.full
    }

    /// Whether it carries a login.
    pub fn has_credentials(&self) -> bool {
        self.login.is_some()
    }

    /// Its place on the network, unless it is local.
    pub fn address(&self) -> Option<&Address> {
        match &self.place {
            Place::Network(address) => Some(address),
            Place::Local(_) => None,
        }
    }

    /// Its folder with symlinks resolved, if it is local. As for git, `x` stands for `x.git` if only
    /// that exists.
    pub fn folder(&self) -> Option<PathBuf> {
        let Place::Local(path) = &self.place else {
            return None;
        };
        let suffixed = path.with_added_extension("git");
        let path = if !path.exists() && suffixed.exists() {
            &suffixed
        } else {
            path
        };
        Some(resolve_path(path).unwrap_or_else(|_| path.clone()))
    }

    /// Text that is equal for all spellings of one repository, as the disk is now.
    pub fn identity(&self) -> String {
        match self.folder() {
            None => self.address().map(Address::to_string).unwrap_or_default(),
            Some(folder) => {
                let git_dir = Location::at(&folder).map_or(folder, |found| found.common_dir);
                git_dir.display().to_string()
            }
        }
    }

    /// The git command that speaks this URL's protocol, if that is HTTP.
    pub(super) fn http_helper(&self) -> Option<&'static str> {
        match self.shown.split_once("://")?.0 {
            "http" => Some("remote-http"),
            "https" => Some("remote-https"),
            _ => None,
        }
    }

    pub(super) fn argument(&self) -> PathBuf {
        self.folder().unwrap_or_else(|| self.shown.clone().into())
    }
}

fn decode(encoded: &str) -> Result<String, UrlError> {
    let text = percent_decode_str(encoded).decode_utf8().ok();
    let text = text.filter(|text| !text.contains(char::is_control));
    text.map(String::from).ok_or(UrlError::Malformed)
}

/// Splits `[user@]host:path`. A slash before the colon makes it a local path.
fn split_scp(typed: &str) -> Option<(&str, &str)> {
    let colon = typed
        .find("]:")
        .map(|bracket| bracket + 1)
        .or_else(|| typed.find(':'))?;
    let (host, path) = (&typed[..colon], &typed[colon + 1..]);
    (!host.contains('/')).then_some((host, path))
}

impl fmt::Display for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

impl fmt::Debug for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use gitward_testkit::{jumble, trials};

    use super::*;

    #[test]
    fn all_spellings_of_a_repository_share_an_identity() {
        for typed in [
            "https://u:SECRET@Example.com/a/b.git/",
            "https://SECRET@example.com:443/a/x/../b",
            "ssh://git@example.com:22/a/b",
            "git@example.com:a/b.git",
            "git://example.com/a/b",
        ] {
            let url = RemoteUrl::parse(typed).unwrap();
            assert_eq!(url.identity(), "example.com/a/b");
            assert!(!format!("{url} {url:?}").contains("SECRET"));
        }
    }

    #[test]
    fn what_git_could_misread_is_refused() {
        for typed in [
            "",
            "some words",
            "--upload-pack=x",
            "ext::sh -c x",
            "ftp://example.com/a",
            "ssh://-oX/a",
            "ssh://u:p@example.com/a",
            "u:p@example.com:a",
            "example.com:a/../b",
            "/a\nb",
            "https://u:1/2@example.com/a",
            "https://example.com/a?token=x",
            "https://example.com/a/..%2fb",
            "ssh://a.example%2f@example.com/a",
            "https://u:a%0Ab@example.com/a",
        ] {
            assert!(RemoteUrl::parse(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn no_spelling_of_a_login_is_shown() {
        const PIECES: [&str; 12] = [
            "@", ":", "/", "?", "#", "%40", "%", "\\", " ", "é", "x", "1",
        ];
        let mut accepted = 0;
        for (seed, mut rng) in trials(3000) {
            let [a, b] = [(); 2].map(|()| jumble(&PIECES, 2, &mut rng));
            let login = match rng.u8(..3) {
                0 => format!("me:SECRET{a}SECRET{b}x"),
                1 => format!("me:{a}SECRET"),
                _ => format!("SECRETxSECRETxSECRET:{}", ["x", "", "E"][rng.usize(..3)]),
            };
            // An ssh user's name is no token.
            let schemes = if login.starts_with("me:") { 4 } else { 2 };
            let start = ["https://", "HTTP://", "ssh://", "git://"][rng.usize(..schemes)];
            let typed = format!("{start}{login}@example.com/a.git");
            let shown = match RemoteUrl::parse(&typed) {
                Err(error) => error.to_string(),
                Ok(url) => {
                    accepted += 1;
                    let echoed = url.redact(&decode(&login).unwrap_or_default());
                    format!("{url} {url:?} {} {echoed}", url.identity())
                }
            };
            assert!(!shown.contains("CR"), "seed {seed}: {typed} as {shown}");
        }
        assert!(accepted > 0);
    }
}
