//! Derives schemas, and reduces them to the subset that every client accepts.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::Object;

/// The portable schema of an argument type: an object that always has `properties`.
pub(crate) fn of_arguments<T: JsonSchema>() -> Object {
    let derived = derive::<T>(SchemaSettings::draft2020_12().for_deserialize());
    let mut reduced = reduce(derived, Nulls::Drop);
    let mut root = Object::new();
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), json!({}));
    for key in ["properties", "required"] {
        root.extend(reduced.remove_entry(key));
    }
    root
}

/// The same reduction for a result type, except that what may be null is marked `nullable`, and a
/// union's members of another type than the first are kept under `otherwise`.
pub(crate) fn of_result<T: JsonSchema>() -> Object {
    let derived = derive::<T>(SchemaSettings::draft2020_12().for_serialize());
    reduce(derived, Nulls::Mark)
}

/// Adds the properties of `other`, and its requirements, to `schema`.
pub(crate) fn extend(schema: &mut Object, mut other: Object) {
    for key in ["properties", "required"] {
        match (schema.get_mut(key), other.remove(key)) {
            (Some(Value::Object(ours)), Some(Value::Object(theirs))) => ours.extend(theirs),
            (Some(Value::Array(ours)), Some(Value::Array(theirs))) => ours.extend(theirs),
            (None, Some(theirs)) => drop(schema.insert(key.into(), theirs)),
            _ => {}
        }
    }
}

/// The named properties of an object schema.
pub(crate) fn properties(schema: &Object) -> impl Iterator<Item = (&String, &Object)> {
    let properties = schema.get("properties").and_then(Value::as_object);
    (properties.into_iter().flatten())
        .filter_map(|(name, property)| Some((name, property.as_object()?)))
}

/// The names that an object schema requires.
pub(crate) fn required(schema: &Object) -> impl Iterator<Item = &str> {
    let names = schema.get("required").and_then(Value::as_array);
    names.into_iter().flatten().filter_map(Value::as_str)
}

/// Visits every description below `schema` with its dotted path; a list adds no step to the path.
pub(crate) fn each_description(
    schema: &mut Object,
    path: &str,
    visit: &mut impl FnMut(&str, &mut String),
) {
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("description", Value::String(text)) => visit(path, text),
            ("items", Value::Object(item)) => each_description(item, path, visit),
            ("properties", Value::Object(properties)) => {
                for (name, property) in properties {
                    if let Value::Object(property) = property {
                        each_description(property, &format!("{path}.{name}"), visit);
                    }
                }
            }
            _ => {}
        }
    }
}

fn derive<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    settings.into_generator().into_root_schema_for::<T>().into()
}

#[derive(Clone, Copy, PartialEq)]
enum Nulls {
    Drop,
    Mark,
}

fn reduce(schema: Value, nulls: Nulls) -> Object {
    let mut reduced = Object::new();
    let mut alternatives = Vec::new();
    let mut nullable = false;
    let Value::Object(schema) = schema else {
        return reduced;
    };
    for (key, value) in schema {
        let value = match (key.as_str(), value) {
            ("anyOf" | "oneOf" | "allOf", Value::Array(schemas)) => {
                nullable |= schemas.iter().any(|schema| schema["type"] == "null");
                alternatives.extend(schemas.into_iter().filter(|one| one["type"] != "null"));
                continue;
            }
            ("const", value) => {
                reduced.insert("enum".into(), json!([value]));
                continue;
            }
            ("type", Value::Array(types)) => {
                nullable |= types.iter().any(|name| name == "null");
                let plain = types.into_iter().find(|name| name != "null");
                plain.unwrap_or_default()
            }
            ("enum", Value::Array(choices)) => {
                choices.into_iter().filter(|one| !one.is_null()).collect()
            }
            ("description", Value::String(text)) => {
                text.split_whitespace().collect::<Vec<_>>().join(" ").into()
            }
            ("properties", Value::Object(properties)) => (properties.into_iter())
                .map(|(name, property)| (name, reduce(property, nulls)))
                .collect(),
            ("items" | "additionalProperties", inner) if inner != false => {
                // The list or map has the description; its element's would only repeat it.
                let mut inner = reduce(inner, nulls);
                inner.shift_remove("description");
                inner.into()
            }
            ("default", value) if !goes_without_saying(&value) => value,
            ("type" | "required" | "minimum" | "maximum", value) => value,
            _ => continue,
        };
        reduced.insert(key, value);
    }
    for alternative in alternatives {
        let member = reduce(alternative, nulls);
        let differs = (reduced.get("type")).is_some_and(|ours| Some(ours) != member.get("type"));
        if differs && nulls == Nulls::Mark {
            if let Value::Object(other) = reduced.entry("otherwise").or_insert(json!({})) {
                absorb(other, member);
            }
        } else {
            absorb(&mut reduced, member);
        }
    }
    if nullable && nulls == Nulls::Mark {
        reduced.insert("nullable".into(), true.into());
    }
    reduced
}

fn goes_without_saying(default: &Value) -> bool {
    [json!(null), json!(false), json!(""), json!([])].contains(default)
}

/// Folds one member of a union into `schema`. The first member decides the type; later ones of that
/// type add their choices or properties, and only what all of them require stays required.
fn absorb(schema: &mut Object, mut member: Object) {
    if member.get("enum").is_some_and(|one| one.get(1).is_none()) {
        // This describes one choice, not the whole.
        member.shift_remove("description");
    }
    if !schema.contains_key("type") {
        for (key, value) in member {
            schema.entry(key).or_insert(value);
        }
        return;
    }
    if schema.get("type") != member.get("type") {
        return;
    }
    if let Some(Value::Array(ours)) = schema.get_mut("required") {
        ours.retain(|name| required(&member).any(|theirs| name == theirs));
    }
    match (schema.get_mut("enum"), member.remove("enum")) {
        (Some(Value::Array(ours)), Some(Value::Array(theirs))) => ours.extend(theirs),
        _ => drop(schema.shift_remove("enum")),
    }
    if let Some(Value::Object(theirs)) = member.remove("properties")
        && let Value::Object(ours) = schema.entry("properties").or_insert(json!({}))
    {
        for (name, property) in theirs {
            match (ours.get_mut(&name), property) {
                (Some(Value::Object(known)), Value::Object(property)) => absorb(known, property),
                (_, property) => drop(ours.insert(name, property)),
            }
        }
    }
}
