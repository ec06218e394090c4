//! Puts the pages of an answer back together.

use serde_json::{Map, Value};

type Object = Map<String, Value>;

/// The texts that run on from page to page.
const PAGED_TEXTS: &[&str] = &["patch", "diff", "message"];

/// The texts that run on from one fragment of an item to the next.
const SPLIT_TEXTS: &[&str] = &["patch", "text", "ours", "base", "theirs", "part"];

/// The complete answer that `pages` hold: lists and running texts concatenated, maps merged, and
/// the fragments of an oversized item made whole.
pub fn join_pages(pages: impl IntoIterator<Item = Value>) -> Value {
    let mut pages = pages.into_iter();
    let mut whole = pages.next().expect("an answer has a page");
    for page in pages {
        let (Value::Object(whole), Value::Object(page)) = (&mut whole, page) else {
            panic!("a page should be an object");
        };
        append(whole, page, PAGED_TEXTS);
    }
    if let Some(fields) = whole.as_object_mut() {
        fields.shift_remove("next_cursor");
    }
    whole
}

fn append(whole: &mut Object, part: Object, running: &[&str]) {
    for (name, value) in part {
        match (whole.get_mut(&name), value) {
            (Some(Value::Array(list)), Value::Array(more)) => {
                more.into_iter().for_each(|item| push(list, item));
            }
            (Some(Value::Object(map)), Value::Object(more)) => map.extend(more),
            // Any other text is either repeated or, being very long, spread out too.
            (Some(Value::String(text)), Value::String(more)) => {
                if running.contains(&name.as_str()) || *text != more {
                    text.push_str(&more);
                }
            }
            (Some(_), _) if name == "start_line" => {}
            (_, value) => drop(whole.insert(name, value)),
        }
    }
}

fn push(list: &mut Vec<Value>, item: Value) {
    match (list.last_mut(), item) {
        (Some(Value::Object(start)), Value::Object(rest)) if start.contains_key("continued") => {
            start.shift_remove("continued");
            append(start, rest, SPLIT_TEXTS);
            // An item that is not an object travels in one, to have a place for the flag.
            if start.len() == 1
                && let Some(bare) = start.shift_remove("part")
            {
                *list.last_mut().unwrap() = bare;
            }
        }
        (_, item) => list.push(item),
    }
}
