//! Entries in JSON, which may have comments and trailing commas.
//!
//! Each edit splices the text at places that the parser reports, so nothing else is laid out anew,
//! and removing an entry undoes adding it.

use jsonc_parser::ast::{Object, ObjectProp, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast};
use serde_json::{Value, json};

use crate::error::Flaw;
use crate::file::{line_break, line_start};
use crate::shape::Fields;

/// What the most lenient of the clients reads.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) fn read(text: &str, section: &str, name: &str) -> Result<Option<Fields>, Flaw> {
    let Some(root) = parse(text)? else {
        return Ok(None);
    };
    let servers = match property(&root, section).map(|found| &found.value) {
        None | Some(Node::NullKeyword(_)) => return Ok(None),
        Some(Node::Object(servers)) => servers,
        Some(other) => {
            return Err(Flaw::at(
                text,
                other.start(),
                format!("{section:?} must be an object"),
            ));
        }
    };
    Ok(
        property(servers, name).map(|found| match found.value.clone().into() {
            Value::Object(fields) => fields,
            _ => Fields::new(),
        }),
    )
}

pub(crate) fn put(text: &str, section: &str, name: &str, fields: &Fields) -> Result<String, Flaw> {
    let mut text = text.to_owned();
    if parse(&text)?.is_none() {
        let line_break = line_break(&text);
        let gap = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            line_break
        };
        text.extend([gap, "{}", line_break]);
    }
    let old = read(&text, section, name)?.map(Value::Object);
    update(text, &[section, name], old.as_ref(), &json!(fields))
}

pub(crate) fn remove(text: &str, section: &str, name: &str) -> Result<String, Flaw> {
    let text = unset(text.to_owned(), &[section], name)?;
    // A section that was made for the entry is the last of several keys, and now empty.
    let was_added = parse(&text)?.is_some_and(|root| match &root.properties[..] {
        [_, .., last] => last.name.as_str() == section && last.value.text(&text) == "{}",
        _ => false,
    });
    if was_added {
        unset(text, &[], section)
    } else {
        Ok(text)
    }
}

/// The root object; `None` if there are only comments and white space.
fn parse(text: &str) -> Result<Option<Object<'_>>, Flaw> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &DIALECT)
        .map_err(|error| Flaw::at(text, error.range().start, error.kind().to_string()))?;
    match parsed.value {
        None => Ok(None),
        Some(Node::Object(root)) => Ok(Some(root)),
        Some(other) => Err(Flaw::at(
            text,
            other.start(),
            "the file must hold an object",
        )),
    }
}

/// Of two keys with one name, clients use the last.
fn property<'a, 'text>(object: &'a Object<'text>, key: &str) -> Option<&'a ObjectProp<'text>> {
    (object.properties.iter()).rfind(|property| property.name.as_str() == key)
}

/// Turns `old` at `path` into `new`, touching only the values that differ.
fn update(
    mut text: String,
    path: &[&str],
    old: Option<&Value>,
    new: &Value,
) -> Result<String, Flaw> {
    match (old, new) {
        (Some(old), _) if old == new => {}
        (Some(Value::Object(old)), Value::Object(new)) if !old.is_empty() => {
            for (key, value) in new {
                text = update(text, &[path, &[key.as_str()]].concat(), old.get(key), value)?;
            }
            for key in old.keys().filter(|key| !new.contains_key(*key)) {
                text = unset(text, path, key)?;
            }
        }
        _ => {
            if let Some(edited) = parse(&text)?.map(|root| set(&text, &root, path, new)) {
                text = edited;
            }
        }
    }
    Ok(text)
}

/// Sets the value at `path`, making the objects on the way.
fn set(text: &str, root: &Object<'_>, path: &[&str], value: &Value) -> String {
    let layout = Layout::of(text, root);
    let mut object = root;
    for (depth, key) in path.iter().enumerate() {
        let inner_keys = &path[depth + 1..];
        let nested =
            || (inner_keys.iter()).rfold(value.clone(), |inner, key| json!({ *key: inner }));
        match property(object, key).map(|found| &found.value) {
            Some(Node::Object(inner)) if !inner_keys.is_empty() => object = inner,
            Some(old) => {
                let new = layout.render(&nested(), indentation(text, old.start()));
                return [&text[..old.start()], &new, &text[old.end()..]].concat();
            }
            None => return layout.append(text, object, key, &nested()),
        }
    }
    text.to_owned()
}

/// Removes every `key` from the object at `path`.
fn unset(text: String, path: &[&str], key: &str) -> Result<String, Flaw> {
    let root = parse(&text)?;
    let object = root.as_ref().and_then(|root| {
        (path.iter()).try_fold(root, |object, step| {
            property(object, step)?.value.as_object()
        })
    });
    Ok(object
        .map(|object| without(&text, object, key))
        .unwrap_or_else(|| text.clone()))
}

fn without(text: &str, object: &Object<'_>, key: &str) -> String {
    let is_doomed = |property: &&ObjectProp<'_>| property.name.as_str() == key;
    let mut cuts = Vec::new();
    for doomed in object.properties.iter().filter(is_doomed) {
        let comma = comma_after(text, doomed);
        let end = if comma == Some(doomed.end()) {
            doomed.end() + 1
        } else {
            doomed.end()
        };
        cuts.push(cut_start(text, doomed.start(), end)..end);
        cuts.extend(
            comma
                .filter(|comma| *comma >= end)
                .map(|comma| comma..comma + 1),
        );
    }
    let last_kept = object
        .properties
        .iter()
        .rfind(|property| !is_doomed(property));
    if object
        .properties
        .last()
        .is_some_and(|last| comma_after(text, last).is_none())
    {
        cuts.extend(
            last_kept
                .and_then(|kept| comma_after(text, kept))
                .map(|comma| comma..comma + 1),
        );
    }
    cuts.sort_by_key(|cut| cut.start);

    let (mut inside, mut from) = (String::new(), object.start() + 1);
    for cut in cuts {
        inside += &text[from..cut.start];
        from = cut.end;
    }
    inside += &text[from..object.end() - 1];
    let inside = if inside.trim().is_empty() {
        ""
    } else {
        &inside
    };
    [&text[..=object.start()], inside, &text[object.end() - 1..]].concat()
}

/// Where to cut from, so that the white space before `start..end` goes with it.
fn cut_start(text: &str, start: usize, end: usize) -> usize {
    let spaced = text[..start].trim_end().len();
    let rest = text[end..].trim_start_matches([' ', '\t']);
    match text[spaced..start].find(['\r', '\n']) {
        None => spaced,
        Some(line_end) if rest.starts_with(['\r', '\n']) => spaced + line_end,
        // What follows on the same line must not slide up into a comment.
        Some(_) => start,
    }
}

fn comma_after(text: &str, property: &ObjectProp<'_>) -> Option<usize> {
    let mut scanner = Scanner::new(&text[property.end()..], &ScannerOptions::default());
    loop {
        match scanner.scan().ok()?? {
            Token::Comma => return Some(property.end() + scanner.token_start()),
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            _ => return None,
        }
    }
}

/// The white space that starts the line which holds `offset`.
fn indentation(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// How a file is laid out, for new text to match.
struct Layout<'text> {
    line_break: &'static str,
    step: &'text str,
}

impl<'text> Layout<'text> {
    fn of(text: &'text str, root: &Object<'_>) -> Self {
        let first = (root.properties.first()).map(|first| indentation(text, first.start()));
        Self {
            line_break: line_break(text),
            step: first.filter(|step| !step.is_empty()).unwrap_or("  "),
        }
    }

    /// `value`, for a line that starts with `indent`.
    fn render(&self, value: &Value, indent: &str) -> String {
        let pretty = format!("{value:#}");
        let lines = pretty.lines().map(|line| {
            let content = line.trim_start_matches(' ');
            self.step.repeat((line.len() - content.len()) / 2) + content
        });
        lines
            .collect::<Vec<_>>()
            .join(&[self.line_break, indent].concat())
    }

    /// Adds a last property, after any comments, on a line of its own unless `object` is all on one.
    fn append(&self, text: &str, object: &Object<'_>, key: &str, value: &Value) -> String {
        let (key, line_break) = (json!(key), self.line_break);
        let close = object.end() - 1;
        let mut at = text[..close].trim_end().len();
        // The spaces at the end of a line stay there.
        let last_line_end = text[at..close].find(['\r', '\n']);
        at += last_line_end.unwrap_or(0);
        let outer = indentation(text, object.start());
        let on_own_line =
            |indent: &str| format!("{line_break}{indent}{key}: {}", self.render(value, indent));

        let Some(last) = object.properties.last() else {
            let added = on_own_line(&[outer, self.step].concat());
            let closing = if last_line_end.is_some() {
                ["", ""]
            } else {
                [line_break, outer]
            };
            return [&text[..at], &added, closing[0], closing[1], &text[at..]].concat();
        };
        let added = match last_line_end {
            Some(_) => on_own_line(indentation(text, last.start())),
            None => format!(" {key}: {value}"),
        };
        let (before, after) = if comma_after(text, last).is_some() {
            ("", ",")
        } else {
            (",", "")
        };
        [
            &text[..last.end()],
            before,
            &text[last.end()..at],
            &added,
            after,
            &text[at..],
        ]
        .concat()
    }
}
