//! Lets in the browser that has shown the console's secret, and nobody else.

use std::fmt::Display;

use gitward_store::{Secret, random_hex};
use gitward_transport_http::pages::http::{HeaderMap, header};
use subtle::ConstantTimeEq;

use crate::Error;

pub(crate) const SECRET_FIELD: &str = "secret";
const COOKIE: &str = "gitward_console";

pub(crate) struct Gate {
    secret: String,
    ticket: Secret,
    cookie: String,
    /// Browsers send a host's cookies to all of its ports, and so to any server that an agent has
    /// started here. This cookie is bound to a path that such a server cannot guess.
    base: String,
}

pub(crate) fn entry_url(port: impl Display, secret: &str) -> String {
    format!("http://127.0.0.1:{port}/?{SECRET_FIELD}={secret}")
}

impl Gate {
    pub(crate) fn new(ticket: Secret) -> Result<Self, Error> {
        Ok(Self {
            secret: random_hex(32)?,
            ticket,
            cookie: format!("{COOKIE}={}", random_hex(32)?),
            base: format!("/{}/", random_hex(8)?),
        })
    }

    pub(crate) fn secret(&self) -> &str {
        &self.secret
    }

    /// The path that all pages are under.
    pub(crate) fn base(&self) -> &str {
        &self.base
    }

    /// The `Set-Cookie` header that `presented` earns, if it is the secret or the unused ticket.
    pub(crate) fn exchange(&self, presented: &str) -> Option<String> {
        let is_welcome = same(presented, &self.secret)
            || (self.ticket.matches(presented) && self.ticket.regenerate().is_ok());
        let Self { cookie, base, .. } = self;
        is_welcome.then(|| format!("{cookie}; Path={base}; HttpOnly; SameSite=Strict"))
    }

    pub(crate) fn admits(&self, headers: &HeaderMap) -> bool {
        // Other servers on this host may have left cookies that are not ASCII.
        (headers.get_all(header::COOKIE).iter())
            .flat_map(|cookies| cookies.as_bytes().split(|byte| *byte == b';'))
            .any(|cookie| same(cookie.trim_ascii(), &self.cookie))
    }
}

fn same(presented: impl AsRef<[u8]>, expected: &str) -> bool {
    presented.as_ref().ct_eq(expected.as_bytes()).into()
}
