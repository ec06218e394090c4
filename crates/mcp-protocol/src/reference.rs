//! Renders tools as Markdown, and says nothing twice.

use serde_json::Value;

use crate::{Object, Tool, schema};

/// An optional argument that this many tools take alike is described once, at the top.
const SHARED_FROM: usize = 3;
/// An object with fewer fields is quicker to read again than to look up.
const WORTH_A_LINK: usize = 2;

type Field<'a> = (&'a String, &'a Object);

pub(crate) fn render(tools: &[Tool]) -> String {
    let shared = shared_arguments(tools);
    let mut page = index(tools);
    if !shared.is_empty() {
        let row = |(name, argument): &Field<'_>| row(name, "", &type_of(argument), argument);
        let table: String = shared.iter().map(row).collect();
        page += &format!("\n## Shared arguments\n{}", Side::Arguments.frame(&table));
    }
    let mut shapes = Vec::new();
    for tool in tools {
        page += &heading(tool);
        page += &arguments(tool, &shared);
        page += &result(tool, &mut shapes);
    }
    page
}

fn index(tools: &[Tool]) -> String {
    let row = |tool: &Tool| {
        let declared = &tool.declared;
        let (link, title) = (link(declared.name), cell(&declared.title));
        format!("| {link} | {title} | {} |\n", traits(tool))
    };
    let rows: String = tools.iter().map(row).collect();
    format!("| Tool | Title | Traits |\n|---|---|---|\n{rows}")
}

fn traits(tool: &Tool) -> String {
    let hints = tool.declared.annotations;
    let traits = [
        (hints.read_only, "read-only"),
        (!hints.read_only && !hints.destructive, "not destructive"),
        (hints.destructive, "destructive"),
        (hints.idempotent, "idempotent"),
        (hints.open_world, "open-world"),
        (tool.declared.paging.is_some(), "paged"),
    ];
    let words = (traits.into_iter()).filter_map(|(applies, word)| applies.then_some(word));
    words.collect::<Vec<_>>().join(", ")
}

fn heading(tool: &Tool) -> String {
    let declared = &tool.declared;
    format!(
        "\n## `{}`\n\n{}\n",
        declared.name,
        prose(&declared.description)
    )
}

fn optional_arguments(tool: &Tool) -> impl Iterator<Item = Field<'_>> {
    let all = tool.input_schema();
    schema::properties(all).filter(|(name, _)| !is_required(all, name))
}

/// The plain optional arguments that many tools take. A name stands for one of them only.
fn shared_arguments(tools: &[Tool]) -> Vec<Field<'_>> {
    let all: Vec<_> = tools.iter().flat_map(optional_arguments).collect();
    let mut shared: Vec<Field<'_>> = Vec::new();
    for &argument in &all {
        let takers = all.iter().filter(|other| **other == argument).count();
        let is_new = shared.iter().all(|(name, _)| *name != argument.0);
        if takers >= SHARED_FROM && is_new && fields_of(argument.1).is_none() {
            shared.push(argument);
        }
    }
    shared
}

fn arguments(tool: &Tool, shared: &[Field<'_>]) -> String {
    let mut own = tool.input_schema().clone();
    let mut taken = Vec::new();
    for (name, _) in optional_arguments(tool).filter(|argument| shared.contains(argument)) {
        if let Some(Value::Object(properties)) = own.get_mut("properties") {
            properties.shift_remove(name);
        }
        taken.push(format!("`{name}`"));
    }
    let table = Table::of(&own, Side::Arguments, tool, &mut Vec::new());
    match (taken.is_empty(), table.is_empty()) {
        (true, true) => "\nNo arguments.\n".to_owned(),
        (true, false) => table,
        (false, _) => format!("\nShared arguments: {}.\n{table}", taken.join(", ")),
    }
}

fn result(tool: &Tool, shapes: &mut Vec<Shape>) -> String {
    let schema = (tool.result_schema)();
    let members = [Some(&schema), nested(&schema, "otherwise")];
    let mut text = String::new();
    for (member, lead) in members.into_iter().flatten().zip(["Returns", "Or returns"]) {
        let kind = plain_type_of(member);
        text += &match find_shape(shapes, member) {
            Some(shape) => format!("\n{lead} {kind}, as {}.\n", shape.place(tool.declared.name)),
            None => {
                let table = Table::of(member, Side::Result, tool, shapes);
                if lead == "Returns" && kind == "object" && !table.is_empty() {
                    table
                } else {
                    format!("\n{lead} {kind}.\n{table}")
                }
            }
        };
    }
    text
}

#[derive(Clone, Copy)]
enum Side {
    Arguments,
    Result,
}

impl Side {
    fn frame(self, rows: &str) -> String {
        let heading = match self {
            _ if rows.is_empty() => return String::new(),
            Self::Arguments => "Argument",
            Self::Result => "Result field",
        };
        format!("\n| {heading} | Type | Meaning |\n|---|---|---|\n{rows}")
    }

    /// Most arguments may be left out, and most result fields are always there.
    fn mark(self, is_required: bool) -> &'static str {
        match (self, is_required) {
            (Self::Arguments, true) => " (required)",
            (Self::Result, false) => " (optional)",
            _ => "",
        }
    }
}

/// An object whose fields have been spelled out, and where.
struct Shape {
    fields: Value,
    tool: &'static str,
    path: String,
}

impl Shape {
    fn place(&self, seen_from: &str) -> String {
        match (self.path.as_str(), self.tool == seen_from) {
            ("", _) => format!("in {}", link(self.tool)),
            ("[]", _) => format!("the items in {}", link(self.tool)),
            (path, true) => format!("`{path}`"),
            (path, false) => format!("`{path}` in {}", link(self.tool)),
        }
    }
}

fn find_shape<'a>(shapes: &'a [Shape], schema: &Object) -> Option<&'a Shape> {
    let fields = fields_of(schema)?.get("properties")?;
    shapes.iter().find(|shape| shape.fields == *fields)
}

struct Table<'a> {
    side: Side,
    tool: &'static str,
    shapes: &'a mut Vec<Shape>,
    rows: String,
}

impl Table<'_> {
    fn of(schema: &Object, side: Side, tool: &Tool, shapes: &mut Vec<Shape>) -> String {
        let mut table = Table {
            side,
            tool: tool.declared.name,
            shapes,
            rows: String::new(),
        };
        table.add_fields(schema, "");
        side.frame(&table.rows)
    }

    fn add_fields(&mut self, schema: &Object, path: &str) {
        for (key, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            if let Some(element) = nested(schema, key) {
                self.add_fields(element, &format!("{path}{step}"));
            }
        }
        if schema::properties(schema).count() >= WORTH_A_LINK {
            self.shapes.push(Shape {
                fields: schema["properties"].clone(),
                tool: self.tool,
                path: path.to_owned(),
            });
        }
        for (name, field) in schema::properties(schema) {
            let path = format!("{path}.{name}");
            let path = path.trim_start_matches('.');
            let mark = self.side.mark(is_required(schema, name));
            let earlier = find_shape(self.shapes, field).map(|shape| shape.place(self.tool));
            let like = (earlier.as_ref()).map_or(String::new(), |place| format!(", as {place}"));
            self.rows += &row(path, mark, &(type_of(field) + &like), field);
            if earlier.is_none() {
                self.add_fields(field, path);
            }
            if let Some(other) = nested(field, "otherwise") {
                self.add_fields(other, path);
            }
        }
    }
}

fn row(path: &str, mark: &str, kind: &str, schema: &Object) -> String {
    let meaning = schema.get("description").and_then(Value::as_str);
    let meaning = cell(meaning.unwrap_or_default());
    format!("| `{path}`{mark} | {kind} | {meaning} |\n")
}

/// The object with named fields that `schema` is, or is a list or map of.
fn fields_of(schema: &Object) -> Option<&Object> {
    if schema.contains_key("properties") {
        return Some(schema);
    }
    fields_of(nested(schema, "items").or_else(|| nested(schema, "additionalProperties"))?)
}

fn nested<'a>(schema: &'a Object, key: &str) -> Option<&'a Object> {
    schema.get(key)?.as_object()
}

fn is_required(schema: &Object, name: &str) -> bool {
    schema::required(schema).any(|required| required == name)
}

fn type_of(schema: &Object) -> String {
    let mut kind = plain_type_of(schema);
    if let Some(other) = nested(schema, "otherwise") {
        kind += &format!(" or {}", type_of(other));
    }
    // Every unsigned number has a minimum of 0.
    let minimum = schema.get("minimum").filter(|minimum| **minimum != 0);
    let limits = [
        ("from", minimum),
        ("up to", schema.get("maximum")),
        ("default", schema.get("default")),
    ];
    for (word, value) in limits {
        kind.extend(value.map(|value| format!(", {word} `{value}`")));
    }
    kind
}

fn plain_type_of(schema: &Object) -> String {
    let (items, values) = (
        nested(schema, "items"),
        nested(schema, "additionalProperties"),
    );
    let plain = match (schema.get("enum"), items, values) {
        (Some(Value::Array(choices)), ..) => {
            let choices: Vec<String> = choices.iter().map(|one| format!("`{one}`")).collect();
            choices.join(", ")
        }
        (_, Some(item), _) => format!("array of {}", type_of(item)),
        (_, _, Some(value)) => format!("map of {}", type_of(value)),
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

fn link(tool: &str) -> String {
    format!("[`{tool}`](#{})", tool.to_lowercase())
}

/// Descriptions are plain text with code spans. Outside those, `*` and `<` are meant literally.
fn prose(text: &str) -> String {
    let parts = text
        .split('`')
        .enumerate()
        .map(|(index, part)| match index % 2 {
            0 => part.replace('*', r"\*").replace('<', r"\<"),
            _ => part.to_owned(),
        });
    parts.collect::<Vec<_>>().join("`")
}

fn cell(text: &str) -> String {
    prose(text).replace('|', r"\|")
}
