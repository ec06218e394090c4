//! Saving and bringing back an unfinished merge, rebase, cherry-pick, revert or am.

use std::collections::{BTreeMap, BTreeSet};

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use super::files::{self, Disk};
use super::manifest::{Bytes, Id};
use super::plumbing::Plumbing;
use super::refs::{RefValues, read_values, write_values};
use super::vault::Vault;
use super::{ChangeError, Result};
use crate::cache::Sources;
use crate::state_folder::StateFolder;
use crate::worktree::disk::{Folder, Kind};
use crate::{Error, Repo, RepoPath};

const FILES: [&str; 5] = [
    "MERGE_HEAD",
    "MERGE_MODE",
    "MERGE_MSG",
    "MERGE_RR",
    "SQUASH_MSG",
];
const FOLDERS: [&str; 3] = ["rebase-apply", "rebase-merge", "sequencer"];
/// These are files too, but not with reftable.
const REFS: [&str; 6] = [
    "AUTO_MERGE",
    "CHERRY_PICK_HEAD",
    "MERGE_AUTOSTASH",
    "ORIG_HEAD",
    "REBASE_HEAD",
    "REVERT_HEAD",
];
/// git leaves these behind, and lets their objects be pruned.
const LEFTOVERS: [&str; 3] = ["AUTO_MERGE", "ORIG_HEAD", "REBASE_HEAD"];
const LABELS: &str = "refs/rewritten/";
const STEP_LISTS: [&str; 4] = ["/git-rebase-todo", "/done", "/current-fixups", "/todo"];
const SHORTEST_ID: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedOperation {
    /// By their paths in the git folder.
    files: BTreeMap<Bytes, Id>,
    refs: RefValues,
    /// The commits that the files name.
    mentioned: Vec<Id>,
}

impl SavedOperation {
    /// Reads the state, and with a `vault`, saves it.
    pub fn take(repo: &Repo, vault: Option<&Vault>) -> Result<Self> {
        let git_dir = &repo.location.git_dir;
        let (mut disk, mut files) = (Disk::new(git_dir), BTreeMap::new());
        let mut mentioned = BTreeSet::new();
        for top in FILES.into_iter().chain(FOLDERS) {
            for (path, _) in disk.walk(top.as_bytes())?.files {
                let read = Folder::open_below(git_dir, &path.0)
                    .and_then(|opened| opened.map(|file| file.into_bytes()).transpose());
                let failed = |error| Error::io(&path.to_path().on_disk(git_dir), error);
                let content = read.map_err(failed)?.unwrap_or_default();
                for hex in ids_in(&path.0, &content) {
                    mentioned.extend(repo.objects.with_prefix(&hex.to_str_lossy())?);
                }
                files.insert(path, Id::of(&content, repo, vault)?);
            }
        }
        mentioned.retain(|id| repo.objects.commit(*id).is_ok());
        let labels = repo.refs().list(LABELS, &mut Sources::default())?;
        let names = REFS.map(BString::from).into_iter();
        let mut refs = read_values(repo, names.chain(labels.into_iter().map(|it| it.name)))?;
        refs.retain(|_, id| id.is_some());
        Ok(Self {
            files,
            refs,
            mentioned: mentioned.into_iter().map(Id).collect(),
        })
    }

    /// The commits and trees that it names, each with whether it is needed to go on.
    pub fn tips(&self) -> impl Iterator<Item = (ObjectId, bool)> {
        let named = self.refs.iter().filter_map(|(name, id)| {
            Some(((*id)?.0, !LEFTOVERS.iter().any(|left| name.0 == *left)))
        });
        named.chain(self.mentioned.iter().map(|id| (id.0, true)))
    }

    pub fn contents(&self) -> impl Iterator<Item = ObjectId> {
        self.files.values().map(|id| id.0)
    }

    /// Whether both are at the same point of the same operation, or have none.
    pub fn is_at_same_point(&self, other: &Self) -> bool {
        let needed = |(_, needed): &(ObjectId, bool)| *needed;
        self.files == other.files && self.tips().filter(needed).eq(other.tips().filter(needed))
    }

    /// Replaces `now`, which is the state on disk.
    pub fn restore(&self, now: &Self, vault: &Vault, git: &Plumbing<'_>) -> Result<()> {
        let git_dir = &git.repo.location.git_dir;
        for path in now.files.keys().filter(|it| !self.files.contains_key(*it)) {
            files::remove(git_dir, path)?;
        }
        for (path, id) in &self.files {
            if now.files.get(path) != Some(id) {
                files::write(git_dir, path, &files::File::plain(*id), vault)?;
            }
        }
        // To git, even an empty folder means that an operation is under way.
        for name in FOLDERS {
            let (folder, scope) = (git_dir.join(name), RepoPath::from_git(name));
            let exists = Disk::new(git_dir).kind(name.as_bytes())? == Some(Kind::Folder);
            if exists && !self.files.keys().any(|path| scope.contains(&path.0)) {
                std::fs::remove_dir_all(&folder).map_err(ChangeError::writing(&folder))?;
            }
        }
        let mut wanted: RefValues = now.refs.keys().map(|name| (name.clone(), None)).collect();
        for (name, id) in &self.refs {
            let id = id.filter(|id| git.repo.objects.header(id.0).is_ok());
            wanted.insert(name.clone(), id);
        }
        write_values(&wanted, &now.refs, git)
    }
}

/// The words of a state file that stand for commits, whether whole or abbreviated.
fn ids_in<'a>(path: &[u8], content: &'a [u8]) -> Vec<&'a [u8]> {
    let is_id = |word: &&[u8]| word.len() >= SHORTEST_ID && word.iter().all(u8::is_ascii_hexdigit);
    let lists_steps = STEP_LISTS.iter().any(|name| path.ends_with_str(name));
    let mut ids = Vec::new();
    for line in content.lines() {
        let mut words = line.fields_with(|gap| gap.is_ascii_whitespace());
        if lists_steps {
            let count = match words.next() {
                None | Some(b"exec" | b"x" | [b'#', ..]) => 0,
                Some(b"merge" | b"m") => usize::MAX,
                Some(_) => 1,
            };
            let arguments = (words.take_while(|word| *word != b"#")).filter(|it| it[0] != b'-');
            ids.extend(arguments.take(count).filter(is_id));
        } else if line.iter().all(|it| it.is_ascii_hexdigit() || *it == b' ') {
            // Counters such as `end` are shorter than any id that git writes.
            ids.extend(words.filter(|word| word.len() >= 7));
        }
    }
    ids
}

/// The commits that stay on the branch whether the operation is finished or aborted. Without them,
/// rewriting a repository's only branch would copy all of its history.
pub(super) fn common_ground(repo: &Repo) -> Result<Vec<ObjectId>> {
    let (state, refs) = (repo.state_folder(), repo.refs());
    let id_in = |folder: &str, name| state.folder(folder)?.ids(name).pop();
    let in_rebase = |name| id_in("rebase-merge", name).or_else(|| id_in("rebase-apply", name));
    let is_am = |folder: StateFolder| folder.has("applying");
    let head = refs.head()?.id;
    let ends = if let Some(onto) = in_rebase("onto") {
        in_rebase("orig-head").zip(Some(onto))
    } else if state.folder("rebase-apply").is_some_and(is_am) {
        refs.find("ORIG_HEAD")?.zip(head)
    } else if repo.single_step()?.is_some() {
        id_in("sequencer", "head").or(head).zip(head)
    } else {
        None
    };
    let bases = ends.and_then(|(aborted, finished)| repo.merge_bases(aborted, finished).ok());
    Ok(bases.unwrap_or_default())
}
