use std::sync::mpsc;

use gitward_mcp_protocol::{
    CallContext, CallError, Connection, NoArguments, Tool, ToolError, ToolSet,
};
use serde_json::{Value, json};

use crate::{arguments, call, declare};

fn failing(name: &'static str, message: String) -> Tool {
    let error = ToolError::new("broken", message, "Mend it.");
    declare(name).handler(move |NoArguments {}, _| Err::<(), _>(error.clone()))
}

#[test]
fn a_handlers_error_keeps_its_code_and_hint_however_long() {
    let short = call(
        &ToolSet::from_iter([failing("f", "no".into())]),
        Value::Null,
    );
    let expected = r#"{"error":{"code":"broken","message":"no","hint":"Mend it."}}"#;
    assert_eq!(short.unwrap_err().to_json(), expected);

    let tools = ToolSet::from_iter([failing("f", "\n".repeat(1 << 20))]);
    let long = call(&tools, Value::Null).unwrap_err();
    assert!((23_000..=24_000).contains(&long.to_json().len()));
    assert_eq!((long.code(), long.hint()), ("broken", "Mend it."));
}

#[test]
fn merged_sets_keep_their_order_and_name_their_tools_to_the_lost() {
    let tools = arguments::tools().merge(ToolSet::from_iter([failing("f", "no".into())]));
    let Err(CallError::UnknownTool(error)) = tools.call("g", Value::Null, &CallContext::default())
    else {
        panic!("`g` should be unknown");
    };
    assert_eq!(error.hint(), "Use one of [order, f].");
}

#[test]
#[should_panic(expected = "two tools are named `order`")]
fn a_name_cannot_be_declared_twice() {
    let _ = arguments::tools().merge(arguments::tools());
}

#[test]
fn every_phrase_can_be_translated() {
    let tools = arguments::tools()
        .translated(|locale, key| (locale? == "xx").then(|| format!("<{key}> {{name}}")));
    let listing = json!(tools.list(Some("xx"))).to_string();
    let phrases = tools.phrases();
    assert!(
        phrases
            .iter()
            .any(|(key, _)| key == "tool.order.argument.stops.host")
    );
    for (key, english) in phrases.iter().filter(|(key, _)| key.starts_with("tool.")) {
        assert!(listing.contains(&format!("<{key}>")), "{key}");
        assert!(!listing.contains(english), "{key}");
    }
    assert_eq!(tools.list(Some("en")), arguments::tools().list(None));

    let context = CallContext::default().with_locale("xx");
    let error = tools
        .call("order", json!({"{name}": 1}), &context)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "<protocol.unknown_argument.message> {name}"
    );
    let error = tools.call("order", Value::Null, &context).unwrap_err();
    assert_eq!(
        error.details().hint(),
        "<protocol.missing_argument.hint> name"
    );
}

#[test]
fn the_reference_shows_arguments_and_results() {
    insta::assert_snapshot!(arguments::tools().reference());
}

#[test]
fn the_reference_says_nothing_twice_and_shows_each_side_of_a_union() {
    #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
    struct Point {
        /// Across.
        x: Option<u32>,
        y: Option<u32>,
        /// Such as <unnamed> or `a|*`.
        name: Option<String>,
    }
    #[derive(serde::Serialize, schemars::JsonSchema)]
    #[serde(untagged)]
    enum Found {
        All(Vec<Point>),
        Count { total: usize },
    }
    let find = |name| {
        declare(name).handler(|point: Point, _| {
            Ok::<_, ToolError>(match point.x {
                Some(_) => Found::All(vec![point]),
                None => Found::Count { total: 0 },
            })
        })
    };
    insta::assert_snapshot!(ToolSet::from_iter(["a", "b", "c"].map(find)).reference());
}

#[test]
fn a_close_hook_runs_once_even_when_added_late() {
    let connection = Connection::default();
    let (sender, ran) = mpsc::channel();
    let hook = |name: &'static str| {
        let sender = sender.clone();
        move || sender.send(name).unwrap()
    };
    connection.on_close(hook("early"));
    assert_eq!(ran.try_iter().count(), 0);
    connection.close();
    connection.on_close(hook("late"));
    connection.close();
    assert_eq!(ran.try_iter().collect::<Vec<_>>(), ["early", "late"]);
}
