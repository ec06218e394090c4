//! Undo and Restore: what would be set aside is shown, and only that is agreed to.

use std::collections::VecDeque;
use std::path::PathBuf;

use gitward_change_approval::{Error, wording};
use gitward_core_git::Repo;
use gitward_core_git::change::ChangeError;
use gitward_core_git::git_program::GitProgram;
use gitward_core_git::recovery::{RestorePlan, Restored};
use parking_lot::Mutex;

use super::copies;
use super::parts::{facts, warning};
use super::places::{self, FOLDER};
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fault, Markup, Page, html, link};

/// Stands where an agent's name would, in the copy that restoring takes.
const RESTORER: &str = "console";
const RELOAD: &str = "Reload this page, and review what would be set aside now.";
const MOST_OFFERS: usize = 16;
const OFFER_ID_BYTES: usize = 8;

#[derive(Default)]
pub(super) struct GoingBack {
    /// Newest first.
    offers: Mutex<VecDeque<Offer>>,
    latest: Mutex<Option<Report>>,
}

/// The very plan that a page showed. Restoring refuses to set aside more than it lists.
struct Offer {
    id: String,
    repo: Repo,
    plan: RestorePlan,
}

struct Report {
    worktree: PathBuf,
    copy: String,
    restored: Restored,
}

/// The page that offers to restore the copy `id`.
pub(super) fn address(folder: &str, id: &str) -> String {
    link("restore", [(FOLDER, folder), ("id", id)])
}

impl GoingBack {
    pub fn offer_undo(&self, repo: Repo) -> Result<Page, Fault> {
        let plan = repo.plan_undo()?;
        let body = self.offer(repo, plan, "Undo", "history")?;
        Ok(Page::new("Undo the latest change?", body)
            .under("history")
            .still())
    }

    pub fn offer_restore(&self, repo: Repo, id: &str) -> Result<Page, Fault> {
        let export = link("export", [(FOLDER, &places::name(&repo)), ("id", id)]);
        let destination = html! { div.row {
            label.field { "New or empty folder" input name="to" placeholder="~/saved" required; }
            (ui::submit("Write them out", Weight::Usual))
        } };
        let plan = repo.plan_restore(id)?;
        let body = html! {
            (self.offer(repo, plan, "Restore", "copies")?)
            section.card {
                h2 { "Only get its files" }
                p.muted { "This writes out the files that the copy saved, and leaves the worktree alone." }
                (ui::form(&export, destination))
            }
        };
        Ok(Page::new("Restore this copy?", body)
            .under("copies")
            .still())
    }

    fn offer(
        &self,
        repo: Repo,
        plan: RestorePlan,
        label: &str,
        back: &str,
    ) -> Result<Markup, Fault> {
        let id = gitward_store::random_hex(OFFER_ID_BYTES).map_err(Error::from)?;
        let card = html! {
            section.card {
                dl.facts {
                    (facts(wording::destination(repo.root()?, plan.backup())))
                    @if plan.set_aside().is_empty() { dt { "Sets aside" } dd { (wording::NO_WORK) } }
                }
                (warning(Tone::Warning, "Sets aside", plan.set_aside()))
                p.muted { "The present state is saved first, so this can be reversed." }
                div.row {
                    (ui::button(&link("go-back", [("offer", &id)]), label, Weight::Primary))
                    a.button href=(back) { "Cancel" }
                }
            }
        };
        let mut offers = self.offers.lock();
        offers.push_front(Offer { id, repo, plan });
        offers.truncate(MOST_OFFERS);
        Ok(card)
    }

    pub fn accept(&self, offer: &str) -> Result<Done, Fault> {
        let Offer { repo, plan, .. } =
            (self.take(offer)).ok_or_else(|| Fault::new("this page is out of date", RELOAD))?;
        let (copy, repo) = (plan.backup().id.clone(), repo.reopen()?);
        let restored = repo.restore(plan, &GitProgram::default(), RESTORER);
        *self.latest.lock() = Some(Report {
            restored: restored.map_err(refusal)?,
            worktree: repo.root()?.to_owned(),
            copy,
        });
        Ok(Done::new("").then(copies::address(&repo)))
    }

    fn take(&self, id: &str) -> Option<Offer> {
        let mut offers = self.offers.lock();
        let place = offers.iter().position(|offer| offer.id == id)?;
        offers.remove(place)
    }

    /// What came of the latest restore, if it was in this worktree. It is told once.
    pub fn report(&self, repo: &Repo) -> Markup {
        let is_here = |report: &mut Report| report.worktree == repo.location().top();
        let Some(Report { copy, restored, .. }) = self.latest.lock().take_if(is_here) else {
            return html! {};
        };
        let done = html! {
            strong { "The worktree is restored" }
            p {
                "It is as the copy " span.mono { (copy) } " has it. "
                a href=(address(&places::name(repo), &restored.backup)) { "Reverse this" }
            }
        };
        html! {
            (ui::note(Tone::Good, done))
            (warning(Tone::Warning, "Not everything is as it was", &restored.notes))
        }
    }
}

fn refusal(error: ChangeError) -> Fault {
    match error.code() {
        "stale" => Fault::new(error.to_string(), RELOAD),
        _ => error.into(),
    }
}
