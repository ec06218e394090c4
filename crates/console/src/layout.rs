//! The document around a page.

use maud::{DOCTYPE, Markup, html};

use crate::ui::{self, Tone};
use crate::words::Words;
use crate::{Frame, Page, Tab};

/// `name` is the name of the page.
pub(crate) fn document(frame: &Frame, name: &str, page: &Page) -> Markup {
    let words = Words::of(frame.language);
    let current = page.tab.unwrap_or(name);
    let waiting: usize = frame.tabs.iter().map(|tab| tab.count).sum();
    html! {
        (DOCTYPE)
        html lang=(words.tag) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { @if waiting > 0 { "(" (waiting) ") " } (page.title) " · " (frame.name) }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href="/console.css";
                script type="module" src="/console.js" {}
            }
            body data-copied=(words.copied) {
                a.skip href="#content" { (words.skip) }
                p #offline role="alert" hidden { (words.offline) }
                div #live data-still[!page.is_live] {
                    header {
                        div.brand {
                            img src="/icon.svg" alt="" width="22" height="22";
                            strong { (frame.name) }
                            @if let Some(subject) = &frame.subject { span.muted { (subject) } }
                        }
                        nav { @for tab in &frame.tabs { (tab_link(tab, tab.page == current)) } }
                    }
                    main #content { h1 { (page.title) } (page.body) }
                    div #news .toasts role="status" {
                        // On a page that is rendered once, news would never go away.
                        @for toast in frame.toasts.iter().filter(|_| page.is_live) {
                            div.toast.(toast.tone.class()) { div { strong { (toast.title) } p { (toast.text) } } }
                        }
                    }
                }
                div #notices .toasts role="status" {}
            }
        }
    }
}

fn tab_link(tab: &Tab, is_current: bool) -> Markup {
    html! {
        a href={ "./" (tab.page) } aria-current=[is_current.then_some("page")] {
            (tab.label)
            @if tab.count > 0 { span.count { (tab.count) } }
        }
    }
}

/// For a browser that has not shown the secret. It tells nothing about what is served.
pub(crate) fn locked(frame: &Frame) -> Markup {
    let words = Words::of(frame.language);
    let body = html! {
        p { (words.how_to_enter) }
        (ui::code(&format!("{} open", frame.name)))
        // A browser that came by a link on another site holds its cookie back until the next step.
        p { a href="" { (words.retry) } }
    };
    let bare = Frame {
        language: frame.language,
        ..Frame::new(frame.name, [])
    };
    document(&bare, "", &Page::new(words.locked, body).still())
}

/// How an action ended.
pub(crate) fn notice(frame: &Frame, tone: Tone, title: &str, text: &str) -> Markup {
    if title.is_empty() {
        return Markup::default();
    }
    html! {
        div.toast.(tone.class()) {
            div { strong { (title) } @if !text.is_empty() { p { (text) } } }
            button.quiet type="button" data-dismiss aria-label=(Words::of(frame.language).dismiss) { "×" }
        }
    }
}
