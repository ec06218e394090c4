//! Commands that a person is to paste.

use std::borrow::Cow;

/// `text` as one word of a POSIX shell command, in single quotes if it needs any.
///
/// ```
/// use gitward_host::shell_word;
///
/// assert_eq!(shell_word("example.com/~项目"), "example.com/~项目");
/// assert_eq!(shell_word("it's $HOME"), r"'it'\''s $HOME'");
/// assert_eq!([shell_word("~"), shell_word("")], ["'~'", "''"]);
/// ```
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |character: char| character.is_alphanumeric() || "._-/:~".contains(character);
    if !text.is_empty() && !text.starts_with('~') && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}
