//! Checks arguments against a reduced schema, so that each mistake is reported by name.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::fault::{self, Fault};
use crate::{Object, schema};

/// Stands for the whole argument object in a message.
const ROOT: &str = "arguments";

/// Checks a call's arguments, and removes every `null` from them.
pub(crate) fn checked(mut arguments: Value, schema: &Object) -> Result<Object, Fault> {
    if arguments.is_null() {
        arguments = Object::new().into();
    }
    check(&mut arguments, schema, "")?;
    match arguments {
        Value::Object(arguments) => Ok(arguments),
        other => Err(wrong_type("", "object", &other)),
    }
}

/// Moves the arguments that `schema` names out of `arguments`.
pub(crate) fn peel(arguments: &mut Object, schema: &Object) -> Object {
    schema::properties(schema)
        .filter_map(|(name, _)| arguments.shift_remove_entry(name))
        .collect()
}

/// Builds the typed arguments. What fails here is a rule of the type that no schema shows.
pub(crate) fn typed<T: DeserializeOwned>(arguments: Object) -> Result<T, Fault> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let path = error.path().to_string();
        about(&fault::BAD_VALUE, path.trim_start_matches('.')).with("reason", error.inner())
    })
}

fn check(value: &mut Value, schema: &Object, path: &str) -> Result<(), Fault> {
    if let Some(expected) = schema.get("type").and_then(Value::as_str) {
        check_type(value, expected, path)?;
    }
    if let Some(choices @ Value::Array(allowed)) = schema.get("enum")
        && !allowed.contains(value)
    {
        let fault = about(&fault::NOT_A_CHOICE, path);
        return Err(fault.with("value", &value).with("choices", choices));
    }
    match (value, schema.get("items")) {
        (Value::Object(fields), _) => check_fields(fields, schema, path),
        (Value::Array(items), Some(Value::Object(item_schema))) => (items.iter_mut().enumerate())
            .try_for_each(|(index, item)| check(item, item_schema, &format!("{path}[{index}]"))),
        (value @ Value::Number(_), _) => check_range(value, schema, path),
        _ => Ok(()),
    }
}

fn check_type(value: &mut Value, expected: &str, path: &str) -> Result<(), Fault> {
    // JSON does not tell 5.0 from 5, and some clients write every number with a fraction.
    if expected == "integer"
        && value.is_f64()
        && let Some(number) = value.as_f64().filter(|number| number.fract() == 0.0)
    {
        *value = (number as i64).into();
    }
    match (expected, type_name(value)) {
        ("number", "integer") => Ok(()),
        (_, found) if found == expected => Ok(()),
        _ => Err(wrong_type(path, expected, value)),
    }
}

fn check_range(value: &Value, schema: &Object, path: &str) -> Result<(), Fault> {
    let (minimum, maximum) = (schema.get("minimum"), schema.get("maximum"));
    let (kind, limit) = match (minimum, maximum) {
        (Some(limit), _) if value.as_f64() < limit.as_f64() => (&fault::TOO_SMALL, limit),
        (_, Some(limit)) if value.as_f64() > limit.as_f64() => (&fault::TOO_LARGE, limit),
        _ => return Ok(()),
    };
    Err(about(kind, path).with("limit", limit).with("value", value))
}

fn check_fields(fields: &mut Object, schema: &Object, path: &str) -> Result<(), Fault> {
    let path_of = |name: &str| match path {
        "" => name.to_owned(),
        _ => format!("{path}.{name}"),
    };
    fields.retain(|_, value| !value.is_null());
    for (name, value) in fields.iter_mut() {
        let named = schema.get("properties").and_then(|known| known.get(name));
        match named.or_else(|| schema.get("additionalProperties")) {
            Some(Value::Object(field_schema)) => check(value, field_schema, &path_of(name))?,
            // A schema with no type takes anything.
            _ if !schema.contains_key("type") => {}
            _ => {
                let known: Vec<&str> = schema::properties(schema).map(|(key, _)| &**key).collect();
                let fault = about(&fault::UNKNOWN_ARGUMENT, &path_of(name));
                return Err(fault.with("known", known.join(", ")));
            }
        }
    }
    match schema::required(schema).find(|&name| !fields.contains_key(name)) {
        Some(name) => Err(about(&fault::MISSING_ARGUMENT, &path_of(name))),
        None => Ok(()),
    }
}

fn about(kind: &'static fault::Kind, path: &str) -> Fault {
    Fault::new(kind).with("name", if path.is_empty() { ROOT } else { path })
}

fn wrong_type(path: &str, expected: &str, found: &Value) -> Fault {
    about(&fault::WRONG_TYPE, path)
        .with("expected", expected)
        .with("found", type_name(found))
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
