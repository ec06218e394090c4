//! Keeping glibc's heap near the size of the caches.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

const MOST_ARENAS: &str = "MALLOC_ARENA_MAX";

/// Runs this program again in the same process, with one heap for all threads.
///
/// By default each thread has an arena that stays at its peak size. Any thread may fill the caches,
/// so the process would come to hold them several times over. Without `unsafe`, the limit can only
/// be set before a program starts. Returns if there is a limit already, or the restart fails.
#[expect(clippy::disallowed_methods, reason = "it starts no child")]
pub fn restart_with_one_arena() {
    if env::var_os(MOST_ARENAS).is_none()
        && let Ok(program) = env::current_exe()
    {
        let mut again = Command::new(program);
        let _failure = again
            .args(env::args_os().skip(1))
            .env(MOST_ARENAS, "1")
            .exec();
    }
}
