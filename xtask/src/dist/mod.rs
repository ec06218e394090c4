//! `cargo xtask dist`.

mod archive;
mod bundle;
mod help;
mod index;
mod notices;
mod target;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand, Package};

use self::archive::Archive;
use self::bundle::BUNDLED;
use self::index::Repository;
use self::target::Target;
use crate::cargo;

const APPS: [&str; 3] = ["approval-mcp", "workspace-mcp", "sync-mcp"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The README, and everything that it links to.
const MANUAL: [&str; 4] = ["README.md", "ARCHITECTURE.md", "docs", "schemas"];

#[derive(clap::Args)]
pub struct Options {
    /// The platform to build for [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The GitHub repository whose release will hold the files
    #[arg(long, value_name = "OWNER/NAME", env = "GITHUB_REPOSITORY")]
    repository: Option<Repository>,
    /// Build nothing, and pack the programs in this folder, which must run here
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
    /// Where to write [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only write the checksums and registry entries, for files gathered from several machines
    #[arg(long, conflicts_with_all = ["target", "binaries"])]
    index_only: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let target = options.target.as_deref();
    let target = target.map_or_else(Target::host, Target::named)?;
    let metadata = MetadataCommand::new()
        .other_options(["--locked", "--filter-platform", &target.triple].map(String::from))
        .exec()?;
    let usual = metadata.target_directory.join("dist");
    let out = options.out.as_deref().unwrap_or(usual.as_std_path());
    if !options.index_only {
        fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        pack(options, &target, &metadata, out)?;
    }
    index::write(out, &metadata, options.repository.as_ref())
}

fn pack(options: &Options, target: &Target, metadata: &Metadata, out: &Path) -> Result<()> {
    let root = metadata.workspace_root.as_std_path();
    let mut archive = licences(metadata, &APPS)?;
    let programs = Programs::obtain(options.binaries.as_deref(), target)?;
    for name in MANUAL {
        archive.copy(name, &root.join(name))?;
    }
    for app in APPS {
        let file = target.program(app);
        archive.copy_program(&format!("bin/{file}"), &programs.shipped.join(&file))?;
        help::add(&mut archive, app, &programs.runnable(app))?;
    }
    let stem = format!("gitward-{VERSION}-{}", target.triple);
    let archive = archive.inside(&stem);
    if target.is_windows() {
        archive.write_zip(&out.join(format!("{stem}.zip")))?;
    } else {
        archive.write_tar_gz(&out.join(format!("{stem}.tar.gz")))?;
    }

    for server in BUNDLED {
        let mut bundle = licences(metadata, &[server.app])?;
        let program = programs.shipped.join(target.program(server.app));
        bundle.copy_program(&server.entry_point(target), &program)?;
        let package = package(metadata, server.app)?;
        let manifest = server.manifest(package, target, options.repository.as_ref());
        bundle.add("manifest.json", format!("{manifest:#}\n"));
        bundle.write_zip(&out.join(format!("{}-{VERSION}-{}.mcpb", server.app, target.triple)))?;
    }
    Ok(())
}

/// Ours, and those of what is linked into `apps`.
fn licences(metadata: &Metadata, apps: &[&str]) -> Result<Archive> {
    let mut archive = Archive::default();
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        archive.copy(name, metadata.workspace_root.join(name).as_std_path())?;
    }
    notices::add(&mut archive, metadata, apps)?;
    Ok(archive)
}

fn package<'a>(metadata: &'a Metadata, name: &str) -> Result<&'a Package> {
    let mut members = metadata.workspace_packages().into_iter();
    members
        .find(|package| *package.name == name)
        .with_context(|| format!("the workspace has no {name}"))
}

/// The folder with the programs to ship, and one with programs that can be asked for their help.
struct Programs {
    shipped: PathBuf,
    local: PathBuf,
    local_target: Target,
}

impl Programs {
    fn obtain(given: Option<&Path>, target: &Target) -> Result<Self> {
        let host = Target::host()?;
        let shipped = match given {
            Some(folder) => folder.to_owned(),
            None if *target == host => build(&["--release"])?,
            None => {
                return Ok(Self {
                    shipped: build(&["--release", "--target", &target.triple])?,
                    local: build(&[])?,
                    local_target: host,
                });
            }
        };
        Ok(Self {
            local: shipped.clone(),
            local_target: target.clone(),
            shipped,
        })
    }

    fn runnable(&self, app: &str) -> PathBuf {
        self.local.join(self.local_target.program(app))
    }
}

/// Builds all the apps at once, so that they share their dependencies, and returns their folder.
fn build(flags: &[&str]) -> Result<PathBuf> {
    let packages = APPS.map(|app| ["--package", app]).concat();
    let mut file = cargo::build(&[&["--locked"], flags, &packages].concat(), APPS[0])?;
    file.pop();
    Ok(file)
}
