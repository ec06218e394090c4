//! Syncing everything again and again.

use std::thread;
use std::time::Duration;

use gitward_host::Cancel;

use crate::db::{self, repos};
use crate::{Mirrors, Repo, Result, Status, SyncRepos, person_language, say};

/// How often the wall clock is read. A timer would stand still while the machine sleeps.
const TICK: Duration = Duration::from_millis(250);
const LAST_ROUND: &str = "last_scheduled_round";

impl Mirrors {
    /// Syncs every repository once per period until cancelled, and hands each round's result to
    /// `on_result`. A round that was missed during sleep or downtime runs at once, and processes that
    /// share a state folder share the rounds. A repository that fails brings one desktop
    /// notification, and no other until it has succeeded again.
    pub fn run_schedule(
        &self,
        every: Duration,
        cancel: &Cancel,
        mut on_result: impl FnMut(Result<Vec<Repo>>),
    ) {
        let period = i64::try_from(every.as_millis()).unwrap_or(i64::MAX);
        let mut last = None;
        while !cancel.is_cancelled() {
            if last.is_none_or(|last| is_due(last, period)) {
                let claimed = self.claim_round(period);
                last = Some(claimed.as_ref().map_or_else(|_| db::now(), |(at, _)| *at));
                match claimed {
                    Ok((_, true)) => on_result(self.round(cancel)),
                    Ok((_, false)) => {}
                    Err(error) => on_result(Err(error)),
                }
            }
            thread::sleep(TICK.min(every));
        }
    }

    /// When the latest round began, and whether it is ours to run now.
    fn claim_round(&self, period: i64) -> Result<(i64, bool)> {
        self.resume()?;
        self.shared.db.write(|db| {
            let last = db::setting(db, LAST_ROUND)?.and_then(|text| text.parse().ok());
            if let Some(last) = last.filter(|last| !is_due(*last, period)) {
                return Ok((last, false));
            }
            let now = db::now();
            db::set_setting(db, LAST_ROUND, &now.to_string())?;
            Ok((now, true))
        })
    }

    fn round(&self, cancel: &Cancel) -> Result<Vec<Repo>> {
        let language = person_language();
        self.start_syncs(&SyncRepos::default(), "schedule", language)?;
        let all = self.follow(&[], language, cancel, |_| {})?;
        let mut names = Vec::new();
        self.shared.db.write(|db| {
            for repo in all.iter().filter(|repo| repo.last.status == Status::Failed) {
                names.extend(repos::mark_notified(db, &repo.id)?.then_some(repo.name.as_str()));
            }
            Ok(())
        })?;
        if !names.is_empty() {
            let title = say("notify_title").with("count", names.len());
            let body = say("notify_body").with("names", names[..names.len().min(10)].join(", "));
            (self.shared.options.notify)(&title.render(language), &body.render(language));
        }
        Ok(all)
    }
}

/// A clock that was set back makes a round due, rather than putting it off.
fn is_due(last: i64, period: i64) -> bool {
    !(0..period).contains(&db::now().saturating_sub(last))
}
