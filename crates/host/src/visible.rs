//! Makes text from a repository or an agent safe to show on a terminal.

use std::borrow::Cow;

/// `text` on one line, with each control or bidirectional character written as an escape, so that
/// it can neither steer the terminal nor reorder what the reader sees. Compact JSON stays valid.
///
/// ```
/// assert_eq!(gitward_host::visible("a\n\x1b[2J\u{202e}"), r"a\n\u001b[2J\u202e");
/// ```
pub fn visible(text: &str) -> Cow<'_, str> {
    escape(text, is_hidden)
}

/// Like [`visible`], but line feeds and tabs are kept.
pub fn visible_lines(text: &str) -> Cow<'_, str> {
    escape(text, |character| {
        is_hidden(character) && !matches!(character, '\n' | '\t')
    })
}

fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, needs_escape: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if !needs_escape(character) => shown.push(character),
            '\n' | '\r' | '\t' => shown.extend(character.escape_default()),
            _ => shown.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    shown.into()
}
