//! The state folder, SQLite and secrets.
