//! Renders a tool as Markdown.

use serde_json::Value;

use crate::{Object, Tool, schema};

pub(crate) fn section(tool: &Tool) -> String {
    let declared = &tool.declared;
    let hints = declared.annotations;
    let traits: Vec<&str> = [
        (hints.read_only, "read-only"),
        (!hints.read_only && !hints.destructive, "not destructive"),
        (hints.destructive, "destructive"),
        (hints.idempotent, "idempotent"),
        (hints.open_world, "open-world"),
        (declared.paging.is_some(), "paged"),
    ]
    .into_iter()
    .filter_map(|(applies, word)| applies.then_some(word))
    .collect();

    format!(
        "## `{}`\n\n**{}** ({}). {}\n{}{}",
        declared.name,
        declared.title,
        traits.join(", "),
        declared.description,
        table("Argument", tool.input_schema(), " (required)"),
        table("Result field", &(tool.result_schema)(), ""),
    )
}

fn table(heading: &str, schema: &Object, required_mark: &str) -> String {
    let mut rows = String::new();
    add_rows(&mut rows, schema, "", required_mark);
    if rows.is_empty() {
        return rows;
    }
    format!("\n| {heading} | Type | Meaning |\n|---|---|---|\n{rows}")
}

fn add_rows(rows: &mut String, schema: &Object, path: &str, required_mark: &str) {
    for (key, step) in [("items", "[]"), ("additionalProperties", ".*")] {
        if let Some(Value::Object(element)) = schema.get(key) {
            add_rows(rows, element, &format!("{path}{step}"), required_mark);
        }
    }
    for (name, property) in schema::properties(schema) {
        let path = format!("{path}.{name}");
        let path = path.trim_start_matches('.');
        let required = schema::required(schema).any(|required| required == name);
        let mark = if required { required_mark } else { "" };
        let meaning = property.get("description").and_then(Value::as_str);
        let meaning = meaning.unwrap_or_default().replace('|', r"\|");
        let kind = type_of(property);
        rows.push_str(&format!("| `{path}`{mark} | {kind} | {meaning} |\n"));
        add_rows(rows, property, path, required_mark);
    }
}

fn type_of(schema: &Object) -> String {
    let plain = match (schema.get("enum"), schema.get("items")) {
        (Some(Value::Array(choices)), _) => {
            let choices: Vec<String> = choices.iter().map(|one| format!("`{one}`")).collect();
            choices.join(", ")
        }
        (_, Some(Value::Object(item))) => format!("array of {}", type_of(item)),
        _ => (schema.get("type").and_then(Value::as_str))
            .unwrap_or("any")
            .to_owned(),
    };
    if schema.contains_key("nullable") {
        format!("{plain} or null")
    } else {
        plain
    }
}
