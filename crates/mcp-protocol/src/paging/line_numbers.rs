//! Keeps a fragment's line numbers true for its own part of the text.

use serde_json::Value;

use super::fields;
use crate::json_text;

/// The names of an item's text, and of the numbers of its first and last line.
#[derive(Clone, Copy, Debug)]
pub(super) struct LineNumbers {
    pub(super) text: &'static str,
    pub(super) first: &'static str,
    pub(super) last: &'static str,
}

impl LineNumbers {
    /// Corrects `fragment`, which starts at `from` in `item`. `None` if it has no such fields.
    pub(super) fn renumber(self, item: &str, from: &[usize], fragment: &str) -> Option<String> {
        let fields = fields::of_object(item)?;
        let index = fields.iter().position(|field| field.is(self.text))?;
        let sent = match *from {
            [field, offset] if field == index => {
                json_text::unquoted(fields[index].value)?.get(..offset)?
            }
            _ => "",
        };
        let mut fragment: Value = serde_json::from_str(fragment).ok()?;
        let first = fragment[self.first].as_u64()? + json_text::count_newlines(sent) as u64;
        let lines = fragment[self.text].as_str()?.lines().count() as u64;
        fragment[self.first] = first.into();
        if fragment["continued"] == true {
            fragment[self.last] = (first + lines.saturating_sub(1)).into();
        }
        Some(fragment.to_string())
    }
}
