//! The products' binaries, for tests that need more than their own package's.

use std::env;
use std::path::PathBuf;

/// The binary `name` from the build that made the running test. `cargo test --workspace` builds
/// all three before it runs any test.
#[track_caller]
pub fn binary(name: &str) -> PathBuf {
    // A test runs from `target/PROFILE/deps`, or from deeper still.
    let test = env::current_exe().unwrap();
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let mut candidates = test.ancestors().skip(1).map(|folder| folder.join(&file));
    let Some(found) = candidates.find(|candidate| candidate.is_file()) else {
        panic!("{name} is not built: run `cargo xtask test`, or `cargo build --workspace` first");
    };
    found
}
