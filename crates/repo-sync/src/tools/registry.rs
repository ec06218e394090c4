//! Tools that change what is mirrored, and where relays go.

use gitward_mcp_protocol::{Annotations, NoArguments, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Brevity, Which, answer, operator};
use crate::{AddRepo, Discover, Mirrors, StatusQuery, UpdateRepo};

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

pub fn discover_repos(mirrors: Mirrors) -> Tool {
    let about = "Registers the repositories in the base folder, then returns the full list. origin is \
        the source; remotes named backup* or mirror* are targets; others are only suggestedTargets. \
        For a long list, use summary.";
    let tool = Tool::declare("discover_repos", "Discover repositories", about, EDIT);
    tool.handler(move |brevity: Brevity, call| {
        answer(call, |language| {
            mirrors.discover(&Discover::default(), operator(call), language)?;
            let repos = mirrors.status(&StatusQuery::default(), language, call.cancel())?;
            Ok(brevity.overview(repos))
        })
    })
}

pub fn add_repo(mirrors: Mirrors) -> Tool {
    let about = "Registers a repository to mirror from a source to targets, or updates the one of \
        that name. It does not sync. A network target is pushed to only once a person has allowed it; \
        the target's lastMessage says how.";
    let tool = Tool::declare("add_repo", "Add a repository", about, EDIT);
    tool.handler(move |request: AddRepo, call| {
        answer(call, |language| {
            mirrors.add(&request, operator(call), language)
        })
    })
}

pub fn update_repo(mirrors: Mirrors) -> Tool {
    let about = "Changes a repository's name, source or targets; what is left out stays. targets \
        replaces the whole list, so use add_repo to add one.";
    let tool = Tool::declare("update_repo", "Update a repository", about, LOSSY_EDIT);
    tool.handler(move |request: UpdateRepo, call| {
        answer(call, |language| {
            mirrors.update(&request, operator(call), language)
        })
    })
}

pub fn remove_repo(mirrors: Mirrors) -> Tool {
    let about = "Stops mirroring a repository: hides it, also from discovery, and clears its list of \
        targets. No folder or backup is deleted, and add_repo brings it back.";
    let tool = Tool::declare("remove_repo", "Remove a repository", about, LOSSY_EDIT);
    tool.handler(move |Which { id }, call| answer(call, |_| mirrors.remove(&id, operator(call))))
}

pub fn get_base_dir(mirrors: Mirrors) -> Tool {
    let about = "Gives the base folder, which holds the relays and which discover_repos scans.";
    let tool = Tool::declare(
        "get_base_dir",
        "Get the base folder",
        about,
        Annotations::READ,
    );
    tool.handler(move |_: NoArguments, call| {
        answer(call, |_| mirrors.base_dir().map(BaseDir::from))
    })
}

pub fn set_base_dir(mirrors: Mirrors) -> Tool {
    let about = "Changes the base folder. Kept tips can still be restored. Follow it with \
        discover_repos to register what the new folder holds.";
    let tool = Tool::declare("set_base_dir", "Set the base folder", about, EDIT);
    tool.handler(move |BaseDir { base_dir }, call| {
        answer(call, |_| {
            mirrors
                .set_base_dir(&base_dir, operator(call))
                .map(BaseDir::from)
        })
    })
}
