//! Workspaces, tried on real repositories.

mod hook_files;
mod hook_runs;
mod predict;
