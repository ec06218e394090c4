//! Faults, crowds and bad input. `cargo xtask stress` runs these at full length.

mod failing_machine;
#[cfg(target_os = "linux")]
mod no_copy;
#[cfg(target_os = "linux")]
mod sudden_death;
