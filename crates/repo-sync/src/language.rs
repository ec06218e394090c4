//! Which language to speak to whom.

use crate::Language;

/// The variable that chooses the language, whatever the locale.
pub const LANGUAGE_VARIABLE: &str = "GIT_REPO_SYNC_LANG";

/// For an MCP client: [`LANGUAGE_VARIABLE`], then the client's locale, then Chinese.
pub fn client_language(locale: Option<&str>) -> Language {
    named_by(LANGUAGE_VARIABLE)
        .or(locale.map(Language::of_locale))
        .unwrap_or(Language::Chinese)
}

/// For a person at a terminal: [`LANGUAGE_VARIABLE`], then the system's locale, then English.
pub fn person_language() -> Language {
    [LANGUAGE_VARIABLE, "LC_ALL", "LC_MESSAGES", "LANG"]
        .into_iter()
        .find_map(named_by)
        .unwrap_or(Language::English)
}

fn named_by(variable: &str) -> Option<Language> {
    let value = std::env::var(variable).ok().filter(|it| !it.is_empty());
    value.as_deref().map(Language::of_locale)
}
