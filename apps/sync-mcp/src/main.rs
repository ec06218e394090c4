//! An MCP server that mirrors git repositories to backups.

use std::process::ExitCode;

use clap::Parser;
use gitward_cli_kit::{Call, Completions, Failure, Person, finish, print_line};
use gitward_mcp_protocol::{CallContext, Server};
use gitward_repo_sync::tools::{key_gate, tools};
use gitward_repo_sync::{Error, Language, Mirrors, Options, TargetPrefix, api_key, say};
use gitward_store::StateDir;

/// Mirrors git repositories to backups, destroying nothing
#[derive(Parser)]
#[command(version)]
enum Cli {
    /// Serve MCP on stdio
    Mcp {
        /// The key that `sync-mcp key` prints
        #[arg(
            long,
            value_name = "KEY",
            env = "GIT_REPO_SYNC_API_KEY",
            hide_env_values = true
        )]
        api_key: Option<String>,
        /// Let this server push to a host and owner, such as example.com/alice
        #[arg(long, value_name = "PREFIX", num_args = 1..)]
        allow_target: Vec<String>,
    },
    /// Print the API key, making it on first use
    Key {
        /// Replace it, which cuts off running servers
        #[arg(long)]
        regenerate: bool,
    },
    /// Let agents send repositories to a host and owner
    AllowTarget {
        /// Such as example.com/alice
        prefix: String,
    },
    Call(Call),
    Completions(Completions),
}

fn main() -> ExitCode {
    finish(match Cli::parse() {
        Cli::Mcp {
            api_key,
            allow_target,
        } => serve(api_key, &allow_target),
        Cli::Key { regenerate } => print_key(regenerate),
        Cli::AllowTarget { prefix } => allow_target(&prefix),
        Cli::Call(call) => call_tool(call),
        Cli::Completions(completions) => completions.run::<Cli>(),
    })
}

fn serve(presented: Option<String>, allowed: &[String]) -> Result<(), Failure> {
    let allowed_targets = allowed
        .iter()
        .map(|typed| parse_prefix(typed))
        .collect::<Result<_, _>>()?;
    let mirrors = open(Options {
        allowed_targets,
        ..Options::default()
    })?;
    let gate = key_gate(api_key(&state()?).map_err(failure)?, presented);
    if gate(None).is_ok() {
        mirrors.resume().map_err(failure)?;
    }
    let server = Server::new(
        env!("CARGO_PKG_NAME"),
        env!("CARGO_PKG_VERSION"),
        tools(&mirrors),
    );
    let served = gitward_transport_stdio::serve(server.gate(gate));
    mirrors.finish();
    served.map_err(Failure::io("serve on stdio"))
}

fn print_key(regenerate: bool) -> Result<(), Failure> {
    let key = api_key(&state()?).map_err(failure)?;
    let value = if regenerate {
        key.regenerate()
    } else {
        key.reveal()
    };
    print_line(value.map_err(failure)?)
}

fn allow_target(typed: &str) -> Result<(), Failure> {
    let (prefix, language) = (parse_prefix(typed)?, Language::for_person());
    let person = Person::at_terminal()
        .ok_or_else(|| failure(Error::NotReady(say("allow_needs_terminal"))))?;
    let question = say("allow_question").with("prefix", &prefix);
    if !person.agrees(question.render(language))? {
        return Err(Failure::new(say("allow_declined").render(language)));
    }
    open(Options::default())?
        .allow_target(&prefix, "command line")
        .map_err(failure)?;
    print_line(say("log_allowed").with("prefix", prefix).render(language))
}

fn call_tool(call: Call) -> Result<(), Failure> {
    let mirrors = open(Options::default())?;
    let context = CallContext::default().with_locale(Language::for_person().code());
    let outcome = call.run(&tools(&mirrors), context);
    mirrors.finish();
    outcome
}

/// Not left to clap, which would echo a mistyped URL together with its password.
fn parse_prefix(typed: &str) -> Result<TargetPrefix, Failure> {
    typed.parse().map_err(|error: Error| {
        let error = error.in_language(Language::for_person());
        Failure::usage(&error).hint(error.hint())
    })
}

fn open(options: Options) -> Result<Mirrors, Failure> {
    Mirrors::open(&state()?, options).map_err(failure)
}

fn state() -> Result<StateDir, Failure> {
    StateDir::from_env().map_err(failure)
}

fn failure(error: impl Into<Error>) -> Failure {
    error.into().in_language(Language::for_person()).into()
}
