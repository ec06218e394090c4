//! Rewriting POSIX regular expressions for the `regex` crate.
//!
//! One difference remains: of several alternatives that match, POSIX takes the longest and `regex`
//! the first. That can shorten a heading, and never changes which line gives it.

use std::fmt::Write;

/// The two POSIX dialects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::diff) enum Syntax {
    /// Groups, counts and alternatives are written with a backslash.
    Basic,
    Extended,
}

pub(super) fn translate(pattern: &str, syntax: Syntax) -> String {
    let is_basic = syntax == Syntax::Basic;
    let mut out = String::new();
    let mut rest = pattern.as_bytes();
    loop {
        let (is_escaped, byte);
        (is_escaped, byte, rest) = match rest {
            [] => return out,
            [b'\\', byte, rest @ ..] => (true, *byte, rest),
            [byte, rest @ ..] => (false, *byte, rest),
        };
        match byte {
            b'(' | b')' | b'{' | b'}' | b'|' | b'+' | b'?' if is_escaped == is_basic => {
                out.push(byte.into());
            }
            b'.' | b'*' | b'^' | b'$' if !is_escaped => out.push(byte.into()),
            b'[' if !is_escaped => rest = bracket(rest, &mut out),
            b'w' | b'W' | b's' | b'S' | b'b' | b'B' | b'<' | b'>' if is_escaped => {
                out.extend(['\\', byte.into()]);
            }
            b'0'..=b'9' | b',' => out.push(byte.into()),
            _ => push_literal(byte, &mut out),
        }
    }
}

/// Translates what follows a `[`, where a backslash is ordinary. Returns what follows the `]`.
fn bracket<'a>(mut rest: &'a [u8], out: &mut String) -> &'a [u8] {
    out.push('[');
    if let [b'^', after @ ..] = rest {
        out.push('^');
        rest = after;
    }
    let whole = rest.len();
    loop {
        let is_first = rest.len() == whole;
        let mut taken = 1;
        match rest {
            [] => return rest,
            [b']', after @ ..] if !is_first => {
                out.push(']');
                return after;
            }
            [b'[', b':', ..] => {
                taken = memchr::memchr(b']', rest).map_or(rest.len(), |end| end + 1);
                out.push_str(&String::from_utf8_lossy(&rest[..taken]));
            }
            [b'-', next, ..] if !is_first && *next != b']' => out.push('-'),
            [byte, ..] => push_literal(*byte, out),
        }
        rest = &rest[taken..];
    }
}

fn push_literal(byte: u8, out: &mut String) {
    let _ = write!(out, r"\x{byte:02x}");
}
