//! Filtering a long list, and showing it a page at a time.

use gitward_repo_sync::{Message, say};
use maud::{Markup, html};

use super::SyncConsole;
use crate::Fields;
use crate::ui::{self, Weight};

const PAGE_SIZE: usize = 50;

/// What a person has typed to narrow a list down.
pub(super) struct Search<'a> {
    pub typed: &'a str,
    words: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn of(query: &'a Fields) -> Self {
        let typed = query.get("find").unwrap_or_default();
        let words = typed.split_whitespace().map(str::to_lowercase).collect();
        Self { typed, words }
    }

    /// Whether each word is in one of `texts`, in any case.
    pub fn matches<'t>(&self, texts: impl Iterator<Item = &'t String> + Clone) -> bool {
        (self.words.iter()).all(|word| texts.clone().any(|text| text.to_lowercase().contains(word)))
    }
}

impl SyncConsole {
    /// `carried` is hidden fields that the page keeps.
    pub(super) fn search_form(
        &self,
        search: &Search<'_>,
        label: Message,
        carried: Markup,
    ) -> Markup {
        let label = self.text(label);
        html! {
            form.row method="get" role="search" {
                (carried)
                input type="search" name="find" value=(ui::exact(search.typed)) placeholder=(label) aria-label=(label);
                (ui::submit(&self.say("ui_filter"), Weight::Usual))
            }
        }
    }

    pub(super) fn no_match(&self, unfiltered: &str) -> Markup {
        let way_out = html! { a href={ "./" (unfiltered) } { (self.say("ui_show_all")) } };
        ui::empty(&self.say("ui_no_match"), way_out)
    }

    /// The page of `items` that `query` asks for. `address` is the list's own, and has a query.
    pub(super) fn paged<T>(
        &self,
        items: &[T],
        query: &Fields,
        address: &str,
        entry: impl Fn(&T) -> Markup,
    ) -> Markup {
        let pages = items.len().div_ceil(PAGE_SIZE).max(1);
        let asked = query.get("page").and_then(|number| number.parse().ok());
        let page = asked.unwrap_or(1).clamp(1, pages);
        let (start, end) = ((page - 1) * PAGE_SIZE, items.len().min(page * PAGE_SIZE));
        let range = say("ui_range").with("first", start + 1).with("last", end);
        let turn = |to: usize, label| {
            html! {
                @if (1..=pages).contains(&to) {
                    a.button href={ (address) "&page=" (to) } { (label) }
                } @else {
                    button type="button" disabled { (label) }
                }
            }
        };
        html! {
            ul #rows .rows { @for item in &items[start..end] { (entry(item)) } }
            @if pages > 1 {
                div #pages .spread {
                    span.muted { (self.text(range.with("total", items.len()))) }
                    div.row { (turn(page - 1, self.say("ui_previous"))) (turn(page + 1, self.say("ui_next"))) }
                }
            }
        }
    }
}
