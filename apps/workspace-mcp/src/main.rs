//! An MCP server that gives each agent a git worktree.

fn main() {}
