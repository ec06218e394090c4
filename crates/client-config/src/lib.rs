//! Edits the configuration files of MCP clients.
//!
//! An [`Entry`] says how to reach one server, and [`Clients`] puts it in the right file of a
//! [`Client`], in that client's own shape. Every other byte of the file stays. A file that git tracks
//! is never edited, and one that holds a secret is kept from git and from other users.
//!
//! What git tracks comes in through the [`Git`] trait, which `gitward-core-git` implements as
//! `GitFacts`, behind its `client-config` feature. For a client that is set up by hand there are
//! [`snippet`] and [`add_command`].
//!
//! ```
//! use gitward_client_config::{Client, Clients, Entry, Git, GitFault, Home};
//! # use std::path::Path;
//! # struct NoRepositories;
//! # impl Git for NoRepositories {
//! #     fn tracks(&self, _: &Path) -> Result<bool, GitFault> { Ok(false) }
//! #     fn exclude(&self, _: &Path) -> Result<(), GitFault> { Ok(()) }
//! # }
//! # let sandbox = gitward_testkit::Sandbox::new();
//! # let (home, project) = (sandbox.root().join("home"), sandbox.root().join("project"));
//!
//! let clients = Clients::new(Home::at(home), NoRepositories);
//! let entry = Entry::http("notes", "http://127.0.0.1:45983/mcp", "token");
//!
//! let connected = clients.connect(Client::Cursor, Some(&project), &entry)?;
//! assert!(connected.place.file.path().ends_with(".cursor/mcp.json"));
//! assert_eq!(connected.place.file.read("notes")?, Some(entry));
//! # Ok::<(), gitward_client_config::Error>(())
//! ```

mod client;
mod entry;
mod error;
mod file;
mod json;
mod placement;
mod shape;
mod snippet;
mod toml;

pub use client::{Client, Home};
pub use entry::{Entry, Launch, Transport};
pub use error::{Error, Result};
pub use file::{ConfigFile, LARGEST_FILE};
pub use placement::{Clients, Connected, Git, GitFault, Place, Scope};
pub use snippet::{Format, add_command, json_of, snippet};
