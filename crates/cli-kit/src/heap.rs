//! The allocator of every program that uses this crate, where the system's is glibc's.
//!
//! glibc keeps each thread's arena at its peak, so caches that many threads fill in turn would cost
//! several times their budget. jemalloc gives freed pages back, from a thread that sleeps while
//! none are due. `.cargo/config.toml` says how soon.

#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;
