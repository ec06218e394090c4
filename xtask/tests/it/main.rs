//! Checks on the workspace as a whole.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod architecture;
#[cfg(unix)]
mod dist;
mod docs;
#[cfg(unix)]
mod fixture;
#[cfg(unix)]
mod judges;
#[cfg(unix)]
mod person;
#[cfg(unix)]
mod stored_data;
#[cfg(unix)]
mod story;
#[cfg(unix)]
mod stress;
