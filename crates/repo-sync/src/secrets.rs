//! Quoting what someone typed in the wrong place.

/// `typed` with anything that could be a login or an API key blanked, whether or not it is a valid URL.
///
/// ```
/// use gitward_repo_sync::without_secrets;
///
/// assert_eq!(without_secrets("--to=https://me:p@ss/word@host/x"), "--to=https://***@host/x");
/// assert_eq!(without_secrets("grs_0123"), "grs_***");
/// ```
pub fn without_secrets(typed: &str) -> String {
    if let Some((before, _)) = typed.split_once("grs_") {
        return without_secrets(before) + "grs_***";
    }
    let Some((before, place)) = typed.rsplit_once('@') else {
        return typed.to_owned();
    };
    let login_start = before.find("://").map_or(0, |at| at + "://".len());
    format!("{}***@{place}", &before[..login_start])
}

/// For values that are quoted in a message, such as a URL that was given as a path or a ref. Unlike
/// [`without_secrets`], it leaves every other `@` alone.
pub(crate) fn without_web_logins(text: &str) -> String {
    let mut follows_scheme = false;
    let parts = text.split_inclusive('/').map(|part| {
        let shown = match part.rsplit_once('@') {
            Some((_, place)) if follows_scheme => format!("***@{place}"),
            _ => part.to_owned(),
        };
        let is_scheme = part.ends_with("http:/") || part.ends_with("https:/");
        follows_scheme = is_scheme || (follows_scheme && part == "/");
        shown
    });
    parts.collect()
}
