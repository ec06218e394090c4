//! Which hooks an event sets off, and which of them must wait for which.

use std::collections::HashMap;

use super::schedule::Job;
use super::{Event, HookReport, RunStatus};
use crate::Workspace;
use crate::hooks::{Hook, HookList, Source, Trigger, file};

/// For each of `chosen`, the positions of those among them that it depends on. A hook that is
/// not chosen is not waited for, but passes its own dependencies on.
pub(super) fn dependencies(chosen: &[&Hook], all: &[Hook]) -> Vec<Vec<usize>> {
    let by_id: HashMap<_, _> = all.iter().map(|hook| (&hook.id, hook)).collect();
    let positions: HashMap<_, _> = chosen.iter().map(|hook| &hook.id).zip(0..).collect();
    let needs = |hook: &&Hook| {
        let mut unseen = by_id.clone();
        let (mut pending, mut found) = (vec![*hook], Vec::new());
        while let Some(next) = pending.pop() {
            for name in &next.definition.depends_on {
                if let Some(needed) = unseen.remove(&next.source.id(name)) {
                    match positions.get(&needed.id) {
                        Some(&position) => found.push(position),
                        None => pending.push(needed),
                    }
                }
            }
        }
        found
    };
    chosen.iter().map(needs).collect()
}

impl Workspace {
    /// A failed job for each hook file that is broken.
    pub(super) fn broken_files(&self, list: &HookList, event: &Event) -> Vec<Job> {
        let errors = [
            (Source::Local, &list.local_file_error),
            (Source::Repo, &list.repo_file_error),
        ];
        let job = |(source, error): (Source, &Option<String>)| {
            let reason = format!("none of its hooks can run: {}", error.as_ref()?);
            let mut report = HookReport::waiting(source.id("*"), source.file().to_owned());
            report.end(RunStatus::Failure, reason);
            let text = match source {
                Source::Local => file::read(self.path(), source),
                Source::Repo => self.read_repo_file(event.repo_file),
            };
            let critical = text.map_or(true, |text| may_guard(&text, event.trigger));
            Some(Job::settled(report, critical))
        };
        errors.into_iter().filter_map(job).collect()
    }
}

/// Whether text that cannot be parsed may hold a critical hook for `trigger`. Stopping for every
/// broken file would let one typo make a worktree impossible to remove.
fn may_guard(text: &str, trigger: Trigger) -> bool {
    let count = |word: &str| text.matches(&format!("\"{word}\"")).count();
    let spelt_right: usize = Trigger::ALL.iter().map(|known| count(known.as_str())).sum();
    let some_misspelt = count("trigger") > spelt_right;
    text.contains("critical") && (some_misspelt || text.contains(trigger.as_str()))
}
