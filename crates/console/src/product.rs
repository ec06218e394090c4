//! What a product gives the shell.

use gitward_mcp_protocol::ToolError;
use maud::Markup;

use crate::ui::Tone;
use crate::{Fields, Language};

/// Pages to look at, and actions to take. Each call has a thread to itself and may block.
///
/// Pages and actions have plain names, such as `history`; the first page's is empty. A link to one
/// is that name, or comes from [`link`](crate::link).
pub trait Product: Send + Sync + 'static {
    /// What surrounds every page at this moment.
    fn frame(&self) -> Frame;

    /// Renders a page, changing nothing. An open page asks again about once a second.
    fn page(&self, name: &str, query: &Fields) -> Result<Page, Fault>;

    /// Carries out what a form was submitted for.
    fn act(&self, name: &str, fields: &Fields) -> Result<Done, Fault>;
}

/// What surrounds every page.
pub struct Frame {
    /// The product's name.
    pub name: &'static str,
    /// What this process serves, such as a workspace's folder.
    pub subject: Option<String>,
    /// The language of the pages.
    pub language: Language,
    /// The main pages.
    pub tabs: Vec<Tab>,
    /// Recent news. Each is shown for as long as it is listed here.
    pub toasts: Vec<Toast>,
}

impl Frame {
    /// A frame in English, with no subject and no news.
    pub fn new(name: &'static str, tabs: impl Into<Vec<Tab>>) -> Self {
        Self {
            name,
            subject: None,
            language: Language::English,
            tabs: tabs.into(),
            toasts: Vec::new(),
        }
    }
}

/// A link to one of the main pages.
pub struct Tab {
    pub(crate) page: &'static str,
    pub(crate) label: String,
    pub(crate) count: usize,
}

impl Tab {
    /// A link to the page with this name.
    pub fn new(page: &'static str, label: impl Into<String>) -> Self {
        Self {
            page,
            label: label.into(),
            count: 0,
        }
    }

    /// Says how many things there need the person. The window's title shows it too.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }
}

/// News that floats above every live page.
pub struct Toast {
    /// Whether the news is good.
    pub tone: Tone,
    /// What happened.
    pub title: String,
    /// More about it.
    pub text: String,
}

/// A page's own content.
pub struct Page {
    pub(crate) title: String,
    pub(crate) body: Markup,
    pub(crate) tab: Option<&'static str>,
    pub(crate) is_live: bool,
}

impl Page {
    /// A page under the heading `title`. As it is kept up to date, an element with an `id` stays
    /// the same element, so give one to each item of a list that has a form in it.
    pub fn new(title: impl Into<String>, body: Markup) -> Self {
        Self {
            title: title.into(),
            body,
            tab: None,
            is_live: true,
        }
    }

    /// Marks the tab that a page without one of its own belongs to.
    pub fn under(self, tab: &'static str) -> Self {
        Self {
            tab: Some(tab),
            ..self
        }
    }

    /// Renders it only once: for a page that is costly, or that a person is to edit or agree to.
    pub fn still(self) -> Self {
        Self {
            is_live: false,
            ..self
        }
    }
}

/// What an action did.
pub struct Done {
    pub(crate) notice: String,
    pub(crate) warnings: Vec<String>,
    pub(crate) next: Option<String>,
}

impl Done {
    /// Tells the person `notice`, unless it is empty, and brings the page up to date.
    pub fn new(notice: impl Into<String>) -> Self {
        Self {
            notice: notice.into(),
            warnings: Vec::new(),
            next: None,
        }
    }

    /// Adds what did not go as asked. If there is any, the notice stays until it is dismissed.
    pub fn but(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// Goes on to another page.
    pub fn then(self, page: impl Into<String>) -> Self {
        Self {
            next: Some(page.into()),
            ..self
        }
    }
}

/// Why a page or an action failed. `?` makes one from any error that a tool could return.
#[derive(Debug)]
pub struct Fault {
    pub(crate) message: String,
    pub(crate) hint: String,
}

impl Fault {
    /// The cause, and the next step.
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: hint.into(),
        }
    }

    /// No page or action has this name.
    pub fn unknown(name: &str) -> Self {
        Self::new(
            format!("there is nothing called `{name}` here"),
            "Pick a page above.",
        )
    }
}

impl<E: Into<ToolError>> From<E> for Fault {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::new(error.to_string(), error.hint())
    }
}
