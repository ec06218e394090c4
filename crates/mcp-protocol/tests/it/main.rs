//! Tool sets, called directly. The transports' tests cover them on the wire.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod arguments;
mod paging;
mod tool_set;

use gitward_mcp_protocol::{
    Annotations, CallContext, CallError, Declaration, Tool, ToolError, ToolSet,
};
use serde_json::Value;

fn declare(name: &'static str) -> Declaration {
    Tool::declare(name, "Title", "What it does.", Annotations::READ)
}

/// Calls the set's first tool.
fn call(tools: &ToolSet, arguments: Value) -> Result<String, ToolError> {
    let name = tools.names().next().unwrap();
    (tools.call(name, arguments, &CallContext::default())).map_err(|error| match error {
        CallError::Failed(error) => error,
        other => panic!("{other}"),
    })
}
