//! From a hook file's text to checked definitions, or to the line that is at fault.

use std::collections::HashSet;
use std::sync::LazyLock;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_path_to_error::Segment;

use super::definition::{MOST_HOOKS, VERSION};
use super::error::Fault;
use super::{Definition, order};

const DEEPEST_NESTING: usize = 32;
const MOST_WARNINGS: usize = 20;

static FIELDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let schema = schemars::schema_for!(Definition);
    let fields = schema.get("properties").and_then(|all| all.as_object());
    (fields.into_iter().flat_map(|all| all.keys().cloned())).collect()
});

/// A sound hook file.
pub(super) struct Parsed {
    pub definitions: Vec<Definition>,
    pub warnings: Vec<Fault>,
}

/// JSON as people write it, less the liberties that could change a script unseen.
pub(super) fn syntax() -> ParseOptions {
    ParseOptions {
        allow_missing_commas: false,
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    }
}

pub(super) fn parse(text: &str) -> Result<Parsed, Fault> {
    let tree = parse_to_ast(text, &CollectOptions::default(), &syntax()).map_err(|error| {
        let problem = format!(
            "not valid JSON at column {}: {}",
            error.column_display(),
            error.kind()
        );
        Fault::at(text, error.range().start, problem)
    })?;
    let mut reader = Reader {
        text,
        warnings: Vec::new(),
    };
    let definitions = match &tree.value {
        Some(root) => reader.file(root)?,
        None => Vec::new(),
    };
    Ok(Parsed {
        definitions,
        warnings: reader.warnings,
    })
}

struct Reader<'a> {
    text: &'a str,
    warnings: Vec<Fault>,
}

impl Reader<'_> {
    fn file(&mut self, root: &Value<'_>) -> Result<Vec<Definition>, Fault> {
        let entries = self.entries(root)?;
        let (mut objects, mut definitions) = (Vec::new(), Vec::new());
        for entry in entries {
            let object = (entry.as_object())
                .ok_or_else(|| self.fault(entry, "each hook must be an object"))?;
            self.check_structure(entry, &label(object), 3)?;
            definitions.push(self.hook(object)?);
            objects.push(object);
        }
        self.check_structure(root, "", 1)?;
        order::check(&definitions)
            .map_err(|bad| self.field_fault(objects[bad.hook], bad.field, &bad.problem))?;
        Ok(definitions)
    }

    /// The items of `hooks`, in a file of the right version.
    fn entries<'t, 's>(&mut self, root: &'t Value<'s>) -> Result<&'t [Value<'s>], Fault> {
        let shape = r#"expected {"version": 1, "hooks": [...]}"#;
        let top = root.as_object().ok_or_else(|| self.fault(root, shape))?;
        if let Some(version) = top.get("version")
            && plain(&version.value) != VERSION
        {
            let problem = format!("`version` must be the number {VERSION}");
            return Err(self.fault(version, problem));
        }
        self.note_near_misses(top, "", &["version", "hooks"]);
        match top.get("hooks").map(|hooks| &hooks.value) {
            Some(Value::Array(list)) if list.elements.len() > MOST_HOOKS => {
                Err(self.fault(list, format!("a file may hold {MOST_HOOKS} hooks at most")))
            }
            Some(Value::Array(list)) => Ok(&list.elements),
            Some(other) => Err(self.fault(other, "`hooks` must be a list")),
            // Other keys with no `hooks` beside them are probably hooks in the wrong place.
            None => match (top.properties.iter())
                .find(|key| !matches!(key.name.as_str(), "version" | "$schema"))
            {
                Some(key) => Err(self.fault(key, format!("`hooks` is missing: {shape}"))),
                None => Ok(&[]),
            },
        }
    }

    fn hook(&mut self, object: &Object<'_>) -> Result<Definition, Fault> {
        let fields = (object.properties.iter())
            .filter(|field| !matches!(field.value, Value::NullKeyword(_)))
            .map(|field| (field.name.as_str(), plain(&field.value)));
        let definition: Definition = serde_path_to_error::deserialize(
            serde_json::Value::from_iter(fields),
        )
        .map_err(|error| match error.path().iter().next() {
            Some(Segment::Map { key }) => {
                let reason = error.inner().to_string();
                let reason = reason.replace("expected u32", "expected a whole number");
                self.field_fault(object, key, &format!("is wrong: {reason}"))
            }
            _ => self.fault(object, format!("{}{}", label(object), error.inner())),
        })?;
        if let Some((field, problem)) = definition.bad_field() {
            return Err(self.field_fault(object, field, &problem));
        }
        self.note_near_misses(object, &label(object), &FIELDS);
        Ok(definition)
    }

    /// Refuses deep nesting, and a repeated key: readers differ on which of the two counts.
    fn check_structure(&self, value: &Value<'_>, owner: &str, depth: usize) -> Result<(), Fault> {
        if depth > DEEPEST_NESTING {
            let problem = format!("{owner}nested more than {DEEPEST_NESTING} deep");
            return Err(self.fault(value, problem));
        }
        let check_child = |child| self.check_structure(child, owner, depth + 1);
        match value {
            Value::Array(list) => list.elements.iter().try_for_each(check_child),
            Value::Object(object) => {
                let mut seen = HashSet::new();
                object.properties.iter().try_for_each(|field| {
                    let key = field.name.as_str();
                    if !seen.insert(key) {
                        return Err(self.fault(field, format!("{owner}`{key}` is given twice")));
                    }
                    check_child(&field.value)
                })
            }
            _ => Ok(()),
        }
    }

    fn note_near_misses(&mut self, object: &Object<'_>, owner: &str, known: &[impl AsRef<str>]) {
        let known = || known.iter().map(AsRef::as_ref);
        for field in &object.properties {
            let key = field.name.as_str();
            if self.warnings.len() < MOST_WARNINGS
                && !known().any(|name| name == key)
                && let Some(meant) = known().find(|name| resembles(key, name))
            {
                let problem = format!("{owner}`{key}` is ignored; did you mean `{meant}`?");
                self.warnings.push(self.fault(field, problem));
            }
        }
    }

    fn field_fault(&self, hook: &Object<'_>, field: &str, problem: &str) -> Fault {
        let place = hook.get(field).map_or(hook.range, Ranged::range);
        let problem = format!("{}`{field}` {problem}", label(hook));
        Fault::at(self.text, place.start, problem)
    }

    fn fault(&self, place: &impl Ranged, problem: impl Into<String>) -> Fault {
        Fault::at(self.text, place.start(), problem)
    }
}

/// How a message about this hook starts.
fn label(hook: &Object<'_>) -> String {
    match hook.get_string("name") {
        Some(name) => format!("hook {:?}: ", name.value),
        None => "a hook with no name: ".to_owned(),
    }
}

/// The value as plain JSON, in which `60.0` is the integer that JSON Schema takes it for.
fn plain(value: &Value<'_>) -> serde_json::Value {
    let value = serde_json::Value::from(value.clone());
    match value.as_f64() {
        Some(number) if f64::from(number as u32) == number => (number as u32).into(),
        _ => value,
    }
}

/// Whether `key` is `field` in another style, cut short or lengthened, or with a slip or two.
fn resembles(key: &str, field: &str) -> bool {
    let letters = |word: &str| -> String {
        let letters = word.chars().filter(|c| c.is_alphanumeric());
        letters.take(40).flat_map(char::to_lowercase).collect()
    };
    let (key, field) = (letters(key), letters(field));
    let slips = if field.len() > 6 { 2 } else { 1 };
    let same_start = key.get(..6).is_some_and(|start| field.starts_with(start));
    strsim::osa_distance(&key, &field) <= slips
        || same_start && !field.starts_with("switch")
        || key.len() > 4 && field.contains(&key)
        || (key.as_str(), field.as_str()) == ("disabled", "enabled")
}
