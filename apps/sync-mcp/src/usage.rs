//! Reading the arguments without ever echoing a secret.

use std::env;

use clap::Parser;
use gitward_repo_sync::without_secrets;

use crate::Cli;

/// The arguments; or else prints the help or the mistake, and exits.
pub fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // clap quotes what it rejects, so it is asked again about arguments that are safe to quote.
        let typed = env::args_os().map(|word| without_secrets(&word.to_string_lossy()));
        let quotable = Cli::try_parse_from(typed).err();
        quotable.unwrap_or(clap::Error::new(error.kind())).exit()
    })
}
