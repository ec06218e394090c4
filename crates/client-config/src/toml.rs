//! Entries in TOML.
//!
//! Printing a whole document loses its line endings and regroups its dotted keys, so only the lines
//! of the entry are added, replaced or cut.

use std::ops::Range;

use serde_json::Value as Json;
use toml_edit::{Document, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use crate::error::Flaw;
use crate::file::{line_break, line_start};
use crate::shape::Fields;

pub(crate) fn read(text: &str, section: &str, name: &str) -> Result<Option<Fields>, Flaw> {
    let document = parse(text)?;
    let Some(servers) = document.get(section) else {
        return Ok(None);
    };
    let Some(servers) = servers.as_table_like() else {
        let offset = servers.span().unwrap_or_default().start;
        return Err(Flaw::at(
            text,
            offset,
            format!("`{section}` must be a table"),
        ));
    };
    Ok((servers.get(name)).map(|entry| entry.as_table_like().map(to_fields).unwrap_or_default()))
}

pub(crate) fn put(text: &str, section: &str, name: &str, fields: &Fields) -> Result<String, Flaw> {
    by_whole_lines(text, |text| {
        let document = parse(text)?;
        let servers = document.get(section);
        if servers.is_none_or(|servers| servers.is_table() && servers.get(name).is_none()) {
            let gap = if text.is_empty() { "" } else { "\n" };
            let added = [gap, &table_text(section, name, fields)].concat();
            return Ok([text, &added.replace('\n', line_break(text))].concat());
        }
        edit_servers(text, section, |servers| {
            update(servers, name, &Json::Object(fields.clone()))
        })
    })
}

pub(crate) fn remove(text: &str, section: &str, name: &str) -> Result<String, Flaw> {
    by_whole_lines(text, |text| {
        let document = parse(text)?;
        let Some(servers) = document.get(section).and_then(Item::as_table) else {
            return edit_servers(text, section, |servers| drop(servers.remove(name)));
        };
        let mut cuts = servers
            .get(name)
            .map(|entry| lines_of(text, entry))
            .unwrap_or_default();
        cuts.sort_by_key(|cut| cut.start);
        let (mut kept, mut from) = (String::new(), 0);
        for cut in cuts {
            kept += &text[from..cut.start.max(from)];
            from = cut.end;
        }
        Ok(kept + &text[from..])
    })
}

/// The entry as a table with a header.
pub(crate) fn table_text(section: &str, name: &str, fields: &Fields) -> String {
    let pairs = fields
        .iter()
        .map(|(key, value)| (key.as_str(), from_json(value)));
    format!(
        "[{section}.{}]\n{}",
        Key::new(name),
        Table::from_iter(pairs)
    )
}

fn parse(text: &str) -> Result<Document<&str>, Flaw> {
    Document::parse(text).map_err(|error| {
        Flaw::at(
            text,
            error.span().unwrap_or_default().start,
            error.message(),
        )
    })
}

/// Lends a final line break to a text that has none, for as long as `edit` takes.
fn by_whole_lines(
    text: &str,
    edit: impl FnOnce(&str) -> Result<String, Flaw>,
) -> Result<String, Flaw> {
    if text.is_empty() || text.ends_with('\n') {
        return edit(text);
    }
    let edited = edit(&[text, line_break(text)].concat())?;
    Ok(edited
        .strip_suffix(line_break(text))
        .unwrap_or(&edited)
        .to_owned())
}

/// The lines that define `item`, with the blank line above each header. Lines of comment stay out.
fn lines_of(text: &str, item: &Item) -> Vec<Range<usize>> {
    let whole_lines = |span: Range<usize>| {
        let rest = &text[span.end..];
        line_start(text, span.start)..span.end + rest.find('\n').map_or(rest.len(), |at| at + 1)
    };
    let of_table = |table: &Table| {
        let has_header = !table.is_implicit() && !table.is_dotted();
        let header = table.span().filter(|_| has_header).map(|span| {
            let line = whole_lines(span.start..span.start);
            let above = line_start(text, line.start.saturating_sub(1));
            let is_blank = text[above..line.start].trim().is_empty();
            (if is_blank { above } else { line.start })..line.end
        });
        let values = table.iter().flat_map(|(_, inner)| lines_of(text, inner));
        header.into_iter().chain(values).collect::<Vec<_>>()
    };
    match item {
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(of_table).collect(),
        _ => item.span().map(whole_lines).into_iter().collect(),
    }
}

/// Has `edit` change the table of servers, and carries the lines that it changed over to `text`.
fn edit_servers(
    text: &str,
    section: &str,
    edit: impl FnOnce(&mut dyn TableLike),
) -> Result<String, Flaw> {
    let mut document: DocumentMut = parse(text)?.into_mut();
    let before = document.to_string();
    if let Some(servers) = document.get_mut(section).and_then(Item::as_table_like_mut) {
        edit(servers);
    }
    let after = document.to_string();

    let [original, old, new] =
        [text, &before, &after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = tails.take_while(|(a, b)| a == b).count();
    let in_style = |lines: &[&str]| {
        lines
            .concat()
            .replace("\r\n", "\n")
            .replace('\n', line_break(text))
    };
    if original.len() == old.len() {
        let changed = in_style(&new[head..new.len() - tail]);
        let spliced = original[..head].concat() + &changed + &original[old.len() - tail..].concat();
        // Regrouped dotted keys may have moved the very lines that changed.
        if parse(&spliced)
            .is_ok_and(|parsed| parsed.into_mut().to_string().lines().eq(after.lines()))
        {
            return Ok(spliced);
        }
    }
    Ok(in_style(&new))
}

/// Makes `table[key]` equal `new`, touching only the values that differ.
fn update(table: &mut dyn TableLike, key: &str, new: &Json) {
    let Some(old) = table.get_mut(key) else {
        table.insert(key, Item::Value(from_json(new)));
        return;
    };
    if to_json(old) == *new {
        return;
    }
    if let (Some(inner), Json::Object(fields)) = (old.as_table_like_mut(), new) {
        for key in to_fields(inner)
            .keys()
            .filter(|key| !fields.contains_key(*key))
        {
            inner.remove(key);
        }
        return fields
            .iter()
            .for_each(|(key, value)| update(inner, key, value));
    }
    let mut value = from_json(new);
    if let Some(old) = old.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *old = Item::Value(value);
}

fn to_fields(table: &dyn TableLike) -> Fields {
    table
        .iter()
        .map(|(key, item)| (key.to_owned(), to_json(item)))
        .collect()
}

/// Exact for what an entry is made of. Any other value only has to equal itself.
fn to_json(item: &Item) -> Json {
    if let Some(table) = item.as_table_like() {
        to_fields(table).into()
    } else if let Some(array) = item.as_array() {
        array
            .iter()
            .map(|value| to_json(&Item::Value(value.clone())))
            .collect()
    } else {
        item.as_str().into()
    }
}

fn from_json(json: &Json) -> Value {
    match json {
        Json::Object(fields) => InlineTable::from_iter(
            fields
                .iter()
                .map(|(key, value)| (key.as_str(), from_json(value))),
        )
        .into(),
        Json::Array(items) => items.iter().map(from_json).collect(),
        // Written out, a line break would change with the file's line endings. JSON's escape does not.
        Json::String(text) if text.contains('\n') => {
            // DEL is the one character that TOML must escape and JSON does not.
            let escaped = json.to_string().replace('\x7f', r"\u007f");
            escaped.parse().unwrap_or_else(|_| text.into())
        }
        other => other.as_str().unwrap_or_default().into(),
    }
}
