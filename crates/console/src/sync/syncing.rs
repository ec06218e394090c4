//! Starting and stopping syncs.

use gitward_repo_sync::{Error, Repo, Result, StopSyncs, SyncRepos, say};

use super::{OPERATOR, PERSON, SyncConsole, about, carried};
use crate::{Done, Fields};

impl SyncConsole {
    pub(super) fn sync_one(&self, fields: &Fields) -> Result<Done> {
        let repo = self.subject(fields)?;
        let done = self.started(&repo, self.mirrors.start_sync(&repo.id, PERSON)?)?;
        Ok(if fields.is_set("watch") {
            done.then(about("repo", &repo))
        } else {
            done
        })
    }

    pub(super) fn overwrite(&self, fields: &Fields) -> Result<Done> {
        let (repo, plan) = (self.subject(fields)?, carried(fields, "plan")?);
        let has_started = self.mirrors.start_overwrite(&repo.id, plan, OPERATOR)?;
        Ok(self.started(&repo, has_started)?.then(about("repo", &repo)))
    }

    fn started(&self, repo: &Repo, has_started: bool) -> Result<Done> {
        if has_started {
            Ok(self.done(say("ui_started").with("name", &repo.name)))
        } else {
            Err(under_way(repo))
        }
    }

    pub(super) fn sync_stale(&self, fields: &Fields) -> Result<Done> {
        self.sync_many(Some(self.number(fields, "days", say("ui_days"))?))
    }

    pub(super) fn sync_many(&self, days: Option<u32>) -> Result<Done> {
        let request = SyncRepos {
            days,
            ..SyncRepos::default()
        };
        let syncs = self.mirrors.start_syncs(&request, PERSON, self.language)?;
        let message = match syncs.requested - syncs.started {
            0 => say("ui_started_many"),
            skipped => say("ui_started_some").with("skipped", skipped),
        };
        Ok(self.done(message.with("started", syncs.started)))
    }

    /// Without an id, stops all.
    pub(super) fn stop(&self, fields: &Fields) -> Result<Done> {
        let ids = fields.get("id").map(|id| vec![id.to_owned()]);
        let stopped = self.mirrors.stop(&StopSyncs { ids }, PERSON)?.stopped;
        Ok(self.done(say("ui_stopped").with("count", stopped)))
    }
}

pub(super) fn under_way(repo: &Repo) -> Error {
    Error::NotReady(say("under_way").with("name", &repo.name))
}
