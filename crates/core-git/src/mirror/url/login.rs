//! The login in a URL: handing it to git, and keeping it out of everything else.

use gitward_host::Program;
use url::Url;

use super::{RemoteUrl, UrlError, decode};

/// A user name this long, or one with no password, may well be a token.
const TOKEN_LENGTH: usize = 16;
const HELPER: &str =
    r#"!f() { test "$1" != get || printf 'password=%s\n' "$GITWARD_PASSWORD"; }; f"#;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Login {
    origin: String,
    user: String,
    password: Option<String>,
}

impl Login {
    /// Removes the login from `url`.
    pub fn take_from(url: &mut Url) -> Result<Option<Self>, UrlError> {
        let (user, password) = (
            decode(url.username())?,
            url.password().map(decode).transpose()?,
        );
        if !url.scheme().starts_with("http") {
            let usable = password.is_none() && (user.is_empty() || url.scheme() == "ssh");
            return usable.then_some(None).ok_or(UrlError::UnusablePassword);
        }
        (url.set_username("").and(url.set_password(None))).map_err(|()| UrlError::Malformed)?;
        let origin = url.origin().ascii_serialization();
        Ok((!user.is_empty() || password.is_some()).then_some(Self {
            origin,
            user,
            password,
        }))
    }
}

impl RemoteUrl {
    /// Starts `subcommand` with this repository's login. [`Self::argument`] names the repository.
    pub(in crate::mirror) fn logged_in<'a>(
        &self,
        mut git: Program<'a>,
        subcommand: &str,
    ) -> Program<'a> {
        if let Some(Login {
            origin,
            user,
            password,
        }) = &self.login
        {
            if password.is_some() {
                // The user's helpers would answer first, and would save the password.
                git = git.args(["-c", "credential.helper="]);
                // Saves the round trip of a 401. git before 2.46 ignores it.
                git = git.args(["-c", &format!("http.{origin}.proactiveAuth=basic")]);
            }
            // Tied to the origin, so that a redirect elsewhere gets nothing.
            git = git
                .arg(format!(
                    "--config-env=credential.{origin}.username=GITWARD_USER"
                ))
                .args(["-c", &format!("credential.{origin}.helper={HELPER}")])
                .env("GITWARD_USER", user)
                .env("GITWARD_PASSWORD", password.as_deref().unwrap_or_default());
        }
        git.arg(subcommand)
    }

    /// `text` without this URL's secrets, which a server or git may have echoed.
    pub(in crate::mirror) fn redact(&self, text: &str) -> String {
        let Some(Login { user, password, .. }) = &self.login else {
            return text.to_owned();
        };
        let token = (password.is_none() || user.len() >= TOKEN_LENGTH).then_some(user);
        let mut secrets = Vec::from_iter(password.iter().chain(token));
        // The longer first: blanking a short password inside a token would hide the token from us.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let secrets = secrets.into_iter().filter(|secret| !secret.is_empty());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}
