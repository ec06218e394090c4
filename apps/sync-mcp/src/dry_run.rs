//! Printing what a sync would do.

use gitward_cli_kit::{Failure, print_line, visible};
use gitward_repo_sync::{Mirrors, TargetPlan, say};

use crate::words::{language, text};

/// Goes on past a repository that cannot be planned, and fails if any sync would.
pub fn print_plans(mirrors: &Mirrors, names: &[String], overwrite: bool) -> Result<(), Failure> {
    let mut would_fail = false;
    for name in names {
        let lines = match mirrors.plan_sync(name, overwrite, language()) {
            Ok(plan) => {
                would_fail |= plan.targets.iter().any(|target| target.would_fail);
                plan.targets
                    .iter()
                    .flat_map(|target| lines(name, target))
                    .collect()
            }
            Err(error) => {
                would_fail = true;
                vec![format!(
                    "{name}: {} {}",
                    text(error.message()),
                    error.hint(language())
                )]
            }
        };
        lines
            .iter()
            .try_for_each(|line| print_line(visible(line)))?;
    }
    if would_fail {
        Err(Failure::already_reported())
    } else {
        Ok(())
    }
}

fn lines(name: &str, plan: &TargetPlan) -> Vec<String> {
    let mut details = Vec::new();
    for (verb, list) in plan.changes() {
        let verb = text(verb);
        details.extend(list.lines(language()).map(|name| format!("{verb} {name}")));
    }
    details.extend(plan.message.clone());
    if details.is_empty() {
        details.push(text(say("up_to_date")));
    }
    let indented = details.iter().map(|line| format!("  {line}"));
    [format!("{name} → {}", plan.url)]
        .into_iter()
        .chain(indented)
        .collect()
}
