//! What gitward needs from the operating system, done once and with care.
//!
//! - [`Program`] runs a child process that can neither prompt nor hang.
//! - [`write_atomic`] replaces a file in one step.
//! - [`FileLock`] keeps other processes out, and never outlives its holders.
//! - [`Cancel`] asks running work to stop.
//! - [`resolve_folder`] gives a typed folder its one true name.
//! - [`visible`] makes untrusted text safe for a terminal, and [`shell_word`] for a command.
//! - [`without_logins`] and [`without_secrets`] make it safe to quote what someone typed.
//! - [`notify`] shows a desktop notification.
//! - [`Language`] is what a locale asks for.
//!
//! ```
//! use gitward_host::Program;
//!
//! let output = Program::new("git").arg("--version").run()?;
//! assert!(output.stdout.text().starts_with("git version"));
//! # Ok::<(), gitward_host::RunError>(())
//! ```

mod atomic;
mod cancel;
mod clock;
mod language;
mod lock;
mod notify;
mod paths;
mod program;
mod secrets;
mod shell;
mod visible;

pub use atomic::{Access, DRAFT_PREFIX, flush_folder, write_atomic};
pub use cancel::Cancel;
pub use clock::local_time;
pub use language::Language;
pub use lock::FileLock;
pub use notify::notify;
pub use paths::{expand_home, find_program, resolve_folder, resolve_path, symlink_chain};
pub use program::{Captured, Detached, Ending, Output, Program, RunError, Stream};
pub use secrets::{secret_variables, without_logins, without_secrets};
pub use shell::shell_word;
pub use visible::{visible, visible_lines};
