//! The licences of what is linked into the programs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Metadata, Package};
use walkdir::WalkDir;

use super::archive::{Archive, read};
use super::package;
use super::target::rustc_print;

const PREFACE: &str = "\
These programs contain Rust's standard library (MIT OR Apache-2.0), and may contain any of the
packages below, unmodified. Some packages carry a C library: libgit2, jemalloc, zlib, and SQLite,
which is in the public domain.

After the list come all the licence files in each package, including any for parts that this build
leaves out. A package that has none is listed with its authors, who hold its copyright; its terms are
those in LICENSE-APACHE or LICENSE-MIT, as the list says.
";

/// How the names of licence files start.
const LICENCE_NAMES: [&str; 6] = [
    "LICENSE",
    "LICENCE",
    "UNLICENSE",
    "COPYING",
    "COPYRIGHT",
    "NOTICE",
];

pub fn add(archive: &mut Archive, metadata: &Metadata, apps: &[&str]) -> Result<()> {
    archive.add("THIRD-PARTY-NOTICES.txt", text(&linked(metadata, apps)?)?);
    // rustup's toolchains have this file. A distribution's may not.
    let standard =
        Path::new(&rustc_print("sysroot")?).join("share/doc/rust/COPYRIGHT-library.html");
    if standard.exists() {
        archive.copy("RUST-LIBRARY-NOTICES.html", &standard)?;
    }
    Ok(())
}

/// The outside packages that `apps` depend on, but for macros and what only builds or tests need.
fn linked<'a>(metadata: &'a Metadata, apps: &[&str]) -> Result<Vec<&'a Package>> {
    let resolve = metadata
        .resolve
        .as_ref()
        .context("cargo resolved no dependencies")?;
    let mut queue = (apps.iter().map(|app| package(metadata, app))).collect::<Result<Vec<_>>>()?;
    let mut reached = BTreeSet::new();
    while let Some(user) = queue.pop() {
        for edge in &resolve[&user.id].deps {
            let used = &metadata[&edge.pkg];
            let is_normal = edge
                .dep_kinds
                .iter()
                .any(|how| how.kind == DependencyKind::Normal);
            let is_macro = used.targets.iter().any(|target| target.is_proc_macro());
            if is_normal && !is_macro && reached.insert(&used.id) {
                queue.push(used);
            }
        }
    }
    let outside = reached
        .into_iter()
        .filter(|id| !metadata.workspace_members.contains(id));
    Ok(outside.map(|id| &metadata[id]).collect())
}

/// The list, then each distinct licence text once, under the files that have it.
fn text(packages: &[&Package]) -> Result<String> {
    let mut notices = format!("{PREFACE}\n");
    let mut texts = BTreeMap::<_, Vec<_>>::new();
    for package in packages {
        let label = format!("{} {}", package.name, package.version);
        let terms = package.license.as_deref().unwrap_or("see its files");
        let source = package.repository.as_deref().unwrap_or_default();
        writeln!(
            notices,
            "{}",
            format!("{label} ({terms}) {source}").trim_end()
        )?;

        let root = package.manifest_path.with_file_name("");
        let files = licence_files(root.as_std_path())?;
        if files.is_empty() {
            ensure!(
                terms.contains("Apache-2.0") || terms.contains("MIT"),
                "{label} has no licence file to pass on: use another version or package"
            );
            for author in &package.authors {
                writeln!(notices, "    {author}")?;
            }
        }
        for file in files {
            let text = String::from_utf8_lossy(&read(&file)?).trim_end().to_owned();
            let name = file.strip_prefix(&root)?.display();
            texts
                .entry(text)
                .or_default()
                .push(format!("{label}: {name}"));
        }
    }
    let rule = "=".repeat(80);
    for (text, files) in texts {
        writeln!(notices, "\n{rule}\n{}\n{rule}\n\n{text}", files.join("\n"))?;
    }
    Ok(notices)
}

/// At any depth, since a vendored library keeps its licence in its own folder.
fn licence_files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.file_type().is_file() && LICENCE_NAMES.iter().any(|start| name.starts_with(start))
        {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
