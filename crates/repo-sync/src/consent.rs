//! Which network targets a person has allowed.

use std::fmt;
use std::str::FromStr;

use gitward_core_git::mirror::{Address, RemoteUrl};
use gitward_host::shell_word;

use crate::{Error, Message, say};

/// A host, or an owner on a host, that repositories may be sent to.
///
/// It is written as `example.com/alice`, or as the start of any network URL. Paths are compared by
/// whole components. Without a port, it covers every port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetPrefix(Address);

impl TargetPrefix {
    fn covers(&self, target: &Address) -> bool {
        let Self(prefix) = self;
        prefix.host == target.host
            && (prefix.port.is_none() || prefix.port == target.port)
            && target.path.starts_with(&prefix.path)
    }

    pub(crate) fn owner_of(target: &Address) -> Self {
        let mut owner = target.clone();
        // With no owner in the path, the prefix would otherwise grow to the whole host.
        if owner.path.len() > 1 {
            owner.path.pop();
        }
        Self(owner)
    }
}

impl FromStr for TargetPrefix {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let is_path = typed.starts_with(['/', '\\', '.', '~']);
        // The ssh scheme keeps ports 80 and 443 as they are written.
        let bare = (!typed.contains("://")).then(|| format!("ssh://{typed}"));
        let spellings = bare
            .as_deref()
            .into_iter()
            .chain([typed])
            .filter(|_| !is_path);
        let mut addresses =
            spellings.filter_map(|text| RemoteUrl::parse(text).ok()?.address().cloned());
        addresses
            .next()
            .map(Self)
            .ok_or_else(|| Error::Invalid(say("bad_prefix")))
    }
}

impl fmt::Display for TargetPrefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// All that is allowed at one moment.
pub(crate) struct Consent(pub Vec<TargetPrefix>);

impl Consent {
    /// What a person must allow before `target` is contacted; `None` if it needs nothing.
    pub fn wanted_for(&self, target: &RemoteUrl) -> Option<TargetPrefix> {
        let address = target.address()?;
        let allowed = self.0.iter().any(|prefix| prefix.covers(address));
        (!allowed).then(|| TargetPrefix::owner_of(address))
    }

    /// The same in words, with the command that allows it.
    pub fn missing_for(&self, target: &RemoteUrl) -> Option<Message> {
        let prefix = self.wanted_for(target)?.to_string();
        // A person will paste the command, and an agent chose the URL.
        Some(
            say("needs_consent")
                .with("url", target)
                .with("prefix", shell_word(&prefix)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_covers_whole_components_on_one_host() {
        for typed in [
            "example.com/al",
            "https://example.com/al/",
            "git@example.com:al",
        ] {
            let consent = Consent(vec![typed.parse().unwrap()]);
            let allows = |url| {
                consent
                    .missing_for(&RemoteUrl::parse(url).unwrap())
                    .is_none()
            };
            assert!(allows("https://example.com/al/x.git") && allows("git@example.com:al/x"));
            assert!(!allows("https://example.com/alice/x"));
            assert!(!allows("https://example.com/al/../bob/x"));
            assert!(!allows("https://example.com.example.org/al/x"));
            assert!(!allows("https://example.com@example.org/al/x"));
        }
        assert!("".parse::<TargetPrefix>().is_err() && "/srv".parse::<TargetPrefix>().is_err());
    }
}
