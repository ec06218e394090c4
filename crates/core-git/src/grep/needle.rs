//! The text being searched for.

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};

use crate::{Error, Result};

const LONGEST_TEXT: usize = 16 * 1024;
/// Some letters have another case that is three times as long in UTF-8, as `k` has the kelvin sign.
pub(super) const LONGEST_MATCH: usize = LONGEST_TEXT * 3;

/// Literal text that fits on one line.
#[derive(Clone)]
pub(super) enum Needle {
    Exact(Box<Finder<'static>>),
    /// With Unicode's simple case folding, which is what git's PCRE uses in a UTF-8 locale.
    AnyCase(Regex),
}

impl Needle {
    pub fn new(text: &str, ignore_case: bool) -> Result<Self> {
        if text.is_empty() || text.len() > LONGEST_TEXT {
            let problem = format!("must be 1 to {LONGEST_TEXT} bytes long");
            return Err(Error::invalid("text", problem));
        }
        if text.contains('\n') {
            let problem = "holds a line break; search for one line at a time";
            return Err(Error::invalid("text", problem));
        }
        if !ignore_case {
            return Ok(Self::Exact(Box::new(Finder::new(text).into_owned())));
        }
        let pattern = RegexBuilder::new(&regex::escape(text))
            .case_insensitive(true)
            .build();
        let too_long = |_| Error::invalid("text", "is too long to search for in any case");
        pattern.map(Self::AnyCase).map_err(too_long)
    }

    /// Where the first match starts.
    pub fn find(&self, haystack: &[u8]) -> Option<usize> {
        match self {
            Self::Exact(finder) => finder.find(haystack),
            Self::AnyCase(pattern) => pattern.find(haystack).map(|found| found.start()),
        }
    }
}
