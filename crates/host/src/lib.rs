//! Child processes, atomic writes and locks.
