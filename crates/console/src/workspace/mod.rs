//! The console of `workspace-mcp serve`.

mod switch;

pub use switch::{EndpointSwitch, Listening};
