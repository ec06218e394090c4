//! Changes to a git repository that a person approves.
//!
//! - An [`App`] is the one process that changes anything. It works out each request from the
//!   repository, holds it until someone decides, takes a recovery copy and carries it out.
//! - An [`AppClient`] reaches it from another process, to ask for a change or to decide on one.
//! - [`Records`] holds the [`Policy`] and the past [`Request`]s, with or without a running app.
//!
//! Everything blocks, on plain threads. The `mcp` feature adds the change tools.
//!
//! ```
//! use std::time::Duration;
//!
//! use gitward_change_approval::{App, AppClient, AppOptions, Proposal, State};
//! use gitward_core_git::change::{Action, PathsRequest};
//! use gitward_core_git::{Access, Cancel, Engine};
//! # let example = gitward_testkit::TestRepo::base();
//! # example.write("f", "edited\n");
//! # let folder = example.path();
//! # let state = gitward_store::StateDir::at(example.sandbox().state())?;
//!
//! let app = App::start(&state, AppOptions::default())?;
//!
//! let access = Access::new(Engine::default(), &[folder])?;
//! let stage = Action::Stage(PathsRequest { paths: vec!["f".into()] });
//! let proposal = Proposal::new(&access, &access.open(Some(folder))?, stage)?;
//! let agent = AppClient::connect(state.path())?;
//! let asked = agent.ask(proposal, Duration::ZERO, &Cancel::default())?;
//!
//! assert!(app.pending()[0].preview.patch.contains("+edited"));
//! app.decline(&asked.id, Some("not yet"))?;
//! assert!(matches!(app.request(&asked.id)?.state, State::Declined { .. }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod app;
mod client;
mod encoding;
mod entry;
mod error;
mod link;
mod policy;
mod proposal;
mod records;
mod request;
#[cfg(feature = "mcp")]
pub mod tools;
pub mod wording;

pub use app::{App, AppOptions, MOST_OPEN_REQUESTS};
pub use client::AppClient;
pub use entry::{ENTRY_NAME, client_entry, default_folders};
pub use error::{Error, Failure, Result};
pub use gitward_store::StateDir;
pub use policy::{Place, Policy, Scope};
pub use proposal::Proposal;
pub use records::{HISTORY_LENGTH, Records};
pub use request::{Progress, Request, State};

/// This crate's folder inside the state folder.
const FOLDER: &str = "approval";
