//! What a sync or an overwrite would do.

use gitward_repo_sync::{Repo, Result, SyncPlan, TargetPlan, say};
use maud::{Markup, html};

use super::syncing::under_way;
use super::{SyncConsole, about, is_busy};
use crate::ui::{self, Tone, Weight};
use crate::{Fields, Page, link};

/// For each of [`TargetPlan::changes`].
const TONES: [Tone; 5] = [Tone::Good, Tone::Busy, Tone::Bad, Tone::Bad, Tone::Warning];

impl SyncConsole {
    pub(super) fn plan_page(&self, query: &Fields) -> Result<Page> {
        let (repo, overwrite) = (self.subject(query)?, query.is_set("overwrite"));
        let (title, body) = if overwrite {
            (
                say("ui_overwrite_title"),
                self.planned(&repo, true, Self::overwrite_offer),
            )
        } else {
            (
                say("ui_plan_title"),
                self.planned(&repo, false, Self::sync_offer),
            )
        };
        let body = body.unwrap_or_else(|error| {
            html! { (ui::fault(&self.fault(&error))) div.row { (self.back_to(&repo)) } }
        });
        Ok(Page::new(self.text(title.with("name", &repo.name)), body)
            .under("")
            .still())
    }

    fn planned(
        &self,
        repo: &Repo,
        overwrite: bool,
        offer: fn(&Self, &Repo, &SyncPlan) -> Markup,
    ) -> Result<Markup> {
        // Planning would wait for the relay, with nothing to show meanwhile.
        if is_busy(repo) {
            return Err(under_way(repo));
        }
        let plan = self.mirrors.plan_sync(&repo.id, overwrite, self.language)?;
        Ok(html! {
            @for target in &plan.targets { (self.target_plan(target)) }
            (offer(self, repo, &plan))
        })
    }

    fn sync_offer(&self, repo: &Repo, plan: &SyncPlan) -> Markup {
        let has_holds = plan.targets.iter().any(|target| target.hold.count > 0);
        html! {
            @if has_holds { p.muted { (self.say("ui_plan_held")) } }
            div.row {
                (ui::button(&(about("sync", repo) + "&watch=1"), &self.say("ui_sync"), Weight::Primary))
                @if has_holds {
                    a.button href={ (about("plan", repo)) "&overwrite=1" } { (self.say("ui_plan_overwrite")) }
                }
                (self.back_to(repo))
            }
        }
    }

    fn overwrite_offer(&self, repo: &Repo, plan: &SyncPlan) -> Markup {
        let total = |count: fn(&TargetPlan) -> usize| plan.targets.iter().map(count).sum::<usize>();
        let (replaced, deleted) = (total(|it| it.replace.count), total(|it| it.delete.count));
        let question = say("ui_overwrite_question")
            .with("replace", replaced)
            .with("delete", deleted);
        let action = link(
            "overwrite",
            [("id", &repo.id), ("plan", &plan.fingerprint())],
        );
        html! {
            p.muted { (self.say("ui_overwrite_help")) }
            div.row {
                @if replaced + deleted + total(|it| it.create.count + it.update.count) > 0 {
                    (self.confirm(&action, say("ui_overwrite"), Weight::Danger, html! { p { (self.text(question)) } }))
                }
                (self.back_to(repo))
            }
        }
    }

    fn target_plan(&self, plan: &TargetPlan) -> Markup {
        let mut changes: Vec<_> = plan.changes().into_iter().zip(TONES).collect();
        changes.retain(|((_, list), _)| list.count > 0);
        let rest = say("ui_plan_rest")
            .with("unchanged", plan.unchanged)
            .with("left", plan.leave.count);
        let tone = if plan.would_fail {
            Tone::Bad
        } else {
            Tone::Plain
        };
        html! {
            section.card {
                div { h2 { (plan.remote) } div.mono.muted { (plan.url) } }
                @if let Some(message) = &plan.message {
                    (ui::note(tone, html! { p.lines { (message) } }))
                } @else if changes.is_empty() {
                    (ui::note(Tone::Good, html! { (self.say("up_to_date")) }))
                }
                @if !changes.is_empty() {
                    dl.facts {
                        @for ((verb, list), tone) in changes {
                            dt { (ui::badge(tone, &self.text(verb))) }
                            dd { @for line in list.lines(self.language) { div { span.mono { (line) } } } }
                        }
                    }
                }
                @if plan.unchanged + plan.leave.count > 0 { p.muted { (self.text(rest)) } }
            }
        }
    }
}
