//! One repository, with its targets.

use gitward_repo_sync::{LastSync, Repo, Result, Status, Target, TargetPrefix, say};
use maud::{Markup, html};

use super::parts::{describe, moment};
use super::{OPERATOR, SyncConsole, about, carried, is_busy, is_complete};
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fields, Page, link};

impl SyncConsole {
    pub(super) fn repo_page(&self, query: &Fields) -> Result<Page> {
        let (repo, unfinished) = (self.subject(query)?, self.mirrors.progress()?);
        let body = html! {
            (self.repo_buttons(&repo))
            div #facts .card {
                dl.facts {
                    dt { (self.say("ui_status")) }
                    dd.row { (self.standing(&repo, &unfinished)) }
                    dt { (self.say("ui_source")) }
                    dd { @match &repo.source {
                        Some(source) => span.mono { (source) },
                        None => (self.say("ui_not_set")),
                    } }
                    dt { (self.say("ui_last_success")) }
                    dd { (self.last_success(&repo.last)) }
                }
                @if let Some(message) = &repo.last.message {
                    (ui::note(describe(repo.last.status).0, html! { p.lines { (message) } }))
                }
            }
            h2 { (self.say("ui_targets")) }
            @if repo.targets.is_empty() {
                (ui::empty(&self.say("ui_no_targets"), html! { (self.say("ui_no_targets_help")) }))
            } @else {
                ul #targets .rows { @for target in &repo.targets { (self.target_entry(&repo, target)) } }
            }
            @if !repo.suggested_targets.is_empty() {
                h2 { (self.say("ui_suggested")) }
                div.card { dl.facts {
                    @for other in &repo.suggested_targets { dt { (other.remote) } dd { span.mono { (other.url) } } }
                } }
            }
        };
        Ok(Page::new(repo.name, body).under(""))
    }

    fn repo_buttons(&self, repo: &Repo) -> Markup {
        let question =
            html! { p { (self.text(say("ui_remove_question").with("name", &repo.name))) } };
        html! {
            div #tools .spread {
                div.row {
                    (self.sync_or_stop(repo, Weight::Primary))
                    @if is_complete(repo) && !is_busy(repo) {
                        a #plan .button href=(about("plan", repo)) { (self.say("ui_plan")) }
                    }
                    a #kept .button href=(about("kept", repo)) { (self.say("ui_kept")) }
                }
                div.row {
                    a.button href=(about("edit", repo)) { (self.say("ui_edit")) }
                    (self.confirm(&about("remove", repo), say("ui_remove"), Weight::Danger, question))
                }
            }
        }
    }

    fn target_entry(&self, repo: &Repo, target: &Target) -> Markup {
        let said_above = repo.last.message.as_deref().unwrap_or_default();
        let news = (target.last.message.as_ref()).filter(|message| !said_above.contains(*message));
        html! {
            li id={ "target-" (target.remote) } {
                div.stack.tight {
                    div.row {
                        strong { (target.remote) }
                        @if target.awaits_consent.is_some() {
                            (ui::badge(Tone::Warning, &self.say("ui_status_unallowed")))
                        } @else {
                            (self.status_badge(target.last.status))
                        }
                    }
                    div.mono.muted { (target.url) }
                    @if target.awaits_consent.is_some() {
                        p { (self.say("ui_allow_help")) }
                    } @else if let Some(message) = news {
                        p.lines.muted[target.last.status == Status::Success] { (message) }
                    }
                }
                div.row {
                    (self.success_time(&target.last))
                    @if let Some(prefix) = &target.awaits_consent { (self.allow_button(prefix)) }
                }
            }
        }
    }

    fn last_success(&self, last: &LastSync) -> Markup {
        moment(last.synced).unwrap_or_else(|| html! { (self.say("ui_never")) })
    }

    /// The action carries the prefix that was shown, whatever becomes of the target meanwhile.
    fn allow_button(&self, prefix: &TargetPrefix) -> Markup {
        let prefix = prefix.to_string();
        let grant = html! {
            (ui::code(&prefix))
            p { (self.text(say("allow_question").with("prefix", &prefix))) }
        };
        self.confirm(
            &link("allow", [("prefix", &prefix)]),
            say("ui_allow"),
            Weight::Primary,
            grant,
        )
    }

    pub(super) fn allow(&self, fields: &Fields) -> Result<Done> {
        let prefix: TargetPrefix = carried(fields, "prefix")?.parse()?;
        self.mirrors.allow_target(&prefix, OPERATOR)?;
        Ok(self.done(say("log_allowed").with("prefix", prefix)))
    }
}
