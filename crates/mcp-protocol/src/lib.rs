//! Typed MCP tools: schemas, dispatch, errors and paging.
