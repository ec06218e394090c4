//! The host crate against real processes and files.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod files;
mod program;
