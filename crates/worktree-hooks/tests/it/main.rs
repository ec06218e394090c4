//! Workspaces, tried on real repositories.

mod hook_files;
