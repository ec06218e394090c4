//! The `call` subcommand.

use gitward_mcp_protocol::{CallContext, CallError, ToolSet};
use serde_json::Value;

use crate::{Failure, print_json, print_line};

/// Stands where a client's name would, as in a prompt or a log.
const CLIENT_NAME: &str = "command line";

/// Run one tool, with the same checks as for a client, and print its result
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Call {
    /// The tool's name
    #[arg(required = true)]
    tool: Option<String>,
    /// Its arguments, as a JSON object
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
    /// Print every tool's arguments and results instead, as Markdown
    #[arg(long, conflicts_with = "tool")]
    reference: bool,
}

impl Call {
    /// Prints what a client would get. A tool's error goes to stdout too, with exit code 1; an
    /// unknown tool or text that is not a JSON object is wrong usage.
    pub fn run(self, tools: &ToolSet, context: CallContext) -> Result<(), Failure> {
        let Some(tool) = self.tool.as_deref().filter(|_| !self.reference) else {
            return print_line(tools.reference().trim_end());
        };
        let arguments = self.parse_arguments()?;
        let context = context.with_client_name(CLIENT_NAME);
        let outcome = tools.call(tool, arguments, &context);
        context.connection().close();
        match outcome {
            Ok(text) => print_json(&text),
            Err(CallError::Failed(error)) => {
                print_json(&error.to_json())?;
                Err(Failure::already_reported())
            }
            Err(CallError::UnknownTool(error)) => Err(Failure::usage(&error).hint(error.hint())),
            Err(CallError::Panicked(error)) => Err(error.into()),
        }
    }

    fn parse_arguments(&self) -> Result<Value, Failure> {
        let Some(text) = &self.arguments else {
            return Ok(Value::Null);
        };
        serde_json::from_str(text)
            .map(Value::Object)
            .map_err(|error| {
                Failure::usage(format!("the arguments are not a JSON object: {error}"))
                    .hint(r#"Quote them for the shell, as in '{"name": "value"}'."#)
            })
    }
}
