//! What the gitward command lines share.
//!
//! [`Call`], [`Connect`], [`Disconnect`], [`Config`], [`Completions`] and [`ManPages`] are subcommands
//! to put in a clap enum. A `main` returns through [`finish`], which prints a [`Failure`] with its hint
//! and picks the exit code. Output goes through [`print_line`], for which a closed pipe is no error.
//!
//! A [`Listing`] prints a table or JSON. A [`Person`] confirms what widens an agent's reach.
//! [`Keyboard`], [`wrap`] and [`diff_rows`] are for prompts that show untrusted text and take one key.
//!
//! A [`Service`] is a product's long-running command: [`Doctor`] reports on it, [`Autostart`] has it
//! start at login, and [`Service::open`] shows its console. An [`Agent`] is started with servers that
//! it has for one run.
//!
//! On Linux with glibc, a program that uses this crate gets jemalloc as its allocator.
//!
//! ```
//! use std::process::ExitCode;
//!
//! use clap::Parser;
//! use gitward_cli_kit::{Call, Completions, Failure, finish};
//! use gitward_mcp_protocol::{CallContext, ToolSet};
//!
//! #[derive(Parser)]
//! enum Cli {
//!     Call(Call),
//!     Completions(Completions),
//! }
//!
//! fn run(cli: Cli) -> Result<(), Failure> {
//!     match cli {
//!         Cli::Call(call) => call.run(&ToolSet::default(), CallContext::default()),
//!         Cli::Completions(completions) => completions.run::<Cli>(),
//!     }
//! }
//!
//! let cli = Cli::parse_from(["example", "call", "no_such_tool"]);
//! assert_eq!(finish(run(cli)), ExitCode::from(2));
//! ```

mod agent;
mod autostart;
mod call;
mod completions;
mod confirm;
mod connect;
mod doctor;
mod failure;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod keyboard;
mod listing;
mod man_pages;
mod open;
mod output;
mod phrase;
mod service;
mod text;
mod usage;

pub use agent::Agent;
pub use autostart::{Autostart, Extras};
pub use call::Call;
pub use completions::Completions;
pub use confirm::Person;
pub use connect::{
    Config, Connect, Disconnect, Notice, Outcome, Target, client_parser, current_project,
    user_clients,
};
pub use console::{Style, style};
pub use doctor::{Checkup, Doctor, Expected, Spot};
pub use failure::{Failure, finish};
pub use gitward_host::{Language, visible, visible_lines};
pub use keyboard::{Key, Keyboard, Keystroke, on_termination};
pub use listing::{Listing, table};
pub use man_pages::ManPages;
pub use output::{print_json, print_line, print_note};
use phrase::phrase;
pub use service::Service;
pub use text::{Screen, diff_rows, wrap};
pub use usage::parse_arguments;
