//! Reading the arguments: help is in the person's language, and no secret is ever echoed.

use std::collections::BTreeMap;

use clap::{Command, CommandFactory};
use gitward_cli_kit::parse_arguments;
use gitward_repo_sync::Language;

use crate::Cli;
use crate::words::language;

/// The arguments; or else prints the help or the mistake, and exits.
pub fn parse() -> Cli {
    parse_arguments(match language() {
        Language::Chinese => translated(Cli::command(), &chinese()),
        Language::English => Cli::command(),
    })
}

/// Each English help text with its translation.
fn chinese() -> BTreeMap<&'static str, &'static str> {
    serde_json::from_str(include_str!("help.zh.json")).expect("the tests read it")
}

fn translated(command: Command, phrases: &BTreeMap<&str, &'static str>) -> Command {
    let find =
        |english: Option<&clap::builder::StyledStr>| phrases.get(&*english?.to_string()).copied();
    let about = find(command.get_about());
    command
        .about(about)
        .mut_args(|argument| {
            let help = find(argument.get_help());
            argument.help(help)
        })
        .mut_subcommands(|subcommand| translated(subcommand, phrases))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn help_texts(command: &Command) -> BTreeSet<String> {
        let own = command
            .get_arguments()
            .map(clap::Arg::get_help)
            .chain([command.get_about()]);
        let own = own.map(|text| text.unwrap().to_string());
        own.chain(command.get_subcommands().flat_map(help_texts))
            .collect()
    }

    #[test]
    fn every_help_text_is_translated() {
        let known = chinese().into_keys().map(str::to_owned);
        assert_eq!(help_texts(&Cli::command()), known.collect());
    }
}
