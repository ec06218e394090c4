//! Everything about a worktree that undoing a change has to bring back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::TestRepo;

/// Where git keeps an unfinished operation, besides [`OPERATION_REFS`].
const OPERATION_FILES: [&str; 7] = [
    "MERGE_HEAD",
    "MERGE_MODE",
    "MERGE_MSG",
    "MERGE_AUTOSTASH",
    "rebase-apply",
    "rebase-merge",
    "sequencer",
];
const OPERATION_REFS: [&str; 4] = [
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "REBASE_HEAD",
    "ORIG_HEAD",
];
/// Assume-unchanged, intent-to-add and skip-worktree, as `git ls-files --debug` numbers them.
const INDEX_FLAGS: u32 = 1 << 15 | 1 << 29 | 1 << 30;

/// A worktree's refs, stash list, index, files and unfinished operation, as git and the disk tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    facts: BTreeMap<String, String>,
}

impl Snapshot {
    /// Reads the worktree, changing nothing.
    pub fn of(repo: &TestRepo) -> Self {
        let mut snapshot = Self {
            facts: BTreeMap::new(),
        };
        snapshot.add_refs(repo);
        snapshot.add_index(repo);
        snapshot.add_files("file", repo.path(), repo.path());
        let git_dir = PathBuf::from(repo.git(&["rev-parse", "--absolute-git-dir"]));
        for name in OPERATION_FILES {
            snapshot.add_files("operation", &git_dir, &git_dir.join(name));
        }
        snapshot
    }

    /// Leaves out the stash list, which expiring every reflog destroys.
    #[must_use]
    pub fn without_stash(mut self) -> Self {
        self.facts.retain(|name, _| !name.contains("refs/stash"));
        self
    }

    /// Panics, naming each difference, unless `now` is the same.
    #[track_caller]
    pub fn assert_same(&self, now: &Self) {
        let names: BTreeSet<_> = self.facts.keys().chain(now.facts.keys()).collect();
        let differences: Vec<_> = (names.into_iter())
            .map(|name| (name, self.facts.get(name), now.facts.get(name)))
            .filter(|(_, was, is)| was != is)
            .map(|(name, was, is)| format!("{name}\n  was {was:?}\n  is  {is:?}"))
            .collect();
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    }

    fn add_refs(&mut self, repo: &TestRepo) {
        let ask = |args: &[&str]| String::from_utf8(repo.try_git(args).stdout).unwrap();
        let refs = repo.git(&["for-each-ref", "--format=%(refname) %(objectname)"]);
        for (name, id) in refs.lines().filter_map(|line| line.split_once(' ')) {
            self.facts.insert(name.into(), id.into());
        }
        let stashes = ask(&["stash", "list", "--format=%H %gs"]);
        self.facts.insert("list of refs/stash".into(), stashes);
        (self.facts).insert("branch".into(), ask(&["symbolic-ref", "--quiet", "HEAD"]));
        for name in ["HEAD"].into_iter().chain(OPERATION_REFS) {
            (self.facts).insert(
                name.into(),
                ask(&["rev-parse", "--quiet", "--verify", name]),
            );
        }
    }

    fn add_index(&mut self, repo: &TestRepo) {
        let listing = repo.git(&["ls-files", "--stage", "--debug"]);
        let mut entry = ("", "");
        for line in listing.lines() {
            if !line.starts_with(' ') {
                entry = line.split_once('\t').unwrap();
            } else if let Some((_, flags)) = line.split_once("flags: ") {
                let flags = u32::from_str_radix(flags, 16).unwrap() & INDEX_FLAGS;
                let stages = self.facts.entry(format!("index {}", entry.1)).or_default();
                stages.push_str(&format!("[{} flags {flags:x}]", entry.0));
            }
        }
    }

    fn add_files(&mut self, label: &str, root: &Path, top: &Path) {
        let walk = WalkDir::new(top).into_iter();
        for found in walk.filter_entry(|e| e.file_name() != ".git").flatten() {
            let path = found.path();
            let content = match path.read_link() {
                Ok(target) => format!("link to {target:?}"),
                Err(_) if path.is_dir() => continue,
                Err(_) => {
                    let permissions = found.metadata().unwrap().permissions();
                    format!("{permissions:?} {}", fs::read(path).unwrap().escape_ascii())
                }
            };
            let name = path.strip_prefix(root).unwrap();
            self.facts.insert(format!("{label} {name:?}"), content);
        }
    }
}
