use std::collections::BTreeMap;
use std::net::IpAddr;

use gitward_mcp_protocol::{Paging, ToolError, ToolSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{call, declare};

#[derive(Deserialize, Serialize, JsonSchema)]
struct Order {
    /// Who it is for, in a comment
    /// that takes two lines.
    name: String,
    /// How many.
    #[schemars(range(max = 10))]
    count: Option<u32>,
    /// How large.
    size: Option<Size>,
    #[serde(default)]
    urgent: bool,
    /// Where it goes.
    #[serde(default)]
    stops: Vec<Stop>,
    last: Option<Stop>,
    labels: Option<BTreeMap<String, f64>>,
}

/// Not repeated under each field of this type.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Size {
    /// Documented, which schemars turns into `oneOf`.
    Small,
    Medium,
    /// Documented too.
    VeryLarge,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Stop {
    /// An address.
    host: IpAddr,
    #[serde(default)]
    port: u16,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Shared {
    /// Why.
    reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Received {
    shared: Shared,
    order: Order,
}

pub fn tools() -> ToolSet {
    let receive = |shared, order, _: &_| Ok::<_, ToolError>(Received { shared, order });
    ToolSet::default().with(
        declare("order")
            .paged(Paging::over([]))
            .handler_with(receive),
    )
}

fn accepted(arguments: Value) -> Value {
    serde_json::from_str(&call(&tools(), arguments).unwrap()).unwrap()
}

#[test]
fn schemas_are_reduced_to_the_portable_subset() {
    insta::assert_json_snapshot!(tools().list(None));
}

#[test]
fn shared_arguments_are_peeled_off() {
    let received = accepted(json!({"name": "n", "reason": "r", "size": "very_large"}));
    assert_eq!(received["shared"], json!({"reason": "r"}));
    assert_eq!(received["order"]["size"], "very_large");
}

#[test]
fn null_is_absent_at_any_depth() {
    let stops = json!([{"host": "::1", "port": null}]);
    let with_nulls = json!({"name": "n", "urgent": null, "other": null, "stops": stops});
    let without = json!({"name": "n", "stops": [{"host": "::1"}]});
    assert_eq!(accepted(with_nulls), accepted(without));
}

#[test]
fn a_whole_number_may_be_written_with_a_fraction() {
    assert_eq!(
        accepted(json!({"name": "n", "count": 3.0}))["order"]["count"],
        3
    );
}

#[test]
fn each_mistake_is_named() {
    let stop = json!({"host": "::1"});
    for (name, value, named) in [
        ("name", json!(null), "name"),
        ("name", json!(5), "name"),
        ("nmae", json!("n"), "nmae"),
        ("count", json!(-1), "count"),
        ("count", json!(11), "count"),
        ("count", json!(1.5), "count"),
        ("count", json!("3"), "count"),
        ("size", json!("huge"), "size"),
        ("reason", json!([]), "reason"),
        ("max_bytes", json!(1999), "max_bytes"),
        ("max_bytes", json!(1e300), "max_bytes"),
        ("cursor", json!(7), "cursor"),
        ("labels", json!({"a": "b"}), "labels.a"),
        ("last", json!({}), "last.host"),
        ("stops", json!([null]), "stops[0]"),
        (
            "stops",
            json!([stop, {"host": "::1", "x": 1}]),
            "stops[1].x",
        ),
        ("stops", json!([stop, {"host": "nowhere"}]), "stops[1].host"),
    ] {
        let mut arguments = json!({"name": "n"});
        arguments[name] = value;
        let error = call(&tools(), arguments).unwrap_err();
        assert_eq!(error.code(), "invalid_argument", "{error}");
        assert!(error.to_string().contains(&format!("`{named}`")), "{error}");
    }
}

#[test]
fn an_error_that_quotes_huge_input_still_fits() {
    let arguments = json!({"max_bytes": 2000, "name": "n", "size": "\"\u{1}é".repeat(100_000)});
    let error = call(&tools(), arguments).unwrap_err();
    assert!(error.to_json().len() <= 2000);
    assert!(error.to_string().contains("`size`"));
}
