//! Tips that a relay keeps for good.

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::object::Kind;

use super::{MirrorError, Relay, Remotes, Result};
use crate::git_program;

const KEPT: &str = "refs/gitward/kept/";

/// A value that a ref once had.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tip {
    /// The ref's full name.
    pub name: BString,
    /// What it pointed to.
    pub id: ObjectId,
}

impl Tip {
    /// The ref that keeps it, such as `refs/gitward/kept/heads/main/<id>`. With the id last, `a` and
    /// `a/b` can both be kept, and keeping a tip twice changes nothing.
    pub fn kept_ref(&self) -> BString {
        let name = self.name.strip_prefix(b"refs/").unwrap_or(&self.name);
        let id = format!("/{}", self.id);
        [KEPT.as_bytes(), name, id.as_bytes()].concat().into()
    }
}

impl Remotes {
    /// The tips that the relay in `folder` keeps. It need not be locked.
    pub fn kept_tips(&self, folder: &std::path::Path) -> Result<Vec<Tip>> {
        let all = self.engine.open(folder)?.refs().all()?;
        let tips = all.iter().filter_map(|found| {
            let (name, _) = found
                .name
                .strip_prefix(KEPT.as_bytes())?
                .rsplit_once_str("/")?;
            Some(Tip {
                name: [b"refs/", name].concat().into(),
                id: found.id,
            })
        });
        Ok(tips.collect())
    }
}

impl Relay<'_> {
    /// The tips that it keeps.
    pub fn kept_tips(&self) -> Result<Vec<Tip>> {
        self.remotes.kept_tips(&self.folder)
    }

    /// Keeps all of `tips` or none. It fails unless the relay has the whole of their history.
    pub fn keep(&self, tips: &[Tip]) -> Result<()> {
        let ids: String = tips.iter().map(|tip| format!("{}\n", tip.id)).collect();
        let walk = [
            "rev-list",
            "--objects",
            "--quiet",
            "--stdin",
            "--not",
            "--all",
        ];
        git_program::run(self.command()?.args(walk).input(ids.as_bytes()))?;
        self.edit_kept("update", tips)
    }

    /// Lets git collect whatever only `tip` kept.
    pub fn drop_kept(&self, tip: &Tip) -> Result<()> {
        self.edit_kept("delete", std::slice::from_ref(tip))
    }

    /// The commit that `id` is or tags, if any.
    pub fn commit_of(&self, id: ObjectId) -> Result<Option<ObjectId>> {
        let repo = self.repository()?;
        let object = repo.find_object(id).map_err(MirrorError::relay)?;
        let peeled = object.peel_tags_to_end().map_err(MirrorError::relay)?;
        Ok((peeled.kind == Kind::Commit).then_some(peeled.id))
    }

    fn edit_kept(&self, verb: &str, tips: &[Tip]) -> Result<()> {
        let line = |tip: &Tip| {
            let id = format!(" {}\n", tip.id);
            [verb.as_bytes(), b" ", &tip.kept_ref(), id.as_bytes()].concat()
        };
        let input: Vec<u8> = tips.iter().flat_map(line).collect();
        // The target is about to lose these, so they must outlast a power cut.
        let git = self.command()?.args(["-c", "core.fsync=reference"]);
        git_program::run(git.args(["update-ref", "--stdin"]).input(&input))?;
        Ok(())
    }
}
