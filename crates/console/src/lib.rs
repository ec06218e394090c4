//! The local web page in which a person watches and steers a gitward product.
//!
//! A [`Product`] renders pages and carries out actions. [`Console`] serves it on 127.0.0.1, inside
//! one shell that lets only the person in, keeps the page up to date and gives all products one
//! look. [`ui`] has the parts that pages are made of. Each of gitward's own products is a module
//! behind the feature of its name: `approval`, `workspace` and `sync`.
//!
//! ```
//! use gitward_console::{Console, Done, Fault, Fields, Frame, Page, Product, Tab, html};
//! use gitward_store::StateDir;
//!
//! struct Greeter;
//!
//! impl Product for Greeter {
//!     fn frame(&self) -> Frame {
//!         Frame::new("greeter", [Tab::new("", "Home")])
//!     }
//!
//!     fn page(&self, _name: &str, _query: &Fields) -> Result<Page, Fault> {
//!         Ok(Page::new("Home", html! { p { "Hello" } }))
//!     }
//!
//!     fn act(&self, name: &str, _fields: &Fields) -> Result<Done, Fault> {
//!         Err(Fault::unknown(name))
//!     }
//! }
//!
//! # let sandbox = gitward_testkit::Sandbox::new();
//! let state = StateDir::at(sandbox.state())?;
//! let console = Console::start(Greeter, &state, "greeter")?;
//! assert!(console.url().starts_with("http://127.0.0.1:"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "approval")]
pub mod approval;
mod console;
mod error;
mod fields;
mod gate;
mod layout;
mod product;
mod routes;
#[cfg(feature = "sync")]
pub mod sync;
pub mod ui;
mod words;
#[cfg(feature = "workspace")]
pub mod workspace;

pub use console::Console;
pub use error::Error;
pub use fields::{Fields, link};
pub use gitward_host::Language;
pub use maud::{Markup, html};
pub use product::{Done, Fault, Frame, Page, Product, Tab, Toast};
