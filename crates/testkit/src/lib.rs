//! What gitward's tests share: throwaway folders and repositories, with the git program as the
//! oracle.
//!
//! Everything here panics on failure, as a test should.

#![allow(
    clippy::disallowed_methods,
    clippy::unwrap_used,
    reason = "tests start programs directly, and fail by panicking"
)]

mod repo;
mod sandbox;

pub use repo::TestRepo;
pub use sandbox::Sandbox;
