//! What a long-lived process keeps between calls, and the rules that keep it true.
//!
//! There are two kinds of knowledge. Facts keyed by object id never go stale, and live in
//! [`Memory`] until space runs out. Everything else comes from files that can change, and lives in
//! a [`Fresh`], which checks those files on every use. Both count against one budget.

mod fresh;
mod memory;
mod stamp;

pub(crate) use fresh::{Fresh, Sources, read_if_file};
pub(crate) use memory::{Charge, Fact, Memory, Scope};
pub(crate) use stamp::{Identity, Stamp, has_settled};
