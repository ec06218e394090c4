//! Commands that change what is mirrored.

use gitward_cli_kit::Failure;
use gitward_repo_sync::{AddRepo, Mirrors, say};

use crate::OPERATOR;
use crate::words::{failure, language, tell};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register a repository, or update the one of that name
    Add {
        /// A unique name that can be a folder's name
        name: String,
        /// The git URL or local path to copy from
        source: String,
        /// The git URLs or local paths to copy to
        #[arg(value_name = "TARGET", required = true)]
        targets: Vec<String>,
    },
}

impl Command {
    pub fn run(self, mirrors: &Mirrors) -> Result<(), Failure> {
        let Self::Add {
            name,
            source,
            targets,
        } = self;
        for target in targets {
            let request = AddRepo {
                name: name.clone(),
                source: source.clone(),
                target: Some(target.clone()),
                ..AddRepo::default()
            };
            mirrors
                .add(&request, OPERATOR, language())
                .map_err(failure)?;
            if let Some(prefix) = target
                .contains("://")
                .then(|| target.parse().ok())
                .flatten()
            {
                mirrors.allow_target(&prefix, OPERATOR).map_err(failure)?;
            }
        }
        tell(say("log_added").with("name", name))
    }
}
