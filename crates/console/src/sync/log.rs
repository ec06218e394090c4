//! What was done, and by whom.

use gitward_repo_sync::{LogEntry, LogQuery, Result, say};
use maud::{Markup, html};

use super::listing::Search;
use super::parts::moment;
use super::{OPERATOR, SyncConsole};
use crate::ui::{self, Tone};
use crate::{Fields, Page, link};

impl SyncConsole {
    pub(super) fn log_page(&self, query: &Fields) -> Result<Page> {
        let most = LogQuery {
            limit: Some(i64::MAX),
        };
        let (mut entries, search) = (self.mirrors.logs(&most, self.language)?, Search::of(query));
        entries
            .iter_mut()
            .for_each(|entry| self.translate_operator(entry));
        let is_empty = entries.is_empty();
        entries.retain(|entry| search.matches([&entry.action, &entry.operator].into_iter()));
        let body = html! {
            @if is_empty {
                (ui::empty(&self.say("ui_no_log"), html! { (self.say("ui_log_help")) }))
            } @else {
                (self.search_form(&search, say("ui_filter_log"), html! {}))
                @if entries.is_empty() {
                    (self.no_match("log"))
                } @else {
                    (self.paged(&entries, query, &link("log", [("find", search.typed)]), log_entry))
                }
            }
        };
        Ok(Page::new(self.say("ui_log"), body))
    }

    fn translate_operator(&self, entry: &mut LogEntry) {
        entry.operator = match entry.operator.as_str() {
            OPERATOR => self.say("ui_by_console"),
            "command line" => self.say("ui_by_command_line"),
            "schedule" => self.say("ui_by_schedule"),
            _ => return,
        };
    }
}

fn log_entry(entry: &LogEntry) -> Markup {
    html! {
        li id={ "entry-" (entry.id) } {
            div { (entry.action) }
            div.row.muted {
                (ui::badge(Tone::Plain, &entry.operator))
                (moment(Some(entry.created_at)).unwrap_or_default())
            }
        }
    }
}
