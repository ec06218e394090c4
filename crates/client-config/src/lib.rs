//! Edits the configuration files of MCP clients.
