//! Faults, crowds and bad input. `cargo xtask stress` runs these at full length.

mod secrets;
mod untrusted;
