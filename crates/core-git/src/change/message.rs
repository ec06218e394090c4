//! A commit message, as `git commit -m` keeps it.

use super::{ChangeError, Result};
use crate::Error;
use crate::repo::Config;

const LONGEST_MESSAGE: usize = 1 << 20;

/// What git will record for `typed`. Refuses a message that git would.
pub(super) fn recorded(config: &Config, typed: &str) -> Result<String> {
    check_text(typed, LONGEST_MESSAGE)?;
    let cleanup = config.string("commit.cleanup").unwrap_or_default();
    let message = match cleanup.as_slice() {
        b"verbatim" => with_final_newline(typed),
        b"strip" => {
            let sign = comment_sign(config);
            tidy(
                typed
                    .lines()
                    .filter(|line| !line.as_bytes().starts_with(&sign)),
            )
        }
        _ => tidy(typed.lines()),
    };
    let says_nothing = |line: &str| line.trim().is_empty() || line.starts_with("Signed-off-by: ");
    if message.lines().all(says_nothing) {
        let hint = "Give a message that says what the commit does.";
        return Err(ChangeError::refused(
            "empty_message",
            "the commit message is empty",
            hint,
        ));
    }
    Ok(message)
}

/// Refuses a `message` argument that git cannot take.
pub(super) fn check_text(message: &str, longest: usize) -> Result<()> {
    let problem = match message.len() {
        length if length > longest => format!("has {length} bytes, and at most {longest} fit"),
        _ if message.contains('\0') => "holds a NUL byte".to_owned(),
        _ => return Ok(()),
    };
    Err(Error::invalid("message", problem).into())
}

/// `-m` ends the last line, and `--file` does not.
pub(super) fn with_final_newline(text: &str) -> String {
    format!("{}\n", text.strip_suffix('\n').unwrap_or(text))
}

/// Drops spaces at the ends of lines, and all blank lines but one between paragraphs.
fn tidy<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines: Vec<_> = (lines.map(|line| line.trim_end_matches([' ', '\t', '\r']))).collect();
    let paragraphs = lines
        .split(|line| line.is_empty())
        .filter(|lines| !lines.is_empty());
    let paragraphs: Vec<_> = paragraphs.map(|lines| lines.join("\n") + "\n").collect();
    paragraphs.join("\n")
}

/// What starts a comment. `auto` counts as the default.
pub(super) fn comment_sign(config: &Config) -> Vec<u8> {
    let keys = ["core.commentString", "core.commentChar"];
    let configured = keys.iter().find_map(|key| config.string(key));
    let configured = configured.filter(|sign| !sign.eq_ignore_ascii_case(b"auto"));
    configured.map_or(b"#".to_vec(), Vec::from)
}
