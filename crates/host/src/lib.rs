//! Child processes, atomic writes and locks.

mod cancel;
mod folder;
mod visible;

pub use cancel::Cancel;
pub use folder::{expand_home, resolve_folder};
pub use visible::{visible, visible_lines};
