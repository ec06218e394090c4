//! Faults, crowds and bad input. `cargo xtask stress` runs these at full length.
