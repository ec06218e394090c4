//! Where gitward keeps what it must remember, outside every repository.
//!
//! Start from [`StateDir`]. It opens SQLite databases that several processes can share, and hands
//! out [`Secret`]s.
//!
//! ```
//! use gitward_store::StateDir;
//!
//! # let temp = tempfile::tempdir()?;
//! let state = StateDir::at(temp.path().join("state"))?;
//! let db = state.database("notes.db", &["CREATE TABLE notes (text TEXT)"])?;
//! db.execute("INSERT INTO notes VALUES ('hello')", [])?;
//!
//! let token = state.secret("tokens/demo", "", 32)?;
//! assert!(token.matches(&token.reveal()?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod database;
mod error;
mod secret;
mod state_dir;

pub use error::{DATABASE_HINT, Error, Result};
pub use secret::{Secret, random_hex};
pub use state_dir::StateDir;
