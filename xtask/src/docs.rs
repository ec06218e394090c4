//! `cargo xtask docs`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gitward_testkit::{TestRepo, binary};

use crate::cargo::{self, cargo};

const SERVERS: [&str; 3] = ["approval-mcp", "workspace-mcp", "sync-mcp"];

#[derive(clap::Args)]
pub struct Options {
    /// Write nothing, and fail if a page is stale
    #[arg(long)]
    check: bool,
    /// Ask the servers as they were last built
    #[arg(long)]
    no_build: bool,
    /// Where the pages are
    #[arg(long, value_name = "DIR", hide_default_value = true)]
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tools"))]
    folder: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    if !options.no_build {
        let packages = SERVERS.map(|server| format!("--package={server}"));
        cargo::run(cargo().args(["build", "--quiet"]).args(packages))?;
    }
    let mut stale = Vec::new();
    for server in SERVERS {
        let name = format!("{server}.md");
        let (file, wanted) = (options.folder.join(&name), page(server)?);
        // By lines, since git may check text out with CRLF.
        if fs::read_to_string(&file).is_ok_and(|found| found.lines().eq(wanted.lines())) {
            continue;
        }
        if options.check {
            stale.push(name);
        } else {
            fs::create_dir_all(&options.folder)?;
            fs::write(&file, wanted).with_context(|| format!("cannot write {name}"))?;
            println!("Wrote {name}");
        }
    }
    ensure!(
        stale.is_empty(),
        "the tool reference is stale ({}): run `cargo xtask docs`",
        stale.join(", ")
    );
    Ok(())
}

/// The server itself is asked, so the page has exactly the tools that it serves.
fn page(server: &str) -> Result<String> {
    let repo = TestRepo::base();
    let mut command = repo.sandbox().command(binary(server));
    let output = (command
        .args(["call", "--reference"])
        .current_dir(repo.path()))
    .output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{server} failed: {complaint}");
    Ok(format!(
        "<!-- Written by `cargo xtask docs` from the tools' declarations. Edit those instead. -->\n\n\
        # Tools of {server}\n\n\
        A result is JSON. An optional field may be absent, and `a[].b` is the field `b` of each \
        item of `a`. [Protocol](../protocol.md) covers errors, and the `next_cursor` of paged \
        tools.\n\n{}",
        String::from_utf8(output.stdout)?
    ))
}
