//! Commands that change what is mirrored.

use std::path::{Path, PathBuf};

use gitward_cli_kit::{Failure, print_line, print_note, visible};
use gitward_repo_sync::{AddRepo, Discover, Message, Mirrors, NamedUrl, UpdateRepo, say};

use crate::PERSON;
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
    /// Change a repository's name, source or targets
    Update {
        /// The repository's name or id
        #[arg(value_name = "NAME")]
        id: String,
        /// A new name
        #[arg(long, value_name = "NEW")]
        name: Option<String>,
        /// The git URL or local path to copy from
        #[arg(long, value_name = "URL")]
        source: Option<String>,
        /// A target; give it once for each, as they replace all present ones
        #[arg(long, num_args = 2, value_names = ["REMOTE", "URL"])]
        target: Option<Vec<String>>,
    },
    /// Stop mirroring a repository, deleting no folder
    Remove {
        /// The repository's name or id
        name: String,
    },
    /// Register the repositories in a folder
    Discover {
        /// The folder to scan [default: the base folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// How many levels of folders to look in
        #[arg(long, value_name = "N", default_value = "1")]
        depth: std::num::NonZeroUsize,
        /// A target for each, in which {name} becomes its name
        #[arg(long, value_name = "TEMPLATE")]
        target: Option<String>,
    },
    /// Print or set the folder that holds the relays
    BaseDir {
        /// The new folder
        dir: Option<PathBuf>,
    },
    /// Print the registry as JSON, without credentials
    Export,
    /// Register what an exported file lists
    Import {
        /// What `export` printed
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self, mirrors: &Mirrors) -> Result<(), Failure> {
        match self {
            Self::Add {
                name,
                source,
                targets,
            } => {
                let request = AddRepo {
                    name,
                    source,
                    ..AddRepo::default()
                };
                let added = mirrors
                    .add_with_targets(&request, &targets, PERSON, language())
                    .map_err(failure)?;
                tell(say("log_added").with("name", added.repo.name))
            }
            Self::Update {
                id,
                name,
                source,
                target,
            } => {
                let targets = target.as_deref().map(named_urls);
                let request = UpdateRepo {
                    id,
                    name,
                    source,
                    targets,
                };
                let repo = mirrors
                    .update(&request, PERSON, language())
                    .map_err(failure)?;
                tell(say("log_updated").with("name", repo.name))
            }
            Self::Remove { name } => {
                let removed = mirrors.remove(&name, PERSON).map_err(failure)?;
                tell(say("log_removed").with("name", removed.name))
            }
            Self::Discover {
                folder,
                depth,
                target,
            } => {
                let depth = Some(depth.get());
                discover(
                    mirrors,
                    &Discover {
                        folder,
                        depth,
                        target,
                    },
                )
            }
            Self::BaseDir { dir } => {
                let folder = dir.map_or_else(
                    || mirrors.base_dir(),
                    |dir| mirrors.set_base_dir(dir, PERSON),
                );
                print_line(visible(&folder.map_err(failure)?.to_string_lossy()))
            }
            Self::Export => print_line(mirrors.export().map_err(failure)?.trim_end()),
            Self::Import { file } => import(mirrors, &file),
        }
    }
}

fn named_urls(words: &[String]) -> Vec<NamedUrl> {
    let pairs = words.as_chunks().0.iter().cloned();
    pairs
        .map(|[remote, url]| NamedUrl { remote, url })
        .collect()
}

fn discover(mirrors: &Mirrors, request: &Discover) -> Result<(), Failure> {
    let found = mirrors
        .discover(request, PERSON, language())
        .map_err(failure)?;
    for skipped in &found.skipped {
        print_note(visible(&format!("{}: {}", skipped.folder, skipped.reason)));
    }
    tell_registered(&found.added, found.message())
}

fn import(mirrors: &Mirrors, file: &Path) -> Result<(), Failure> {
    let imported = mirrors
        .import_file(file, PERSON, language())
        .map_err(failure)?;
    tell_registered(&imported.added, imported.message())
}

fn tell_registered(added: &[String], tally: Message) -> Result<(), Failure> {
    for name in added {
        tell(say("log_added").with("name", name))?;
    }
    tell(tally)
}
