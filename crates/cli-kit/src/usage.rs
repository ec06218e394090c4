//! Reading the command line without echoing a secret.

use std::env;

use clap::{Command, FromArgMatches};
use gitward_host::without_secrets;

/// The arguments as `command` reads them; or else prints the help or the mistake, and exits.
pub fn parse_arguments<T: FromArgMatches>(mut command: Command) -> T {
    let matches = command.try_get_matches_from_mut(env::args_os());
    let parsed = matches.and_then(|matches| T::from_arg_matches(&matches));
    parsed.unwrap_or_else(|error| {
        // clap quotes what it rejects, so it is asked again about arguments that are safe to quote.
        let typed = env::args_os().map(|word| without_secrets(&word.to_string_lossy()));
        let quotable = command.try_get_matches_from(typed).err();
        quotable.unwrap_or(clap::Error::new(error.kind())).exit()
    })
}
