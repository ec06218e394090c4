//! An MCP server that reads git repositories.

fn main() {}
