//! Keeping secrets out of what is quoted, and away from child processes.

use std::ffi::OsString;

const BLANK: &str = "***";
const KEY_PREFIX: &str = "grs_";
const KEY_DIGITS: usize = 32;
const TOKEN_DIGITS: usize = 64;
/// How the variables start in which a client is handed one of our keys or tokens.
const VARIABLE_PREFIXES: [&str; 2] = ["GIT_REPO_SYNC_API_KEY", "GITWARD_MCP_TOKEN_"];

/// A word that was typed in the wrong place, with anything that could be a login, an API key or a
/// token blanked, whether or not it is a valid URL.
///
/// ```
/// use gitward_host::without_secrets;
///
/// assert_eq!(without_secrets("--to=https://me:p@ss/word@host/x"), "--to=https://***@host/x");
/// assert_eq!(without_secrets("grs_0123"), "grs_***");
/// assert_eq!(without_secrets("https://me:pwgrs_x@host"), "https://***@host");
/// ```
pub fn without_secrets(typed: &str) -> String {
    // The login goes first: cutting at a key inside it would leave the rest of it showing.
    let typed = match typed.rsplit_once('@') {
        Some((before, place)) => {
            let login_start = before.find("://").map_or(0, |at| at + "://".len());
            format!("{}{BLANK}@{place}", &before[..login_start])
        }
        None => typed.to_owned(),
    };
    let typed = without_digits(&typed, "", TOKEN_DIGITS);
    match typed.split_once(KEY_PREFIX) {
        Some((before, _)) => format!("{before}{KEY_PREFIX}{BLANK}"),
        None => typed,
    }
}

/// A message without the logins of its URLs, and without API keys. Unlike [`without_secrets`], it
/// leaves every other `@` alone, and object ids, which look like tokens.
///
/// ```
/// use gitward_host::without_logins;
///
/// assert_eq!(without_logins("no https://me:p/w@host/x in HEAD@{1}"), "no https://***@host/x in HEAD@{1}");
/// assert_eq!(without_logins("/cwd/https:/token@host"), "/cwd/https:/***@host");
/// assert_eq!(without_logins("ssh://git@host/x"), "ssh://git@host/x");
/// ```
pub fn without_logins(text: &str) -> String {
    let text = without_digits(text, KEY_PREFIX, KEY_DIGITS);
    let words = text.split_inclusive(char::is_whitespace);
    (words.map(|word| without_login(word).unwrap_or_else(|| word.to_owned()))).collect()
}

/// `None` if the word holds no login. A URL that was taken for a path has lost one of its slashes.
fn without_login(word: &str) -> Option<String> {
    let (before, place) = word.rsplit_once('@')?;
    let mut schemes = before
        .match_indices(":/")
        .map(|(at, _)| before.split_at(at));
    let login = schemes.find_map(|(scheme, rest)| {
        let login = rest[1..].trim_start_matches('/');
        let first = login.split('/').next()?;
        let is_web = scheme.ends_with("http") || scheme.ends_with("https");
        // On the web, a user name alone may be a token.
        (first.contains(':') || (is_web && (first == login || first.contains('@'))))
            .then_some(login)
    })?;
    let start = before.strip_suffix(login)?;
    Some(format!("{start}{BLANK}@{place}"))
}

/// Blanks each run of at least `count` hex digits that follows `prefix`.
fn without_digits(text: &str, prefix: &str, count: usize) -> String {
    let mut shown = String::with_capacity(text.len());
    for part in text.split_inclusive(|c: char| !c.is_ascii_hexdigit()) {
        let after = part.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        if part.len() - after.len() >= count && shown.ends_with(prefix) {
            shown.extend([BLANK, after]);
        } else {
            shown.push_str(part);
        }
    }
    shown
}

/// The names of this process's variables that hold one of our keys or tokens.
pub fn secret_variables() -> impl Iterator<Item = OsString> {
    let names = std::env::vars_os().map(|(name, _)| name);
    names.filter(|name| {
        (VARIABLE_PREFIXES.iter())
            .any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
    })
}
