//! Typed MCP tools: schemas, dispatch, errors and paging.
//!
//! A [`Tool`] is declared once, with a plain blocking handler. A [`ToolSet`] lists its tools, calls
//! them and renders their reference. A [`Server`] gives a set a name, and is what a transport
//! serves. Nothing here knows about git.
//!
//! - Arguments are checked against the schema of their type before the handler runs, so an unknown
//!   or mistyped one is named at any depth, with or without `deny_unknown_fields`.
//! - [`Declaration::handler_with`] splits off the arguments that many tools share.
//! - [`Paging`] cuts a long result into pages. The handler always returns the complete answer.
//! - [`CallContext`] carries cancellation, the client's name and locale, and progress.
//! - [`ToolSet::translated`] renders descriptions and this crate's own errors in other languages.
//!
//! ```
//! use gitward_mcp_protocol::{Annotations, CallContext, Paging, Tool, ToolError, ToolSet};
//! use serde_json::json;
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Count {
//!     /// The last number.
//!     up_to: u32,
//! }
//!
//! #[derive(serde::Serialize, schemars::JsonSchema)]
//! struct Counted {
//!     numbers: Vec<u32>,
//! }
//!
//! let tools = ToolSet::from_iter([
//!     Tool::declare("count", "Count", "Lists the numbers from one.", Annotations::READ)
//!         .paged(Paging::over(["numbers"]))
//!         .handler(|count: Count, _call| {
//!             Ok::<_, ToolError>(Counted { numbers: (1..=count.up_to).collect() })
//!         }),
//! ]);
//!
//! let text = tools.call("count", json!({"up_to": 3}), &CallContext::default())?;
//! assert_eq!(text, r#"{"numbers":[1,2,3]}"#);
//! # Ok::<(), gitward_mcp_protocol::CallError>(())
//! ```

mod arguments;
mod context;
mod error;
mod fault;
mod json_text;
mod paging;
mod reference;
mod schema;
pub mod serve;
mod tool;
mod tool_set;

pub use context::{CallContext, Connection};
pub use error::{CallError, ToolError};
pub use paging::Paging;
pub use serve::Server;
pub use tool::{Annotations, Declaration, NoArguments, Tool};
pub use tool_set::ToolSet;

type Object = serde_json::Map<String, serde_json::Value>;
