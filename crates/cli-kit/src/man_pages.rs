//! The `man-pages` subcommand.

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;

use crate::Failure;

/// Write a man page for each command
#[derive(Clone, Debug, clap::Args)]
pub struct ManPages {
    /// The folder to write them in
    #[arg(value_name = "DIR")]
    destination: PathBuf,
}

impl ManPages {
    /// Writes the pages of the command line `Cli`.
    pub fn run<Cli: CommandFactory>(self) -> Result<(), Failure> {
        fs::create_dir_all(&self.destination)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.destination))
            .map_err(Failure::io("write the man pages"))
    }
}
