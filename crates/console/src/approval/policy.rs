//! The policy: overall, and for each repository or worktree.

use gitward_change_approval::{App, Place, Policy, Scope};
use gitward_core_git::Repo;
use gitward_host::visible;

use super::parts::folder_field;
use super::places::{self, FOLDER, Places};
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fault, Fields, Markup, Page, html, link};

const POLICY: &str = "policy";
/// Given instead of a policy, to remove one.
const UNSET: &str = "unset";
/// Set by the page that has shown what a wider policy grants.
const AGREED: &str = "agreed";

pub(super) fn page(app: &App, places: &Places) -> Result<Page, Fault> {
    let known = places.known()?;
    let rows = known.iter().map(|repo| row(app, repo));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let another = html! { div.row {
        (folder_field())
        select name=(POLICY) aria-label="Policy" {
            @for policy in Policy::ALL {
                option value=(policy) selected[policy == Policy::default()] { (label(policy)) }
            }
        }
        (ui::submit("Set", Weight::Usual))
    } };
    let body = html! {
        section.card {
            div.spread { h2 { "Overall" } (switch("", app.policy(&Scope::Overall)?)) }
            dl.facts { @for policy in Policy::ALL { dt { (label(policy)) } dd { (effect(policy)) } } }
            @if let Some(running) = app.records().policy_of_this_run()? {
                (ui::note(Tone::Warning, html! { p {
                    "The app was started with " code { "--policy " (running) }
                    ", which holds until it stops or you choose here."
                } }))
            }
        }
        h2 { "Repositories and worktrees" }
        @if rows.is_empty() {
            (ui::empty("All follow the overall policy", html! {
                "A repository is listed once an agent has asked for a change there, or you name it below."
            }))
        } @else { ul.rows { @for row in rows { (row) } } }
        section.card { h2 { "Another repository or worktree" } (ui::form("policy", another)) }
    };
    Ok(Page::new("Policy", body))
}

/// Shows what a wider policy grants.
pub(super) fn question(app: &App, places: &Places, query: &Fields) -> Result<Page, Fault> {
    let choice = Choice::of(places, query)?;
    let grant = choice.widening(app)?.ok_or_else(|| {
        Fault::new(
            "this would no longer widen anything",
            "Choose again under Policy.",
        )
    })?;
    let agree = format!("{}&{AGREED}=yes", choice.address("policy"));
    let body = html! {
        section.card {
            (ui::note(Tone::Warning, html! { (grant) }))
            p.muted { "It applies at once, to the requests that are waiting too." }
            div.row {
                (ui::button(&agree, "Allow that", Weight::Danger))
                a.button href="policy" { "Cancel" }
            }
        }
    };
    Ok(Page::new("Widen the policy?", body).under("policy").still())
}

pub(super) fn store(app: &App, places: &Places, fields: &Fields) -> Result<Done, Fault> {
    let choice = Choice::of(places, fields)?;
    let agreed = fields.is_set(AGREED);
    if !agreed && choice.widening(app)?.is_some() {
        return Ok(Done::new("").then(choice.address("widen")));
    }
    let (place, policy) = (choice.place(), choice.policy);
    let scope = place.scope();
    match policy {
        Some(policy) => app.records().set_policy(&scope, policy)?,
        None => app.records().unset_policy(&scope)?,
    }
    let policy = app.policy(&scope)?;
    let done = Done::new(format!("The policy is now {policy} {place}"));
    Ok(if agreed { done.then("policy") } else { done })
}

/// A policy for one repository or worktree, or else overall.
struct Choice {
    repo: Option<Repo>,
    /// None removes the stored one.
    policy: Option<Policy>,
}

impl Choice {
    fn of(places: &Places, fields: &Fields) -> Result<Self, Fault> {
        // A folder that was typed as blanks must not stand for all folders.
        let is_named = fields.all(FOLDER).any(|folder| !folder.is_empty());
        Ok(Self {
            repo: is_named.then(|| places.named_in(fields)).transpose()?,
            policy: (!fields.is_set(UNSET))
                .then(|| fields.parse(POLICY))
                .transpose()?,
        })
    }

    fn place(&self) -> Place<'_> {
        (self.repo.as_ref()).map_or(Place::Overall, |repo| Place::At(repo.location()))
    }

    fn widening(&self, app: &App) -> Result<Option<String>, Fault> {
        Ok(match self.policy {
            Some(policy) => app.records().widening(self.place(), policy)?,
            None => app.records().widening_by_unsetting(self.place())?,
        })
    }

    fn address(&self, name: &str) -> String {
        let folder = self.repo.as_ref().map(places::name).unwrap_or_default();
        address(name, &folder, self.policy)
    }
}

fn address(name: &str, folder: &str, policy: Option<Policy>) -> String {
    let choice = policy.map_or((UNSET, "yes"), |policy| (POLICY, policy.name()));
    link(name, [(FOLDER, folder), choice])
}

fn row(app: &App, repo: &Repo) -> Result<Markup, Fault> {
    let (folder, scope) = (places::name(repo), Scope::of(repo.location()));
    let has_own = app.records().has_own_policy(&scope)?;
    let source = match (repo.location().is_linked(), has_own) {
        (true, true) => "A linked worktree with a policy of its own",
        (true, false) => "A linked worktree that follows its repository",
        (false, true) => "A repository with a policy of its own",
        (false, false) => "A repository that follows the overall policy",
    };
    Ok(html! {
        li {
            div { p.title { (visible(&folder)) } p.muted { (source) } }
            div.row {
                @if has_own { (ui::button(&address("policy", &folder, None), "Unset", Weight::Usual)) }
                (switch(&folder, app.policy(&scope)?))
            }
        }
    })
}

fn switch(folder: &str, current: Policy) -> Markup {
    let button = |policy| {
        html! { button type="submit" aria-pressed=(policy == current) { (label(policy)) } }
    };
    html! {
        div.choice role="group" aria-label="Policy" {
            @for policy in Policy::ALL { (ui::form(&address("policy", folder, Some(policy)), button(policy))) }
        }
    }
}

fn label(policy: Policy) -> &'static str {
    match policy {
        Policy::Off => "Off",
        Policy::Ask => "Ask",
        Policy::Allow => "Allow",
    }
}

fn effect(policy: Policy) -> &'static str {
    match policy {
        Policy::Off => "Every request is declined. Agents can still read.",
        Policy::Ask => "Each change waits for you.",
        Policy::Allow => "Changes run at once, hooks and filters included.",
    }
}
