//! Registering, changing and removing repositories.

mod discovery;
mod editor;
mod file;
mod rules;
mod update;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::{edits, repos};
use crate::{Language, Message, Mirrors, NamedUrl, Operator, Repo, Result, queue, say};
pub use discovery::{Discover, Discovered, SkippedFolder};
pub(crate) use editor::{DEFAULT_REMOTE, free_name};
pub use file::Imported;
use rules::{check_name, parse_targets};
pub(crate) use rules::{check_target, parse_url};
pub use update::UpdateRepo;

/// A repository to register.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct AddRepo {
    /// A unique name that can be a folder's name. A known name updates that repository.
    pub name: String,
    /// The git URL or local path to copy from.
    pub source: String,
    /// A git URL or local path to copy to. It is named `backup`, then `backup-2` and so on.
    pub target: Option<String>,
    /// Named targets, merged with the existing ones by name.
    #[serde(default)]
    pub targets: Vec<NamedUrl>,
}

/// A repository as it is after registering.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    /// The repository.
    #[serde(flatten)]
    pub repo: Repo,
    /// False if the name was known.
    pub created: bool,
    /// The source that it had before, if the name was known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_source: Option<String>,
}

/// A repository that is no longer registered.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Removed {
    /// Always true.
    pub deleted: bool,
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
}

fn tally(added: &[String], known: &[String]) -> Message {
    say("done_found")
        .with("added", added.len())
        .with("known", known.len())
}

impl Mirrors {
    /// Registers a repository, or updates the one of that name.
    pub fn add<'a>(
        &self,
        request: &AddRepo,
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<Added> {
        self.add_with_targets(request, &[], operator, language)
    }

    /// Like [`add`](Self::add), with `more` URLs that are each treated as its `target` is.
    pub fn add_with_targets<'a>(
        &self,
        request: &AddRepo,
        more: &[String],
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<Added> {
        let name = check_name("name", &request.name)?;
        let source = parse_url("source", &request.source)?;
        let named = parse_targets(&request.targets)?;
        let unnamed = (request.target.iter().chain(more))
            .map(|url| parse_url("target", url))
            .collect::<Result<Vec<_>>>()?;
        self.shared.edit(operator.into(), |editor| {
            let (id, known) = editor.register(name, Some(&source))?;
            // Named targets come first, so that `target` takes a name that they leave free.
            let named = named.iter().map(|(remote, url)| (Some(*remote), url));
            for (remote, url) in named.chain(unnamed.iter().map(|url| (None, url))) {
                editor.merge_target(&id, remote, url)?;
                editor.vouch_for(url)?;
            }
            let repo = editor.checked(&id)?;
            editor.log(say("log_added").with("name", name))?;
            Ok(Added {
                repo: Repo::of(&repo, &self.shared.consent(editor.db)?, language),
                created: known.is_none(),
                previous_source: known.and_then(|known| Some(known.source?.to_string())),
            })
        })
    }

    /// Hides a repository, clears its targets and stops its sync. No folder is touched.
    pub fn remove<'a>(
        &self,
        id_or_name: &str,
        operator: impl Into<Operator<'a>>,
    ) -> Result<Removed> {
        let operator = operator.into().name();
        self.shared.db.write(|db| {
            let repo = repos::find(db, id_or_name)?;
            queue::ask_to_stop(db, &repo, operator)?;
            edits::hide(db, &repo.id)?;
            crate::db::log(db, operator, say("log_removed").with("name", &repo.name))?;
            Ok(Removed {
                deleted: true,
                id: repo.id,
                name: repo.name,
            })
        })
    }
}
