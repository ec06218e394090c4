//! Project chores: test, bench and compare.

fn main() {}
