//! Named values in an address or a form.

use std::fmt::Display;
use std::str::FromStr;

use url::form_urlencoded;

use crate::Fault;

/// The values in a request's query, and for an action those of its form too.
#[derive(Debug, Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub(crate) fn of(query: Option<&str>, form: &[u8]) -> Self {
        let query = form_urlencoded::parse(query.unwrap_or_default().as_bytes());
        Self(
            (query
                .chain(form_urlencoded::parse(form))
                .map(|(name, value)| (name.into(), value.into())))
            .collect(),
        )
    }

    /// Every value of a field, empty ones too.
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        (self.0.iter().filter(move |(known, _)| known == name)).map(|(_, value)| value.as_str())
    }

    /// A field's value, unless it is missing or blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).find(|value| !value.trim().is_empty())
    }

    /// A field that must be filled in.
    pub fn text(&self, name: &str) -> Result<&str, Fault> {
        let missing = || Fault::new(format!("`{name}` is empty"), "Fill it in, and try again.");
        self.get(name).ok_or_else(missing)
    }

    /// A field that must be filled in with a number, say, or the name of a choice.
    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, Fault> {
        let wrong = |error| Fault::new(format!("`{name}`: {error}"), "Correct it, and try again.");
        self.text(name)?.trim().parse().map_err(wrong)
    }

    /// Like [`parse`](Self::parse), for a field that may be left out.
    pub fn parse_or<T: FromStr<Err: Display>>(&self, name: &str, default: T) -> Result<T, Fault> {
        self.get(name).map_or(Ok(default), |_| self.parse(name))
    }

    /// Whether a box is ticked.
    pub fn is_set(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

/// The address of a page or an action, with values of any content in its query.
///
/// ```
/// assert_eq!(gitward_console::link("diff", [("path", "a&b c")]), "diff?path=a%26b+c");
/// ```
pub fn link<const N: usize>(name: &str, query: [(&str, &str); N]) -> String {
    let mut encoded = form_urlencoded::Serializer::new(String::new());
    format!("{name}?{}", encoded.extend_pairs(query).finish())
}
