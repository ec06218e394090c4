//! The branch that a repository's work is measured against.

use gix::ObjectId;
use gix::bstr::ByteSlice;

use crate::refs::short_name;
use crate::{Repo, Result};

impl Repo {
    /// The default branch's short name and commit.
    ///
    /// It is the first that exists of: the branch that `origin/HEAD` names, locally or else on the
    /// remote; a bare repository's `HEAD`; `init.defaultBranch`; `main`; `master`; and the branch
    /// of the main worktree.
    pub fn default_branch(&self) -> Result<Option<(String, ObjectId)>> {
        let refs = self.refs();
        let local = |name: &[u8]| [b"refs/heads/", name].concat();
        let (remote, _) = refs.follow("refs/remotes/origin/HEAD".into())?;
        let followed = remote.strip_prefix(b"refs/remotes/origin/").map(local);
        let main = self.main_location();
        let checked_out = self.refs_at(&main).head()?.branch.map(Vec::from);
        let candidates = [
            followed,
            Some(remote.into()),
            checked_out.clone().filter(|_| main.root.is_none()),
            (self.config.string("init.defaultBranch")).map(|name| local(&name)),
            Some(local(b"main")),
            Some(local(b"master")),
            checked_out,
        ];
        for name in candidates.into_iter().flatten() {
            if let Some(id) = refs.find(&name)? {
                return Ok(Some((short_name(&name).to_str_lossy().into_owned(), id)));
            }
        }
        Ok(None)
    }
}
