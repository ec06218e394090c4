//! The registry as a JSON file, without credentials.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::rules::{check_name, parse_targets, parse_url};
use crate::db::repos;
use crate::message::Report;
use crate::{Error, Language, Message, Mirrors, NamedUrl, Operator, Result, say};

const VERSION: &str = "1";
const LARGEST_MIB: usize = 16;
/// More than an import takes, even in UTF-16, so what is cut off here is refused as too large.
const MOST_READ: usize = (2 * LARGEST_MIB + 1) << 20;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    name: String,
    source: Option<String>,
    #[serde(default)]
    targets: Vec<NamedUrl>,
    /// The targets that no person has allowed. Importing does not allow them either.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    awaiting_consent: Vec<String>,
}

/// What an import came to.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Imported {
    /// The names that are newly registered.
    pub added: Vec<String>,
    /// The names that were known.
    pub updated: Vec<String>,
}

impl Imported {
    /// How many are new, and how many were known.
    pub fn message(&self) -> crate::Message {
        super::tally(&self.added, &self.updated)
    }
}

impl Mirrors {
    /// The text of a file that [`import`](Self::import) reads.
    pub fn export(&self) -> Result<String> {
        let (rows, consent) =
            (self.shared.db).read(|db| Ok((repos::visible(db)?, self.shared.consent(db)?)))?;
        let entries = rows.into_iter().map(|repo| Entry {
            awaiting_consent: (repo.targets.iter())
                .filter(|target| consent.missing_for(&target.url).is_some())
                .map(|target| target.remote.clone())
                .collect(),
            targets: (repo.targets.into_iter())
                .map(|target| NamedUrl {
                    remote: target.remote,
                    url: target.url.to_string(),
                })
                .collect(),
            source: repo.source.map(|source| source.to_string()),
            name: repo.name,
        });
        let file = serde_json::json!({"version": 1, "repos": Vec::from_iter(entries)});
        Ok(format!("{file:#}\n"))
    }

    /// [`import`](Self::import)s a file that is in UTF-8, or in UTF-16 with a byte order mark, as
    /// PowerShell's `>` saves it.
    pub fn import_file<'a>(
        &self,
        file: &Path,
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<Imported> {
        let mut bytes = Vec::new();
        let read =
            File::open(file).and_then(|it| it.take(MOST_READ as u64).read_to_end(&mut bytes));
        read.map_err(|reason| {
            let message = say("file_unreadable").with("path", file.display());
            Error::Invalid(message.with("reason", reason))
        })?;
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged && bytes.len() < MOST_READ {
            return Err(Error::Invalid(say("file_not_unicode")));
        }
        self.import(&text, operator, language)
    }

    /// Registers every repository in `text` as [`add`](Self::add) would, or none if one is bad.
    pub fn import<'a>(
        &self,
        text: &str,
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<Imported> {
        let text = text.trim_start_matches('\u{feff}');
        let at = |offset: usize, problem: Message| {
            let line = 1 + text
                .bytes()
                .take(offset)
                .filter(|byte| *byte == b'\n')
                .count();
            let reason = Report::from(problem).render(language).unwrap_or_default();
            Error::Invalid(
                say("import_failed")
                    .with("line", line)
                    .with("reason", reason),
            )
        };
        let entries = read(text).map_err(|(offset, problem)| at(offset, problem))?;
        self.shared.edit(operator.into(), |editor| {
            let mut imported = Imported::default();
            for (offset, entry) in entries {
                match merge(editor, &entry) {
                    Ok(true) => imported.added.push(entry.name),
                    Ok(false) => imported.updated.push(entry.name),
                    Err(Error::Invalid(problem)) => return Err(at(offset, problem)),
                    Err(other) => return Err(other),
                }
            }
            let count = imported.added.len() + imported.updated.len();
            editor.log(say("log_imported").with("count", count))?;
            Ok(imported)
        })
    }
}

/// Each entry, or the first problem, with its offset. Problems quote nothing, since a file that was
/// written by hand may hold passwords.
fn read(text: &str) -> Result<Vec<(usize, Entry)>, (usize, Message)> {
    if text.len() > LARGEST_MIB << 20 {
        return Err((0, say("import_too_large").with("limit", LARGEST_MIB)));
    }
    let tree = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| (error.range().start, say("import_syntax")))?;
    let Some(Value::Object(mut file)) = tree.value else {
        return Err((0, say("import_shape")));
    };
    match file.get_number("version") {
        Some(version) if version.value == VERSION => {}
        Some(version) => return Err((version.start(), say("import_version"))),
        None => return Err((file.start(), say("import_shape"))),
    }
    let list = (file.take_array("repos")).ok_or_else(|| (file.start(), say("import_shape")))?;
    let mut names = HashSet::new();
    let entries = list.elements.into_iter().map(|element| {
        let offset = element.start();
        let entry: Entry =
            serde_json::from_value(element.into()).map_err(|_| (offset, say("import_shape")))?;
        if !names.insert(entry.name.trim().to_lowercase()) {
            return Err((offset, say("name_taken").with("name", entry.name)));
        }
        Ok((offset, entry))
    });
    entries.collect()
}

/// True if the name is new.
fn merge(editor: &mut Editor<'_>, entry: &Entry) -> Result<bool> {
    let source = (entry.source.as_ref().map(|url| parse_url("source", url))).transpose()?;
    let (id, known) = editor.register(check_name("name", &entry.name)?, source.as_ref())?;
    for (remote, url) in parse_targets(&entry.targets)? {
        editor.merge_target(&id, Some(remote), &url)?;
        if entry
            .awaiting_consent
            .iter()
            .all(|waiting| waiting != remote)
        {
            editor.vouch_for(&url)?;
        }
    }
    editor.checked(&id)?;
    Ok(known.is_none())
}
