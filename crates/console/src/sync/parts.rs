//! What several pages show.

use gitward_repo_sync::{LastSync, Message, Progress, Repo, Stage, Status, say};
use jiff::Timestamp;
use maud::{Markup, html};

use super::{SyncConsole, about, awaits_consent, is_busy, is_complete};
use crate::ui::{self, Tone, Weight};

impl SyncConsole {
    pub(super) fn status_badge(&self, status: Status) -> Markup {
        let (tone, words) = describe(status);
        ui::badge(tone, &self.text(words))
    }

    /// Where a repository stands, and how far its sync has come.
    pub(super) fn standing(&self, repo: &Repo, unfinished: &[Progress]) -> Markup {
        let stage = (unfinished.iter().find(|sync| sync.id == repo.id))
            .map(|sync| sync.stage)
            .filter(|stage| *stage != Stage::Queued && repo.last.status == Status::Running);
        html! {
            @if is_complete(repo) {
                (self.status_badge(repo.last.status))
            } @else {
                (ui::badge(Tone::Warning, &self.say("ui_status_incomplete")))
            }
            @if let Some(stage) = stage { span.muted { (self.text(stage.message())) "…" } }
            @if awaits_consent(repo) { (ui::badge(Tone::Warning, &self.say("ui_status_unallowed"))) }
        }
    }

    pub(super) fn success_time(&self, last: &LastSync) -> Markup {
        html! {
            @if let Some(time) = moment(last.synced) {
                span.muted title=(self.say("ui_last_success")) { (time) }
            }
        }
    }

    pub(super) fn sync_or_stop(&self, repo: &Repo, weight: Weight) -> Markup {
        html! {
            @if is_busy(repo) {
                (ui::button(&about("stop", repo), &self.say("ui_stop"), Weight::Usual))
            } @else if is_complete(repo) {
                (ui::button(&about("sync", repo), &self.say("ui_sync"), weight))
            }
        }
    }

    pub(super) fn confirm(
        &self,
        action: &str,
        label: Message,
        weight: Weight,
        question: Markup,
    ) -> Markup {
        ui::confirm(self.language, action, &self.text(label), weight, question)
    }

    pub(super) fn back_to(&self, repo: &Repo) -> Markup {
        html! { a.button href=(about("repo", repo)) { (self.text(say("ui_back").with("name", &repo.name))) } }
    }

    /// A labelled line of text to fill in.
    pub(super) fn field(
        &self,
        label: Message,
        name: &str,
        value: &str,
        help: Option<Message>,
    ) -> Markup {
        html! {
            label.field {
                (self.text(label))
                input name=(name) value=(ui::exact(value)) spellcheck="false";
                @if let Some(help) = help { small.muted { (self.text(help)) } }
            }
        }
    }
}

pub(super) fn describe(status: Status) -> (Tone, Message) {
    match status {
        Status::Idle => (Tone::Plain, say("ui_status_idle")),
        Status::Queued => (Tone::Busy, say("ui_status_queued")),
        Status::Running => (Tone::Busy, say("ui_status_running")),
        Status::Success => (Tone::Good, say("ui_status_success")),
        Status::Failed => (Tone::Bad, say("ui_status_failed")),
        Status::Stopped => (Tone::Warning, say("ui_status_stopped")),
    }
}

/// Epoch milliseconds, in the person's zone.
pub(super) fn moment(milliseconds: Option<i64>) -> Option<Markup> {
    Timestamp::from_millisecond(milliseconds?)
        .ok()
        .map(ui::time)
}
