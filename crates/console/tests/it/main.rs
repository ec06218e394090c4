//! The shell, around a product that only counts.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod gate;
mod shell;
#[cfg(feature = "workspace")]
mod switch;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use gitward_console::ui::{self, Weight};
use gitward_console::{Console, Done, Fault, Fields, Frame, Language, Page, Product, Tab, html};
use gitward_store::StateDir;
use gitward_testkit::Sandbox;

const HOSTILE: &str = "<img src=x onerror=alert(1)>\u{202e}&amp;";
const PATCH: &str = "diff --git a/a b b/a b\n--- a/a b\n+++ b/a b\n@@ -1 +1 @@\n--- old\n+new\n";

#[derive(Clone, Default)]
struct Counter(Arc<AtomicU32>);

impl Counter {
    fn count(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }

    fn add(&self, amount: u32) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    fn serve(&self, sandbox: &Sandbox) -> Console {
        Console::start(self.clone(), &state(sandbox), "counter").unwrap()
    }
}

fn state(sandbox: &Sandbox) -> StateDir {
    StateDir::at(sandbox.state()).unwrap()
}

impl Product for Counter {
    fn frame(&self) -> Frame {
        Frame::new("counter", [Tab::new("", "Home"), Tab::new("gone", "Gone")])
    }

    fn page(&self, name: &str, _: &Fields) -> Result<Page, Fault> {
        if !name.is_empty() {
            return Err(Fault::unknown(name));
        }
        let add = html! {
            input name="amount";
            input name="kept" value=(ui::exact(HOSTILE));
            (ui::submit("Add", Weight::Primary))
        };
        let body = html! {
            p { "The count is " (self.count()) "." }
            p { (HOSTILE) }
            (ui::form("add", add))
            div.row {
                (ui::confirm(Language::English, "add?amount=100", "Leap", Weight::Danger, html! { "Sure?" }))
            }
            (ui::diff(PATCH))
        };
        Ok(Page::new("Home", body))
    }

    fn act(&self, _: &str, fields: &Fields) -> Result<Done, Fault> {
        assert!(fields.all("kept").all(|kept| kept == HOSTILE));
        self.add(fields.parse("amount")?);
        Ok(Done::new("Added"))
    }
}
