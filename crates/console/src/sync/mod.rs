//! The console of sync-mcp. All of its wording is in repo-sync's catalogues.

mod editing;
mod kept;
mod list;
mod listing;
mod log;
mod parts;
mod plan;
mod repo;
mod settings;
mod syncing;

use std::num::NonZeroU32;

use gitward_host::Cancel;
use gitward_repo_sync::{
    Error, Message, Mirrors, Operator, Repo, Result, SkippedFolder, Status, StatusQuery, say,
};
use gitward_store::Secret;
use parking_lot::Mutex;

use crate::{Done, Fault, Fields, Frame, Language, Page, Product, Tab};

/// The name by which this console is started and found.
pub const NAME: &str = "sync";

/// Who the log says did something.
const OPERATOR: &str = "console";
const PERSON: Operator = Operator::Person(OPERATOR);

/// Repositories with their syncs and kept tips, the log, and the settings.
pub struct SyncConsole {
    mirrors: Mirrors,
    key: Secret,
    language: Language,
    /// What the latest discovery from here passed over.
    skipped: Mutex<Vec<SkippedFolder>>,
}

impl Product for SyncConsole {
    fn frame(&self) -> Frame {
        let repos = self.repos(Vec::new()).unwrap_or_default();
        let needs_person =
            |repo: &&Repo| repo.last.status == Status::Failed || awaits_consent(repo);
        let tabs = [
            Tab::new("", self.say("ui_repos")).count(repos.iter().filter(needs_person).count()),
            Tab::new("log", self.say("ui_log")),
            Tab::new("settings", self.say("ui_settings")),
        ];
        Frame {
            language: self.language,
            ..Frame::new("sync-mcp", tabs)
        }
    }

    fn page(&self, name: &str, query: &Fields) -> Result<Page, Fault> {
        let page = match name {
            "" => self.list_page(query),
            "repo" => self.repo_page(query),
            "add" => Ok(self.add_page()),
            "edit" => self.edit_page(query),
            "discover" => self.discover_page(),
            "plan" => self.plan_page(query),
            "kept" => self.kept_page(query),
            "log" => self.log_page(query),
            "settings" => self.settings_page(),
            _ => Err(Error::NotFound(say("ui_unknown"))),
        };
        page.map_err(|error| self.fault(&error))
    }

    fn act(&self, name: &str, fields: &Fields) -> Result<Done, Fault> {
        let done = match name {
            "add" => self.add(fields),
            "edit" => self.edit(fields),
            "remove" => self.remove(fields),
            "discover" => self.discover(fields),
            "sync" => self.sync_one(fields),
            "sync-all" => self.sync_many(None),
            "sync-stale" => self.sync_stale(fields),
            "overwrite" => self.overwrite(fields),
            "stop" => self.stop(fields),
            "allow" => self.allow(fields),
            "restore" => self.restore(fields),
            "drop" => self.drop_tip(fields),
            "base-dir" => self.set_base_dir(fields),
            "regenerate" => self.regenerate(),
            _ => Err(Error::NotFound(say("ui_unknown"))),
        };
        done.map_err(|error| self.fault(&error))
    }
}

impl SyncConsole {
    /// The pages for `mirrors` and their API `key`.
    pub fn new(mirrors: Mirrors, key: Secret, language: Language) -> Self {
        Self {
            mirrors,
            key,
            language,
            skipped: Mutex::default(),
        }
    }

    fn text(&self, message: Message) -> String {
        message.render(self.language)
    }

    fn say(&self, key: &'static str) -> String {
        self.text(say(key))
    }

    fn done(&self, message: Message) -> Done {
        Done::new(self.text(message))
    }

    fn fault(&self, error: &Error) -> Fault {
        Fault::new(self.text(error.message()), error.hint(self.language))
    }

    /// With no ids, all of them.
    fn repos(&self, ids: Vec<String>) -> Result<Vec<Repo>> {
        let query = StatusQuery {
            ids,
            ..StatusQuery::default()
        };
        (self.mirrors).status(&query, self.language, &Cancel::default())
    }

    fn find(&self, id_or_name: &str) -> Result<Option<Repo>> {
        match self.repos(vec![id_or_name.to_owned()]) {
            Err(Error::NotFound(_)) => Ok(None),
            found => Ok(found?.pop()),
        }
    }

    /// The repository that a page or an action is about.
    fn subject(&self, fields: &Fields) -> Result<Repo> {
        self.find(carried(fields, "id")?)?
            .ok_or_else(|| Error::NotFound(say("ui_gone")))
    }

    /// A field that the person must fill in.
    fn required<'a>(&self, fields: &'a Fields, name: &str, label: Message) -> Result<&'a str> {
        let blank = || Error::Invalid(say("ui_blank").with("field", self.text(label)));
        fields.get(name).ok_or_else(blank)
    }

    fn number(&self, fields: &Fields, name: &str, label: Message) -> Result<u32> {
        let number = fields.get(name).and_then(|text| text.trim().parse().ok());
        let wrong = || Error::Invalid(say("ui_not_a_number").with("field", self.text(label)));
        number.map(NonZeroU32::get).ok_or_else(wrong)
    }
}

/// A value that one of our own links or forms carries.
fn carried<'a>(fields: &'a Fields, name: &str) -> Result<&'a str> {
    (fields.get(name)).ok_or_else(|| Error::NotFound(say("ui_unknown")))
}

fn awaits_consent(repo: &Repo) -> bool {
    (repo.targets.iter()).any(|target| target.awaits_consent.is_some())
}

fn is_busy(repo: &Repo) -> bool {
    matches!(repo.last.status, Status::Queued | Status::Running)
}

fn is_complete(repo: &Repo) -> bool {
    repo.source.is_some() && !repo.targets.is_empty()
}

/// The address of a page or an action about `repo`.
fn about(name: &str, repo: &Repo) -> String {
    crate::link(name, [("id", &repo.id)])
}
