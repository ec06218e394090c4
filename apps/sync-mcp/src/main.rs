//! An MCP server that mirrors git repositories to backups.

fn main() {}
