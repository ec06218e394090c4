//! The parts that pages are made of.
//!
//! Layout needs only these classes of the style sheet:
//!
//! | Class | For |
//! |---|---|
//! | `card` | A box around one thing, with an `h2` or `h3` |
//! | `row`, `spread` | Things side by side, wrapping; `spread` puts the last at the far end |
//! | `stack`, `grid` | Things below each other; in as many columns as fit |
//! | `rows`, `bare` | A `ul` of things, each with its buttons at the far end; one without bullets |
//! | `whole` | Around a [`diff()`] or [`code`], so that no part scrolls by itself |
//! | `facts` | A `dl` in two columns |
//! | `field`, `check` | A `label` around a text or choice; around a tick box |
//! | `choice` | Around buttons of which the one with `aria-pressed="true"` holds |
//! | `button` | A link that looks like a button |
//! | `files` | A `ul` of short lines, each perhaps with a badge before it |
//! | `title`, `toned` | An item's name; text in the colour of a tone's class |
//! | `tight`, `wrapping` | A `stack` with small gaps; a `button` whose label may be long |
//! | `pair` | A short `field`, a long one and perhaps a `check`, in columns that line up |
//! | `brief`, `lines` | Text cut to two lines; text that keeps its line breaks |
//! | `chip` | A link that filters a list; the one with `aria-current` holds |
//! | `muted`, `mono`, `nowrap` | Lesser text; ids and paths; text on one line |

mod diff;

use jiff::Timestamp;
use maud::{Markup, PreEscaped, html};
use xxhash_rust::xxh3::xxh3_64;

pub use self::diff::{diff, diff_lead_in};
use crate::words::Words;
use crate::{Fault, Language};

/// What a colour says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Nothing.
    Plain,
    /// All is well.
    Good,
    /// Under way.
    Busy,
    /// Worth a look.
    Warning,
    /// Failed, or loses something.
    Bad,
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Busy => "busy",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

/// How much a button stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// One of several.
    Usual,
    /// The expected next step.
    Primary,
    /// It removes or overwrites something.
    Danger,
}

impl Weight {
    fn class(self) -> &'static str {
        match self {
            Self::Usual => "usual",
            Self::Primary => "primary",
            Self::Danger => "danger",
        }
    }
}

/// A form that is sent to `action`. What is typed in it survives updates of the page and failures.
pub fn form(action: &str, content: Markup) -> Markup {
    html! { form method="post" action=(action) autocomplete="off" { (content) } }
}

/// The button that sends a [`form`]. It ignores clicks for a moment after an update has put it in
/// a new place, since they were aimed at something else.
pub fn submit(label: &str, weight: Weight) -> Markup {
    html! { button.(weight.class()) type="submit" { (label) } }
}

/// A button that takes `action` at once.
pub fn button(action: &str, label: &str, weight: Weight) -> Markup {
    form(action, submit(label, weight))
}

/// A button that first shows `question`, which may hold fields, and takes `action` if confirmed.
pub fn confirm(
    language: Language,
    action: &str,
    label: &str,
    weight: Weight,
    question: Markup,
) -> Markup {
    let id = format!("confirm-{:x}", xxh3_64(action.as_bytes()));
    let content = html! {
        (question)
        div.row {
            (submit(label, weight))
            button type="button" popovertarget=(id) autofocus { (Words::of(language).cancel) }
        }
    };
    html! {
        button type="button" popovertarget=(id) { (label) "…" }
        div.dialog id=(id) popover role="dialog" aria-label=(label) { (form(action, content)) }
    }
}

/// A word in a coloured pill.
pub fn badge(tone: Tone, text: &str) -> Markup {
    html! { span.badge.(tone.class()) { (text) } }
}

/// A coloured box.
pub fn note(tone: Tone, content: Markup) -> Markup {
    html! { div.note.(tone.class()) { (content) } }
}

/// A failure and its next step, for a part of a page that cannot be shown.
pub fn fault(fault: &Fault) -> Markup {
    note(
        Tone::Bad,
        html! { strong.lines { (fault.message) } p { (fault.hint) } },
    )
}

/// Stands in for an empty list, and says how it gets filled.
pub fn empty(title: &str, explanation: Markup) -> Markup {
    html! { div.empty { strong { (title) } p { (explanation) } } }
}

/// A script or a program's output.
pub fn code(text: &str) -> Markup {
    // HTML drops a line feed that opens a `pre`.
    html! { pre.code tabindex="0" { "\n" (text) } }
}

/// [`code`] with a button that copies it.
pub fn copyable(language: Language, text: &str) -> Markup {
    html! { div.copyable { (code(text)) (copy_button(Words::of(language).copy, text)) } }
}

/// A button that copies `text`, which is not shown.
pub fn copy_button(label: &str, text: &str) -> Markup {
    html! { button type="button" data-copy=(exact(text)) { (label) } }
}

/// Text to fill a field with. Anywhere else, a page shows hidden characters as escapes, which a
/// field would then send back.
pub fn exact(text: &str) -> Markup {
    let mut escaped = String::new();
    for character in html! { (text) }.into_string().chars() {
        match character {
            ' '..='~' | '\n' => escaped.push(character),
            _ => escaped.push_str(&format!("&#{};", u32::from(character))),
        }
    }
    PreEscaped(escaped)
}

/// A moment, in the person's zone.
pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(at) { (gitward_host::local_time(at)) } }
}
