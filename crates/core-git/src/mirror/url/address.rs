//! The host and path of a URL, in one form for all their spellings.

use std::fmt;

use url::Url;

use super::{UrlError, decode};

/// A place on the network, whatever the protocol and login.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The host, in lower case.
    pub host: String,
    /// The port, unless it is the protocol's usual one.
    pub port: Option<u16>,
    /// The path's components, the last without `.git`. None is `.` or `..`.
    pub path: Vec<String>,
}

impl Address {
    pub(super) fn of(url: &Url) -> Result<Self, UrlError> {
        let host = url.host_str().unwrap_or_default().to_ascii_lowercase();
        // git decodes an ssh or git URL before it looks for the host.
        let ambiguous = !url.scheme().starts_with("http")
            && (decode(url.username())?.contains(['/', '[', ':'])
                || decode(url.path())?.contains('['));
        let is_option = host.starts_with('-') || url.username().starts_with('-');
        if host.is_empty()
            || host.contains('%')
            || ambiguous
            || (is_option && url.scheme() == "ssh")
        {
            return Err(UrlError::Malformed);
        }
        let is_usual = |port: &u16| matches!((url.scheme(), port), ("ssh", 22) | ("git", 9418));
        Ok(Self {
            host,
            port: url.port().filter(|port| !is_usual(port)),
            path: components(&decode(url.path())?)?,
        })
    }
}

pub(super) fn components(path: &str) -> Result<Vec<String>, UrlError> {
    let path = path.trim_end_matches('/');
    let parts = path.strip_suffix(".git").unwrap_or(path).split(['/', '\\']);
    let parts = parts.filter(|part| !matches!(*part, "" | "."));
    parts
        .map(|part| {
            (part != "..")
                .then(|| part.to_owned())
                .ok_or(UrlError::Malformed)
        })
        .collect()
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))?;
        self.path.iter().try_for_each(|part| write!(f, "/{part}"))
    }
}
