//! The tips that syncs replaced or deleted.

use gitward_repo_sync::{KeptReason, KeptTip, Message, Repo, Result, say};
use maud::{Markup, html};

use super::parts::moment;
use super::{OPERATOR, SyncConsole, about, carried};
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fields, Page, link};

const SHORT_ID: usize = 12;

impl SyncConsole {
    pub(super) fn kept_page(&self, query: &Fields) -> Result<Page> {
        let repo = self.subject(query)?;
        let tips = self.mirrors.kept(&repo.id)?;
        let help = html! { (self.say("ui_kept_help")) };
        let body = html! {
            @if tips.is_empty() {
                (ui::empty(&self.say("ui_no_kept"), help))
            } @else {
                p.muted { (help) }
                (self.paged(&tips, query, &about("kept", &repo), |tip| self.tip_entry(&repo, tip)))
            }
            div #back .row { (self.back_to(&repo)) }
        };
        let title = self.text(say("ui_kept_title").with("name", &repo.name));
        Ok(Page::new(title, body).under(""))
    }

    fn tip_entry(&self, repo: &Repo, tip: &KeptTip) -> Markup {
        let id = tip.id.get(..SHORT_ID).unwrap_or(&tip.id);
        let action = |name| link(name, [("id", &repo.id), ("tip", &tip.kept_ref)]);
        let ask = |question: Message| {
            html! { p { (self.text(question.with("ref", &tip.name).with("id", id))) } }
        };
        let destination = html! {
            (ask(say("ui_restore_question")))
            (self.field(say("ui_url"), "to", "", None))
        };
        html! {
            li id=(tip.kept_ref) {
                div.stack.tight {
                    div.row {
                        strong.mono { (tip.name) }
                        @if let Some(reason) = tip.reason { (ui::badge(Tone::Plain, &self.text(explain(reason)))) }
                    }
                    div.row.muted {
                        span.mono title=(tip.id) { (id) }
                        @if let Some(remote) = &tip.remote { span { (self.text(say("ui_kept_from").with("remote", remote))) } }
                        (moment(tip.kept_at).unwrap_or_default())
                    }
                }
                div.row {
                    (self.confirm(&action("restore"), say("ui_restore"), Weight::Primary, destination))
                    (self.confirm(&action("drop"), say("ui_drop"), Weight::Danger, ask(say("ui_drop_question"))))
                }
            }
        }
    }

    pub(super) fn restore(&self, fields: &Fields) -> Result<Done> {
        let (repo, tip) = (self.subject(fields)?, carried(fields, "tip")?);
        let to = self.required(fields, "to", say("ui_url"))?;
        let restored = self.mirrors.restore_kept(&repo.id, tip, to, OPERATOR)?;
        Ok(self.done(restored.message()))
    }

    pub(super) fn drop_tip(&self, fields: &Fields) -> Result<Done> {
        let (repo, tip) = (self.subject(fields)?, carried(fields, "tip")?);
        Ok(self.done(self.mirrors.drop_kept(&repo.id, tip, OPERATOR)?.dropped()))
    }
}

fn explain(reason: KeptReason) -> Message {
    match reason {
        KeptReason::Rewritten => say("ui_kept_rewritten"),
        KeptReason::Deleted => say("ui_kept_deleted"),
        KeptReason::Overwritten => say("ui_kept_overwritten"),
    }
}
