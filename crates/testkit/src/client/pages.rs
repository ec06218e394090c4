//! Puts the pages of an answer back together.

use serde_json::{Map, Value};

/// The fields whose text runs on from one page or fragment to the next.
const RUNNING_TEXT: [&str; 7] = ["patch", "diff", "message", "text", "ours", "base", "theirs"];

/// The complete answer that `pages` hold: lists and running text concatenated, maps merged, and
/// the fragments of an oversized item made whole.
pub fn join_pages(pages: impl IntoIterator<Item = Value>) -> Value {
    let mut pages = pages.into_iter();
    let mut whole = pages.next().expect("an answer has a page");
    for page in pages {
        let (Value::Object(whole), Value::Object(page)) = (&mut whole, page) else {
            panic!("a page should be an object");
        };
        append(whole, page);
    }
    if let Some(fields) = whole.as_object_mut() {
        fields.shift_remove("next_cursor");
    }
    whole
}

fn append(whole: &mut Map<String, Value>, part: Map<String, Value>) {
    for (name, value) in part {
        match (whole.get_mut(&name), value) {
            (Some(Value::Array(list)), Value::Array(more)) => extend(list, more),
            (Some(Value::Object(map)), Value::Object(more)) => map.extend(more),
            (Some(Value::String(text)), Value::String(more)) if RUNNING_TEXT.contains(&&*name) => {
                text.push_str(&more);
            }
            (_, value) => drop(whole.insert(name, value)),
        }
    }
}

fn extend(list: &mut Vec<Value>, more: Vec<Value>) {
    for item in more {
        match (list.last_mut(), item) {
            (Some(Value::Object(start)), Value::Object(rest))
                if start.contains_key("continued") =>
            {
                start.shift_remove("continued");
                append(start, rest);
            }
            (_, item) => list.push(item),
        }
    }
}
