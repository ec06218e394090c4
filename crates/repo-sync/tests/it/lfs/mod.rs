//! LFS content.
