//! Faults, crowds and bad input. `cargo xtask stress` runs these at full length.

mod crowds;
mod failing_machine;
mod limits;
mod scale;
mod secrets;
mod servers;
mod untrusted;
