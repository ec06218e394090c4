//! Cuts a complete answer into pages, keeping no state between them.

mod cursor;
mod fields;
mod line_numbers;
mod page;
mod side_table;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use self::cursor::Cursor;
use self::line_numbers::LineNumbers;
use self::page::Page;
use crate::Object;
use crate::fault::{self, Fault};

pub(crate) const DEFAULT_MAX_BYTES: usize = 24_000;
const LEAST_MAX_BYTES: usize = 2_000;
const MOST_MAX_BYTES: usize = 1_000_000;

/// Room kept on each page for `next_cursor`.
const CURSOR_BYTES: usize = 112;

/// How a tool's result is cut into pages.
///
/// The result must serialise as an object, and to the same text for the same content, in any
/// process: use a `BTreeMap` where you would use a `HashMap`. Fields that are not paged repeat on
/// each page, unless together they would fill half of it; the largest are then paged too.
///
/// A list item too big for a page of its own is split into consecutive fragments, and each but
/// the last has `continued: true`. Its lists and long texts are spread over the fragments, and its
/// short fields repeat.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Paging {
    fields: Vec<&'static str>,
    split_texts: Vec<&'static str>,
    clipped_lists: Vec<&'static str>,
    line_numbers: Option<LineNumbers>,
    side_table: Option<SideTableSpec>,
}

#[derive(Clone, Copy, Debug)]
struct SideTableSpec {
    table: &'static str,
    list: &'static str,
    key: &'static str,
}

impl Paging {
    /// Pages these lists and texts of the result, in this order, by their serialised names. Each is
    /// on every page, empty where the page holds none of it.
    pub fn over(fields: impl IntoIterator<Item = &'static str>) -> Self {
        Self {
            fields: fields.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Names texts inside items, at any depth, that are never repeated in fragments however short
    /// they are, so that joining them always gives the whole.
    pub fn splitting(mut self, texts: impl IntoIterator<Item = &'static str>) -> Self {
        self.split_texts.extend(texts);
        self
    }

    /// Cuts an oversized item of `list` short and flags it `truncated`, instead of splitting it.
    pub fn clipping(mut self, list: &'static str) -> Self {
        self.clipped_lists.push(list);
        self
    }

    /// Keeps the line numbers `first` and `last` of a fragment true for its part of `text`.
    pub fn numbering(
        mut self,
        text: &'static str,
        first: &'static str,
        last: &'static str,
    ) -> Self {
        self.line_numbers = Some(LineNumbers { text, first, last });
        self.splitting([text])
    }

    /// Keeps in the map `table` only the entries that the page's `list[].key` name.
    pub fn side_table(
        mut self,
        table: &'static str,
        list: &'static str,
        key: &'static str,
    ) -> Self {
        self.side_table = Some(SideTableSpec { table, list, key });
        self
    }
}

// Every paged tool lists these, so each word here is paid for many times over.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct PageArguments {
    /// Last page's next_cursor.
    cursor: Option<String>,
    /// Page size (24000).
    #[schemars(range(min = LEAST_MAX_BYTES, max = MOST_MAX_BYTES))]
    max_bytes: Option<usize>,
}

impl PageArguments {
    /// The size that even an error must fit, read from arguments that have not been checked.
    pub(crate) fn bound(arguments: &Value) -> usize {
        let asked = arguments["max_bytes"].as_f64();
        asked.map_or(DEFAULT_MAX_BYTES, |bytes| {
            (bytes as usize).clamp(LEAST_MAX_BYTES, MOST_MAX_BYTES)
        })
    }
}

/// Which page of which question a call asks for.
pub(crate) struct PageRequest<'a> {
    paging: &'a Paging,
    max_bytes: usize,
    cursor: Option<Cursor>,
    question_digest: u64,
}

impl<'a> PageRequest<'a> {
    pub(crate) fn new(
        paging: &'a Paging,
        asked: PageArguments,
        tool: &str,
        other_arguments: &Object,
    ) -> Result<Self, Fault> {
        let cursor = (asked.cursor.filter(|text| !text.is_empty()))
            .map(|text| Cursor::parse(&text).ok_or(Fault::new(&fault::BAD_CURSOR)))
            .transpose()?;
        let mut question = Value::Object(other_arguments.clone());
        question.sort_all_objects();
        Ok(Self {
            paging,
            max_bytes: asked.max_bytes.unwrap_or(DEFAULT_MAX_BYTES),
            cursor,
            question_digest: xxh3_64(format!("{tool}{question}").as_bytes()),
        })
    }

    /// The requested page of `complete`, which is the whole answer as JSON.
    pub(crate) fn cut(&self, complete: String) -> Result<String, Fault> {
        if self.cursor.is_none() && complete.len() <= self.max_bytes {
            return Ok(complete);
        }
        let digest = xxh3_64_with_seed(complete.as_bytes(), self.question_digest);
        let mut cursor = self.cursor.clone().unwrap_or(Cursor {
            digest,
            first_page_bytes: self.max_bytes,
            position: Vec::new(),
        });
        if cursor.digest != digest {
            return Err(Fault::new(&fault::STALE_CURSOR));
        }

        let too_small = || Fault::new(&fault::PAGE_TOO_SMALL).with("value", self.max_bytes);
        let page = Page::new(self.paging, self.max_bytes - CURSOR_BYTES);
        let piece = page.fill(&complete, &cursor).ok_or_else(too_small)?;
        let mut text = piece.json;
        // A made-up position can lie inside an escape.
        if self.cursor.is_some() && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err() {
            return Err(Fault::new(&fault::BAD_CURSOR));
        }
        if let Some(position) = piece.rest {
            cursor.position = position;
            fields::append(&mut text, r#""next_cursor""#, &format!(r#""{cursor}""#));
        }
        (text.len() <= self.max_bytes)
            .then_some(text)
            .ok_or_else(too_small)
    }
}
