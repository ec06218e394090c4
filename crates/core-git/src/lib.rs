//! Reads git repositories in process, with git's own answers.
