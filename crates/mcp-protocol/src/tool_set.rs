//! A list of tools, and the one way to call them.

use std::panic::{self, AssertUnwindSafe};

use rmcp::model::{self, ToolAnnotations};
use serde_json::Value;

use crate::fault::{self, Fault};
use crate::{CallContext, CallError, Tool, ToolError, reference, schema};

type Translate = dyn Fn(Option<&str>, &str) -> Option<String> + Send + Sync;

/// Tools in the order that they are listed. Collect it from [`Tool`]s.
#[derive(Default)]
pub struct ToolSet {
    tools: Vec<Tool>,
    translate: Option<Box<Translate>>,
}

impl FromIterator<Tool> for ToolSet {
    fn from_iter<I: IntoIterator<Item = Tool>>(tools: I) -> Self {
        tools.into_iter().fold(Self::default(), Self::with)
    }
}

impl ToolSet {
    /// Adds a tool.
    ///
    /// # Panics
    ///
    /// If the set already has a tool of that name.
    #[must_use]
    pub fn with(mut self, tool: Tool) -> Self {
        let name = tool.declared.name;
        assert!(self.find(name).is_none(), "two tools are named `{name}`");
        self.tools.push(tool);
        self
    }

    /// Adds the tools of `other`, and its translation if this set has none.
    ///
    /// # Panics
    ///
    /// If both have a tool of the same name.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.translate = self.translate.or(other.translate);
        other.tools.into_iter().fold(self, Self::with)
    }

    /// Renders the set's words through `translate(locale, key)`; `None` keeps the English.
    ///
    /// | Key | Stands for |
    /// |---|---|
    /// | `tool.NAME.title`, `tool.NAME.description` | A tool's title and description |
    /// | `tool.NAME.argument.PATH` | An argument's description, such as `targets.url` |
    /// | `protocol.KIND.message`, `protocol.KIND.hint` | This crate's errors, with `{placeholders}` |
    ///
    /// [`phrases`](Self::phrases) lists them all. A handler words its own results and errors, from
    /// [`CallContext::locale`].
    #[must_use]
    pub fn translated(
        mut self,
        translate: impl Fn(Option<&str>, &str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.translate = Some(Box::new(translate));
        self
    }

    /// Every translation key with its English text, to check a catalogue against.
    pub fn phrases(&self) -> Vec<(String, String)> {
        let mut phrases = Vec::new();
        for tool in &self.tools {
            describe(tool, |key, english| {
                phrases.push((key.to_owned(), english.clone()));
            });
        }
        let errors = fault::ALL.iter().flat_map(fault::Kind::phrases);
        phrases.extend(errors.map(|(key, english)| (key, english.to_owned())));
        phrases
    }

    /// The tools' names.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.tools.iter().map(|tool| tool.declared.name)
    }

    /// The `tools` of a `tools/list` result.
    pub fn list(&self, locale: Option<&str>) -> Vec<model::Tool> {
        let reword = |key: &str, text: &mut String| {
            if let Some(translation) = self.translation(locale, key) {
                *text = translation;
            }
        };
        (self.tools.iter().map(|tool| describe(tool, reword))).collect()
    }

    /// Runs a tool on this thread, with every check that a client's call gets, and gives the result
    /// text. `arguments` is an object, or null for none.
    pub fn call(
        &self,
        name: &str,
        arguments: Value,
        call: &CallContext,
    ) -> Result<String, CallError> {
        let render = |fault| self.render(&fault, call.locale());
        let Some(tool) = self.find(name) else {
            let known = self.names().collect::<Vec<_>>().join(", ");
            let fault = Fault::new(&fault::UNKNOWN_TOOL).with("name", name);
            return Err(CallError::UnknownTool(render(fault.with("known", known))));
        };
        match panic::catch_unwind(AssertUnwindSafe(|| tool.call(arguments, call, render))) {
            Ok(outcome) => outcome.map_err(CallError::Failed),
            Err(_) => {
                let fault =
                    Fault::new(&fault::INTERNAL).with("reason", format!("`{name}` panicked"));
                Err(CallError::Panicked(render(fault)))
            }
        }
    }

    /// A Markdown section per tool, each under a `##` heading, with its arguments and result fields.
    /// An index comes first, then the arguments that many tools share. No shape is spelled out twice.
    pub fn reference(&self) -> String {
        reference::render(&self.tools)
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.declared.name == name)
    }

    pub(crate) fn render(&self, fault: &Fault, locale: Option<&str>) -> ToolError {
        fault.render(|key| self.translation(locale, key))
    }

    fn translation(&self, locale: Option<&str>, key: &str) -> Option<String> {
        self.translate.as_ref()?(locale, key)
    }
}

/// A tool as clients see it, after `reword` has had each of its phrases with its key.
fn describe(tool: &Tool, mut reword: impl FnMut(&str, &mut String)) -> model::Tool {
    let declared = &tool.declared;
    let prefix = format!("tool.{}", declared.name);
    let (mut title, mut description) = (declared.title.clone(), declared.description.clone());
    let mut input = tool.input_schema().clone();
    reword(&format!("{prefix}.title"), &mut title);
    reword(&format!("{prefix}.description"), &mut description);
    schema::each_description(&mut input, &format!("{prefix}.argument"), &mut reword);

    let annotations = ToolAnnotations::new()
        .read_only(declared.annotations.read_only)
        .destructive(declared.annotations.destructive)
        .idempotent(declared.annotations.idempotent)
        .open_world(declared.annotations.open_world);
    model::Tool::new(declared.name, description, input)
        .with_title(title)
        .with_annotations(annotations)
}
