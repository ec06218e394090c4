//! The `completions` subcommand.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Failure, print_line};

/// Print a script that completes this command's arguments
#[derive(Clone, Debug, clap::Args)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    /// Prints the script for the command line `Cli`.
    pub fn run<Cli: CommandFactory>(self) -> Result<(), Failure> {
        let mut command = Cli::command();
        let name = command.get_name().to_owned();
        // clap_complete panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        print_line(String::from_utf8_lossy(&script).trim_end())
    }
}
