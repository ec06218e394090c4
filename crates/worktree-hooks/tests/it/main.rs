//! Workspaces, tried on real repositories.

mod creating;
mod hook_files;
mod hook_runs;
mod predict;
mod removing;
