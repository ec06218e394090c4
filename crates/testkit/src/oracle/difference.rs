//! Finds where two answers part.

use serde_json::Value;

/// How many characters of a value a report quotes.
const QUOTED: usize = 400;

/// The first place where `actual` lacks something that `expected` holds, in words.
///
/// Objects may have more fields than expected, and an absent field counts as `null` or `false`.
/// The `text` of an item flagged `truncated` may end early. Everything else must be equal.
pub fn first_difference(expected: &Value, actual: &Value) -> Option<String> {
    search(expected, actual).map(|found| format!("at answer{found}"))
}

fn search(expected: &Value, actual: &Value) -> Option<String> {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => fields
            .iter()
            .filter(|(name, field)| !(*name == "text" && is_start_of(field, actual)))
            .find_map(|(name, field)| Some(format!(".{name}{}", search(field, &actual[name])?))),
        (Value::Array(left), Value::Array(right)) => {
            (0..left.len().max(right.len())).find_map(|index| {
                let (left, right) = (&expected[index], &actual[index]);
                let found = search(left, right)?;
                Some(format!(
                    "[{index}]{found}\n  git's item: {}\n  our item:   {}",
                    brief(left),
                    brief(right)
                ))
            })
        }
        (Value::String(left), Value::String(right)) if left != right => Some(in_text(left, right)),
        (Value::Bool(false), Value::Null) => None,
        _ => (expected != actual).then(|| sides(expected, actual)),
    }
}

fn is_start_of(text: &Value, item: &Value) -> bool {
    let texts = text.as_str().zip(item["text"].as_str());
    item["truncated"] == true && texts.is_some_and(|(whole, start)| whole.starts_with(start))
}

fn in_text(expected: &str, actual: &str) -> String {
    let lines = |text| str::split_inclusive(text, '\n');
    let same = (lines(expected).zip(lines(actual)))
        .take_while(|(left, right)| left == right)
        .count();
    let rest = |text| Value::from(lines(text).skip(same).take(5).collect::<String>());
    format!(
        ", line {}{}",
        same + 1,
        sides(&rest(expected), &rest(actual))
    )
}

fn sides(expected: &Value, actual: &Value) -> String {
    format!("\n  git:  {}\n  ours: {}", brief(expected), brief(actual))
}

fn brief(value: &Value) -> String {
    value.to_string().chars().take(QUOTED).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::first_difference;

    #[test]
    fn more_fields_are_fine_but_nothing_else_is() {
        let expected = json!({"list": [{"text": "a\nb\n", "flag": false}]});
        let differs = |list| first_difference(&expected, &json!({"list": list, "more": 1}));
        assert_eq!(differs(json!([{"text": "a\nb\n"}])), None);
        assert!(differs(json!([])).is_some());
        assert!(differs(json!([{"text": "a\nb\n"}, {}])).is_some());
        assert!(differs(json!([{"text": "a\nb\n", "flag": true}])).is_some());
        let report = differs(json!([{"text": "a\nb"}])).unwrap();
        assert!(
            report.starts_with("at answer.list[0].text, line 2"),
            "{report}"
        );
    }
}
