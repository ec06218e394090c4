//! Faults, crowds and bad input. `cargo xtask stress` runs these at full length.

#[cfg(target_os = "linux")]
mod full_disk;
#[cfg(target_os = "linux")]
mod sudden_death;
