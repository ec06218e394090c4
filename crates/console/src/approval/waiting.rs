//! The first page: the open requests, and how the latest ones ended.

use std::sync::Arc;

use gitward_change_approval::{App, Error, Policy, Request, Scope, State};
use parking_lot::Mutex;

use super::card::card;
use super::history;
use super::parts::tone;
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fault, Markup, Page, html, link};

/// The requests behind these are only listed.
const SHOWN_IN_FULL: usize = 10;
const LATEST_ENDED: usize = 5;

pub(super) struct Waiting {
    app: Arc<App>,
    /// What was approved here, until it has ended as expected or its ending has been dismissed.
    followed: Mutex<Vec<String>>,
}

impl Waiting {
    pub fn new(app: Arc<App>) -> Self {
        let followed = Mutex::default();
        Self { app, followed }
    }

    /// How many things need the person.
    pub fn count(&self) -> usize {
        let open = self.app.open_requests();
        open.iter().filter(|it| it.state == State::Pending).count() + self.gone_wrong().len()
    }

    pub fn page(&self) -> Result<Page, Fault> {
        let mut open = self.app.open_requests();
        open.sort_by_key(|progress| progress.state == State::Pending);
        let gone_wrong = self.gone_wrong();
        let in_full = (open.iter().take(SHOWN_IN_FULL)).map(|it| self.app.request(&it.id));
        let in_full = in_full.collect::<Result<Vec<_>, _>>()?;
        let shown = |it: &Request| {
            in_full
                .iter()
                .chain(&gone_wrong)
                .any(|shown| shown.id == it.id)
        };
        let latest = self
            .app
            .history(open.len() + gone_wrong.len() + LATEST_ENDED)?;
        let ended = latest.iter().filter(|it| !it.state.is_open() && !shown(it));
        let ended: Vec<_> = ended.take(LATEST_ENDED).collect();
        let dismiss = |request: &Request| {
            ui::button(
                &link("dismiss", [("id", &request.id)]),
                "Dismiss",
                Weight::Usual,
            )
        };
        let body = html! {
            (policy_note(self.app.policy(&Scope::Overall)?))
            @for request in &gone_wrong { (card(request, dismiss(request))) }
            @for request in &in_full { (card(request, html! {})) }
            @if open.is_empty() {
                (ui::empty("No request is waiting", html! {
                    "When an agent asks for a change, it appears here with its diff."
                }))
            }
            @if open.len() > in_full.len() {
                (ui::note(Tone::Busy, html! { p {
                    (open.len() - in_full.len()) " more will appear as you answer these. "
                    a href="history" { "History" } " lists them all."
                } }))
            }
            @if !ended.is_empty() {
                h2 { "Latest answers" }
                (history::rows(ended, |_| html! {}))
            }
        };
        Ok(Page::new("Requests", body))
    }

    pub fn approve(
        &self,
        id: &str,
        how: fn(&App, &str) -> Result<(), Error>,
    ) -> Result<Done, Fault> {
        how(&self.app, id)?;
        self.followed.lock().push(id.to_owned());
        Ok(Done::new("Approved"))
    }

    pub fn decline(&self, id: &str, reason: Option<&str>) -> Result<Done, Fault> {
        self.app.decline(id, reason)?;
        Ok(Done::new("Declined"))
    }

    pub fn dismiss(&self, id: &str) -> Done {
        self.followed.lock().retain(|followed| followed != id);
        Done::new("")
    }

    /// The requests that were approved here, and ended otherwise than they were shown.
    fn gone_wrong(&self) -> Vec<Request> {
        let mut wrong = Vec::new();
        self.followed
            .lock()
            .retain(|id| match self.app.request(id) {
                Ok(request) if request.state.is_open() => true,
                Ok(request) if tone(&request.state) != Tone::Good => {
                    wrong.push(request);
                    true
                }
                _ => false,
            });
        wrong
    }
}

fn policy_note(overall: Policy) -> Markup {
    let effect = match overall {
        Policy::Ask => return html! {},
        Policy::Off => "requests are declined",
        Policy::Allow => "changes run without asking you",
    };
    let content = html! { p {
        "The overall " a href="policy" { "policy" } " is " strong { (overall) } ": "
        (effect) ", except where a repository has its own."
    } };
    ui::note(Tone::Warning, content)
}
