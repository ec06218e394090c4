//! The dependency rules of ARCHITECTURE.md.

use std::collections::BTreeSet;

use cargo_metadata::{Dependency, DependencyKind, Metadata, MetadataCommand, Package};

/// From the top down.
const LAYERS: [&[&str]; 6] = [
    &["approval-mcp", "workspace-mcp", "sync-mcp"],
    &["console", "cli-kit"],
    DOMAIN,
    &["core-git", "transport-stdio", "transport-http"],
    &["mcp-protocol", "client-config", "store"],
    &["host"],
];
const DOMAIN: &[&str] = &["change-approval", "worktree-hooks", "repo-sync"];
const FOR_DEVELOPMENT: [&str; 3] = ["examples", "testkit", "xtask"];

/// Outside crates, each with the only crates that may use it.
const CONFINED: [(&str, &[&str]); 4] = [
    ("gix", &["core-git"]),
    ("git2", &["core-git"]),
    (
        "rmcp",
        &["mcp-protocol", "transport-stdio", "transport-http"],
    ),
    ("hyper", &["transport-http"]),
];

#[test]
fn dependencies_follow_the_rules() {
    let metadata = MetadataCommand::new().exec().unwrap();
    let mut faults = Vec::new();
    for package in metadata.workspace_packages() {
        let name = short(&package.name);
        if layer(name).is_none() && !FOR_DEVELOPMENT.contains(&name) {
            faults.push(format!("{name} is in no layer"));
        }
        for dependency in shipped(package).filter(|dependency| !may_use(name, dependency)) {
            faults.push(format!("{name} may not use {}", dependency.name));
        }
        let pulled_in = without_features(&metadata, package);
        for heavy in too_heavy_for(name)
            .iter()
            .filter(|heavy| pulled_in.contains(**heavy))
        {
            faults.push(format!("{name} without features pulls in {heavy}"));
        }
    }
    assert!(faults.is_empty(), "see ARCHITECTURE.md: {faults:#?}");
}

fn short(package: &str) -> &str {
    package.trim_start_matches("gitward-")
}

fn layer(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&name))
}

fn is_embeddable(name: &str) -> bool {
    name == "core-git" || DOMAIN.contains(&name)
}

fn shipped(package: &Package) -> impl Iterator<Item = &Dependency> {
    (package.dependencies.iter())
        .filter(|dependency| dependency.kind != DependencyKind::Development)
}

fn may_use(user: &str, dependency: &Dependency) -> bool {
    let used = short(&dependency.name);
    if dependency.path.is_none() {
        return (CONFINED.iter()).all(|(name, users)| *name != used || users.contains(&user));
    }
    match (layer(user), layer(used)) {
        _ if is_embeddable(user) && used.starts_with("transport-") => false,
        (Some(user), Some(used)) => user < used,
        (None, Some(_)) => user == "examples",
        _ => (user, used) == ("xtask", "testkit"),
    }
}

fn too_heavy_for(name: &str) -> &'static [&'static str] {
    match name {
        "core-git" => &[
            "client-config",
            "mcp-protocol",
            "tokio",
            "rmcp",
            "hyper",
            "libsqlite3-sys",
        ],
        _ if is_embeddable(name) => &["mcp-protocol", "tokio", "rmcp", "hyper"],
        _ => &[],
    }
}

/// Everything that `root` needs with no feature on. Outside crates count with the features that the
/// whole workspace gives them, which can only add more.
fn without_features<'a>(metadata: &'a Metadata, root: &'a Package) -> BTreeSet<&'a str> {
    let nodes = &metadata.resolve.as_ref().unwrap().nodes;
    let mut reached = BTreeSet::new();
    let mut queue = vec![(
        root,
        root.features.get("default").cloned().unwrap_or_default(),
    )];
    while let Some((package, features)) = queue.pop() {
        let is_ours = metadata.workspace_members.contains(&package.id);
        let node = nodes.iter().find(|node| node.id == package.id).unwrap();
        for used in node.dependencies.iter().map(|id| &metadata[id]) {
            let Some(declared) = shipped(package).find(|declared| declared.name == *used.name)
            else {
                continue;
            };
            let switch = format!("dep:{}", declared.name);
            let turns_it_on = |feature: &String| package.features[feature].contains(&switch);
            let is_off = is_ours && declared.optional && !features.iter().any(turns_it_on);
            let is_new = !is_off && reached.insert((&used.id, &declared.features));
            queue.extend(is_new.then(|| (used, declared.features.clone())));
        }
    }
    reached
        .into_iter()
        .map(|(id, _)| short(&metadata[id].name))
        .collect()
}
