//! Child processes, atomic writes and locks.

mod cancel;
mod folder;

pub use cancel::Cancel;
pub use folder::{expand_home, resolve_folder};
