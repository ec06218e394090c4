//! Messages as keys with values, and the two catalogues that put them into words.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::Language;

type Catalogue = BTreeMap<String, String>;

static ENGLISH: LazyLock<Catalogue> = LazyLock::new(|| load(include_str!("../locales/en.json")));
static CHINESE: LazyLock<Catalogue> = LazyLock::new(|| load(include_str!("../locales/zh.json")));

fn load(json: &str) -> Catalogue {
    serde_json::from_str(json).expect("the catalogues are checked by the tests")
}

/// Every key with its text, in which `{name}` stands for a value.
pub fn catalogue(language: Language) -> &'static BTreeMap<String, String> {
    match language {
        Language::Chinese => &CHINESE,
        Language::English => &ENGLISH,
    }
}

/// One sentence, not yet in any language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    key: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    values: BTreeMap<String, String>,
}

/// The message with this key in the catalogues.
pub fn say(key: &'static str) -> Message {
    Message {
        key: key.to_owned(),
        values: BTreeMap::new(),
    }
}

impl Message {
    /// Gives the placeholder `name` its value, less the login of any web URL in it.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        let value = gitward_host::without_logins(&value.to_string());
        self.values.insert(name.to_owned(), value);
        self
    }

    /// Its words.
    pub fn render(&self, language: Language) -> String {
        self.fill(&self.key, language)
            .unwrap_or_else(|| format!("{} {:?}", self.key, self.values))
    }

    /// The next step, if the catalogue has one for it.
    pub fn hint(&self, language: Language) -> Option<String> {
        self.fill(&format!("{}.hint", self.key), language)
    }

    /// Works in one pass, so that braces inside a value stay as they are.
    fn fill(&self, key: &str, language: Language) -> Option<String> {
        let mut parts = catalogue(language).get(key)?.split('{');
        let mut text = parts.next()?.to_owned();
        for (name, rest) in parts.filter_map(|part| part.split_once('}')) {
            text.extend([self.values.get(name).map_or("", String::as_str), rest]);
        }
        Some(text)
    }
}

/// What there is to say about a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Report(pub Vec<Message>);

impl Report {
    /// Each message with its hint; `None` if there are none.
    pub fn render(&self, language: Language) -> Option<String> {
        let sentences = self
            .0
            .iter()
            .flat_map(|message| [Some(message.render(language)), message.hint(language)]);
        let gap = if language == Language::Chinese {
            ""
        } else {
            " "
        };
        Some(sentences.flatten().collect::<Vec<_>>().join(gap)).filter(|text| !text.is_empty())
    }

    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

impl From<Message> for Report {
    fn from(message: Message) -> Self {
        Self(vec![message])
    }
}
