//! Mirrors repositories to backups, destroying nothing.
