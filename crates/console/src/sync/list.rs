//! The first page: every repository, with its status.

use gitward_repo_sync::{Message, Progress, Repo, Result, STALE_DAYS, Stage, Status, say};
use maud::{Markup, html};

use super::listing::Search;
use super::parts::describe;
use super::{SyncConsole, about, awaits_consent};
use crate::ui::{self, Tone, Weight};
use crate::{Fields, Page, link};

/// A part of the list that can be shown by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    All,
    Unallowed,
    With(Status),
}

impl Group {
    const EACH: [Self; 8] = [
        Self::All,
        Self::With(Status::Failed),
        Self::Unallowed,
        Self::With(Status::Running),
        Self::With(Status::Queued),
        Self::With(Status::Stopped),
        Self::With(Status::Idle),
        Self::With(Status::Success),
    ];

    fn of(query: &Fields) -> Self {
        let is_named = |group: &Self| query.get("show") == Some(group.name());
        Self::EACH.into_iter().find(is_named).unwrap_or(Self::All)
    }

    fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Unallowed => "unallowed",
            Self::With(status) => status.as_str(),
        }
    }

    fn label(self) -> Message {
        match self {
            Self::All => say("ui_status_all"),
            Self::Unallowed => say("ui_status_unallowed"),
            Self::With(status) => describe(status).1,
        }
    }

    fn holds(self, repo: &Repo) -> bool {
        match self {
            Self::All => true,
            Self::Unallowed => awaits_consent(repo),
            Self::With(status) => repo.last.status == status,
        }
    }

    fn address(self, search: &Search<'_>) -> String {
        link("./", [("show", self.name()), ("find", search.typed)])
    }
}

impl SyncConsole {
    pub(super) fn list_page(&self, query: &Fields) -> Result<Page> {
        let (repos, unfinished) = (self.repos(Vec::new())?, self.mirrors.progress()?);
        let body = html! {
            div #tools .spread {
                div.row {
                    a.button.primary[repos.is_empty()] href="add" { (self.say("ui_add")) }
                    a.button href="discover" { (self.say("ui_discover")) }
                }
                @if !repos.is_empty() { (self.sync_buttons()) }
            }
            @if !unfinished.is_empty() { (self.activity(&unfinished)) }
            @if repos.is_empty() {
                (ui::empty(&self.say("ui_no_repos"), html! { (self.say("ui_no_repos_help")) }))
            } @else {
                (self.filtered(repos, &unfinished, query))
            }
        };
        Ok(Page::new(self.say("ui_repos"), body))
    }

    fn sync_buttons(&self) -> Markup {
        let days = html! {
            p { (self.say("ui_stale_help")) }
            (self.field(say("ui_days"), "days", &STALE_DAYS.to_string(), None))
        };
        html! {
            div.row {
                (self.confirm("sync-stale", say("ui_sync_stale"), Weight::Primary, days))
                (ui::button("sync-all", &self.say("ui_sync_all"), Weight::Primary))
            }
        }
    }

    fn activity(&self, unfinished: &[Progress]) -> Markup {
        let queued = unfinished
            .iter()
            .filter(|sync| sync.stage == Stage::Queued)
            .count();
        let tally = say("ui_activity").with("running", unfinished.len() - queued);
        let content = html! {
            div.spread {
                span { (self.text(tally.with("queued", queued))) }
                (ui::button("stop", &self.say("ui_stop_all"), Weight::Usual))
            }
        };
        html! { div #activity { (ui::note(Tone::Busy, content)) } }
    }

    fn filtered(&self, mut repos: Vec<Repo>, unfinished: &[Progress], query: &Fields) -> Markup {
        let (search, chosen) = (Search::of(query), Group::of(query));
        repos.retain(|repo| {
            let urls = repo.targets.iter().map(|target| &target.url);
            search.matches(urls.chain(&repo.source).chain([&repo.name]))
        });
        let members = |group: Group| repos.iter().filter(move |repo| group.holds(repo));
        let shown: Vec<_> = members(chosen).collect();
        let carried = html! { input type="hidden" name="show" value=(chosen.name()); };
        html! {
            div #filters .spread {
                div.row {
                    @for group in Group::EACH {
                        @let count = members(group).count();
                        @if count > 0 || group == chosen {
                            a.chip id={ "show-" (group.name()) } href=(group.address(&search))
                                aria-current=[(group == chosen).then_some("true")] {
                                (self.text(group.label())) " " strong { (count) }
                            }
                        }
                    }
                }
                (self.search_form(&search, say("ui_filter_repos"), carried))
            }
            @if shown.is_empty() {
                (self.no_match(""))
            } @else {
                (self.paged(&shown, query, &chosen.address(&search), |repo| self.repo_entry(repo, unfinished)))
            }
        }
    }

    fn repo_entry(&self, repo: &Repo, unfinished: &[Progress]) -> Markup {
        let targets: Vec<_> = repo.targets.iter().map(|target| &*target.url).collect();
        let failure = (repo.last.message.as_ref()).filter(|_| repo.last.status == Status::Failed);
        html! {
            li id={ "repo-" (repo.id) } {
                div.stack.tight {
                    div.row {
                        a.title href=(about("repo", repo)) { (repo.name) }
                        (self.standing(repo, unfinished))
                    }
                    div.mono.muted.brief {
                        (repo.source.as_deref().unwrap_or("…"))
                        @if !targets.is_empty() { " → " (targets.join(", ")) }
                    }
                    @if let Some(failure) = failure { div.brief.toned.bad { (failure) } }
                }
                div.row {
                    (self.success_time(&repo.last))
                    (self.sync_or_stop(repo, Weight::Usual))
                }
            }
        }
    }
}
