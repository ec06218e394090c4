//! The console, in a real browser, while a real client makes requests.

mod guards;
mod registry;
mod syncing;

use gitward_repo_sync::{Language, say};
use gitward_testkit::{Browser, Terminal, TestRepo};

use crate::command;

/// Would show an image, if a page took it for HTML.
const HTML: &str = "<img src=x onerror=alert(1)>";

/// The running app, and the address that it printed.
fn start_app(source: &TestRepo, variable: (&str, &str)) -> (Terminal, String) {
    let mut app = command(source, &["app"]);
    app.env(variable.0, variable.1);
    let app = Terminal::start(app);
    app.expect("Console: ");
    let url = app.expect("\n").trim().to_owned();
    app.expect("Ready");
    (app, url)
}

/// Someone at the console. Labels are given as keys of the catalogue.
struct Person<'a> {
    browser: &'a Browser,
    language: Language,
}

fn in_both_languages(story: impl Fn(&Person<'_>, &TestRepo)) {
    let Some(browser) = &Browser::start() else {
        return;
    };
    for (language, variable) in [
        (Language::English, ("GIT_REPO_SYNC_LANG", "en")),
        (Language::Chinese, ("LC_ALL", "zh_CN.UTF-8")),
    ] {
        let source = TestRepo::base();
        let (_app, url) = start_app(&source, variable);
        browser.open(&url);
        story(&Person { browser, language }, &source);
    }
}

impl Person<'_> {
    fn word(&self, key: &'static str) -> String {
        say(key).render(self.language)
    }

    fn click(&self, key: &'static str) {
        self.browser.click(&self.word(key));
    }

    /// Opens a dialog, and agrees.
    fn confirm(&self, key: &'static str) {
        self.click(key);
        self.click(key);
    }

    fn sees(&self, key: &'static str) {
        self.sees_with(key, &[]);
    }

    fn sees_with(&self, key: &'static str, values: &[(&str, &str)]) {
        let fill = |message: gitward_repo_sync::Message, (name, value): &(&str, &str)| {
            message.with(name, value)
        };
        self.browser
            .sees(&values.iter().fold(say(key), fill).render(self.language));
    }

    /// Waits for the first repository on the page to have this status.
    fn sees_status(&self, key: &'static str) {
        let script = "return document.querySelector('.badge')?.innerText";
        let has_it = |_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            self.browser.eval(script) == self.word(key)
        };
        assert!((0..1200).any(has_it), "not {key}:\n{}", self.browser.text());
    }

    fn open_repo(&self, name: &str) {
        self.click("ui_repos");
        self.browser.click(name);
        self.sees("ui_kept");
    }

    /// Also checks that no text has become an element, and that no password is anywhere.
    fn review(&self, name: &str) {
        assert_eq!(
            self.browser
                .eval("return document.querySelector('main :is(img, b)')"),
            serde_json::Value::Null
        );
        let page = self
            .browser
            .eval("return document.documentElement.outerHTML");
        assert!(!page.as_str().unwrap().contains("SECRET"));
        self.browser
            .review(&format!("sync-{name}-{}", self.language.code()));
    }
}
