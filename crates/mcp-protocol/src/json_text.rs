//! Cutting the inside of a JSON string while it is still escaped, so that sizes are exact.

use std::iter;

use serde_json::Value;

const NEWLINE: &str = r"\n";

/// The text between the quotes of a serialised string.
pub(crate) fn unquoted(json: &str) -> Option<&str> {
    json.strip_prefix('"')?.strip_suffix('"')
}

/// Each character or escape sequence of `escaped`.
fn units(mut escaped: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let length = match escaped.as_bytes() {
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => escaped.chars().next()?.len_utf8(),
        };
        let (unit, rest) = escaped.split_at_checked(length)?;
        escaped = rest;
        Some(unit)
    })
}

/// The longest starts of a text that fit some room, in bytes.
#[derive(Default)]
pub(crate) struct Fit {
    pub(crate) whole_lines: usize,
    pub(crate) whole_characters: usize,
}

pub(crate) fn fit(escaped: &str, room: usize) -> Fit {
    let mut fit = Fit::default();
    for unit in units(escaped) {
        if fit.whole_characters + unit.len() > room {
            break;
        }
        fit.whole_characters += unit.len();
        if unit == NEWLINE {
            fit.whole_lines = fit.whole_characters;
        }
    }
    fit
}

pub(crate) fn count_newlines(escaped: &str) -> usize {
    units(escaped).filter(|&unit| unit == NEWLINE).count()
}

/// `text`, or as much of its start as takes `room` bytes once escaped, ending in an ellipsis.
pub(crate) fn shorten(text: &str, room: usize) -> String {
    let json = Value::from(text).to_string();
    let escaped = unquoted(&json).unwrap_or_default();
    if escaped.len() <= room {
        return text.to_owned();
    }
    let end = fit(escaped, room.saturating_sub('…'.len_utf8())).whole_characters;
    let kept = units(&escaped[..end]).count();
    text.chars().take(kept).chain(['…']).collect()
}
