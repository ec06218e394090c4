//! Merges in memory, compared with `git merge-tree`.

mod contained;
mod generated;
mod worktree;

use std::collections::BTreeSet;

use gitward_core_git::{MergeSide, Repo};
use gitward_testkit::TestRepo;

fn side<'repo>(repo: &'repo Repo, revision: &str) -> MergeSide<'repo> {
    repo.commit_side(repo.resolve_commit(revision).unwrap())
        .unwrap()
}

fn conflicts(ours: &MergeSide<'_>, theirs: &MergeSide<'_>) -> BTreeSet<String> {
    let paths = ours.conflicts_with(theirs).unwrap();
    paths.iter().map(ToString::to_string).collect()
}

/// What `git merge-tree` says.
struct Verdict {
    paths: BTreeSet<String>,
    /// Whether a folder's rename failed in a way for which git lists no path.
    has_unlisted: bool,
}

/// `None` if git crashes, as it does on a few tangles of folder renames.
fn ask_git(repo: &TestRepo, ours: &str, theirs: &str) -> Option<Verdict> {
    let options = ["--write-tree", "--name-only", "--allow-unrelated-histories"];
    let output = repo.try_git(&[&["merge-tree"], &options[..], &[ours, theirs]].concat());
    output.status.code().filter(|code| *code <= 1)?;
    let text = String::from_utf8(output.stdout).unwrap();
    let listed = text.lines().skip(1).take_while(|line| !line.is_empty());
    Some(Verdict {
        paths: listed
            .map(|path| path.split('~').next().unwrap().to_owned())
            .collect(),
        has_unlisted: text.contains("directory rename split") || text.contains("implicit dir"),
    })
}

/// Numbered lines, with some replaced.
fn lines(replaced: &[(usize, &str)]) -> String {
    let line = |number| match replaced.iter().find(|(at, _)| *at == number) {
        Some((_, text)) => format!("{text}\n"),
        None => format!("line {number}\n"),
    };
    (0..20).map(line).collect()
}
