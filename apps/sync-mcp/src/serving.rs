//! Serving agents, and what they are let in with.

use gitward_cli_kit::{Call, Failure, Person, print_line, print_note};
use gitward_mcp_protocol::{CallContext, Server};
use gitward_repo_sync::tools::{key_gate, tools};
use gitward_repo_sync::{Error, Mirrors, Options, TargetPrefix, api_key, say};

use crate::words::{failure, language, tell, text};
use crate::{OPERATOR, state, with_mirrors};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve MCP on stdio
    Mcp {
        /// The key that `sync-mcp key` prints
        #[arg(long, value_name = "KEY")]
        #[arg(env = gitward_repo_sync::KEY_VARIABLE, hide_env_values = true)]
        api_key: Option<String>,
        /// Let this server push to a host and owner, such as example.com/alice
        #[arg(long, value_name = "PREFIX", num_args = 1.., value_parser = parse_prefix)]
        allow_target: Vec<TargetPrefix>,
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
        #[arg(value_parser = parse_prefix)]
        prefix: TargetPrefix,
    },
    Call(Call),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Mcp {
                api_key,
                allow_target,
            } => {
                let options = Options {
                    allowed_targets: allow_target,
                    ..Options::default()
                };
                with_mirrors(options, |mirrors| serve(mirrors, api_key))
            }
            Self::Key { regenerate } => print_key(regenerate),
            Self::AllowTarget { prefix } => allow_target(&prefix),
            Self::Call(call) => with_mirrors(Options::default(), |mirrors| {
                let context = CallContext::default().with_locale(language().code());
                call.run(&tools(mirrors), context)
            }),
        }
    }
}

fn serve(mirrors: &Mirrors, presented: Option<String>) -> Result<(), Failure> {
    let gate = key_gate(api_key(&state()?).map_err(failure)?, presented);
    if gate(None).is_ok() {
        mirrors.resume().map_err(failure)?;
    }
    let (name, version) = (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    let server = Server::new(name, version, tools(mirrors)).gate(gate);
    gitward_transport_stdio::serve(server).map_err(Failure::io("serve on stdio"))
}

fn print_key(regenerate: bool) -> Result<(), Failure> {
    let key = api_key(&state()?).map_err(failure)?;
    let value = if regenerate {
        key.regenerate()
    } else {
        key.reveal()
    };
    print_line(value.map_err(failure)?)?;
    if regenerate {
        print_note(text(say("key_regenerated")));
    }
    Ok(())
}

fn allow_target(prefix: &TargetPrefix) -> Result<(), Failure> {
    let person = Person::at_terminal()
        .ok_or_else(|| failure(Error::NotReady(say("allow_needs_terminal"))))?;
    if !person.agrees(text(say("allow_question").with("prefix", prefix)))? {
        return Err(Failure::new(text(say("allow_declined"))));
    }
    with_mirrors(Options::default(), |mirrors| {
        mirrors.allow_target(prefix, OPERATOR).map_err(failure)
    })?;
    tell(say("log_allowed").with("prefix", prefix))
}

fn parse_prefix(typed: &str) -> Result<TargetPrefix, String> {
    typed
        .parse()
        .map_err(|error: Error| format!("{} {}", text(error.message()), error.hint(language())))
}
