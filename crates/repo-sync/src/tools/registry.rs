//! Tools that change what is mirrored, and where relays go.

use gitward_mcp_protocol::{Annotations, NoArguments, Tool, ToolSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Which, listing, on};
use crate::{Discover, Mirrors, StatusQuery};

const EDIT: Annotations = Annotations::CHANGE.idempotent();
/// Targets can be lost from the registry, though nothing in them is.
const LOSSY_EDIT: Annotations = Annotations::DESTRUCTIVE.idempotent();

#[derive(Deserialize, Serialize, JsonSchema)]
struct BaseDir {
    /// The folder's absolute path. It may start with `~`.
    base_dir: String,
}

impl From<std::path::PathBuf> for BaseDir {
    fn from(folder: std::path::PathBuf) -> Self {
        let base_dir = folder.display().to_string();
        Self { base_dir }
    }
}

pub fn tools(mirrors: &Mirrors) -> ToolSet {
    ToolSet::from_iter([
        Tool::declare(
            "discover_repos",
            "Discover repositories",
            "Registers the repositories in the base folder, then returns the full list. origin is \
            the source; remotes named backup* or mirror* are targets; others are only \
            suggestedTargets. For a long list, use summary.",
            EDIT,
        )
        .handler_with(listing(mirrors, |asked, _, NoArguments {}| {
            (asked.mirrors).discover(&Discover::default(), asked.operator, asked.language)?;
            asked.status(&StatusQuery::default())
        })),
        Tool::declare(
            "add_repo",
            "Add a repository",
            "Registers a repository to mirror from a source to targets, or updates the one of \
            that name. It does not sync. A network target is pushed to only once a person has \
            allowed it; the target's lastMessage says how.",
            EDIT,
        )
        .handler(on(mirrors, |asked, request| {
            asked.mirrors.add(&request, asked.operator, asked.language)
        })),
        Tool::declare(
            "update_repo",
            "Update a repository",
            "Changes a repository's name, source or targets; what is left out stays. targets \
            replaces the whole list, so use add_repo to add one.",
            LOSSY_EDIT,
        )
        .handler(on(mirrors, |asked, request| {
            asked
                .mirrors
                .update(&request, asked.operator, asked.language)
        })),
        Tool::declare(
            "remove_repo",
            "Remove a repository",
            "Stops mirroring a repository: hides it, also from discovery, and clears its list of \
            targets. No folder or backup is deleted, and add_repo brings it back.",
            LOSSY_EDIT,
        )
        .handler(on(mirrors, |asked, Which { id }| {
            asked.mirrors.remove(&id, asked.operator)
        })),
        Tool::declare(
            "get_base_dir",
            "Get the base folder",
            "Gives the base folder, which holds the relays and which discover_repos scans.",
            Annotations::READ,
        )
        .handler(on(mirrors, |asked, NoArguments {}| {
            asked.mirrors.base_dir().map(BaseDir::from)
        })),
        Tool::declare(
            "set_base_dir",
            "Set the base folder",
            "Changes the base folder. Kept tips can still be restored. Follow it with \
            discover_repos to register what the new folder holds.",
            EDIT,
        )
        .handler(on(mirrors, |asked, BaseDir { base_dir }| {
            let folder = asked.mirrors.set_base_dir(&base_dir, asked.operator)?;
            Ok(BaseDir::from(folder))
        })),
    ])
}
