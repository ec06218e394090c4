//! Comparing two versions: which files changed, and how.
