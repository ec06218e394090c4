//! What each part of a revision means.
//!
//! gix parses the syntax. The meaning is given here, because gix's own resolver cannot see reftable
//! refs and keeps caches that can go stale.

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::Kind;
use gix::revision::plumbing::spec::parse::delegate::{
    PeelTo, PrefixHint, ReflogLookup, SiblingBranch, Traversal,
};
use gix::revision::plumbing::spec::{self, parse::delegate};

use super::Refs;
use crate::{Error, Repo, RepoPath, Result};

const LONGEST_REVISION: usize = 4096;

/// Follows the parser step by step.
pub(super) struct Resolver<'a> {
    repo: &'a Repo,
    refs: Refs<'a>,
    revision: &'a str,
    pub kind: Option<spec::Kind>,
    pub ends: [Option<ObjectId>; 2],
    /// The ref that the end being read was named by, for `@{...}` to refer to.
    named: Option<BString>,
    /// Why the latest step failed; the parser's error type cannot carry it.
    failure: Option<Error>,
}

impl<'a> Resolver<'a> {
    pub fn run(repo: &'a Repo, revision: &'a str) -> Result<Self> {
        if revision.is_empty() || revision.starts_with('-') || revision.len() > LONGEST_REVISION {
            let problem = format!("must be 1 to {LONGEST_REVISION} bytes, and not start with `-`");
            return Err(Error::invalid("revision", problem));
        }
        let mut resolver = Self {
            repo,
            refs: repo.refs(),
            revision,
            kind: None,
            ends: [None; 2],
            named: None,
            failure: None,
        };
        if spec::parse(revision.into(), &mut resolver).is_ok() {
            return Ok(resolver);
        }
        let failure = resolver.failure.take();
        Err(failure.unwrap_or_else(|| resolver.unusable("git has no such syntax")))
    }

    pub fn unusable(&self, problem: impl Into<String>) -> Error {
        Error::UnknownRevision {
            revision: self.revision.to_owned(),
            problem: problem.into(),
        }
    }

    /// The index of the end being read.
    fn end(&self) -> usize {
        use spec::Kind::{RangeBetween, ReachableToMergeBase};
        usize::from(matches!(
            self.kind,
            Some(RangeBetween | ReachableToMergeBase)
        ))
    }

    fn current(&self) -> Result<ObjectId> {
        self.ends[self.end()].ok_or_else(|| self.unusable("it names nothing to start from"))
    }

    pub fn peel(&self, id: ObjectId, kind: Kind) -> Result<ObjectId> {
        let peeled = self.repo.objects.peel_to(id, kind)?;
        peeled.ok_or_else(|| self.unusable(format!("it is not a {kind}")))
    }

    /// Stores the outcome of a step.
    fn step(&mut self, outcome: Result<ObjectId>) -> gix::Result {
        match outcome {
            Ok(id) => {
                self.ends[self.end()] = Some(id);
                self.failure = None;
                Ok(())
            }
            Err(error) => {
                // A hex word is tried as an id and then as a ref; the first complaint says more.
                self.failure.get_or_insert(error);
                Err(gix::Error::from_error(std::fmt::Error))
            }
        }
    }

    fn by_name(&mut self, name: &BStr) -> Result<ObjectId> {
        let (full, id) = self.refs.search(name)?.ok_or_else(|| {
            self.unusable(match name == "HEAD" {
                true => "the branch has no commit yet".to_owned(),
                false => format!("there is no branch, tag or commit {name}"),
            })
        })?;
        self.named = Some(full);
        Ok(id)
    }

    /// The name that the end being read starts with, as it was typed.
    fn typed_name(&self) -> &'a str {
        let mut rest = self.revision.trim_start_matches('^');
        if self.end() == 1 {
            rest = rest
                .split_once("..")
                .map_or(rest, |(_, second)| second.trim_start_matches('.'));
        }
        let ends = ["..", "@{", "~", "^", ":"]
            .into_iter()
            .filter_map(|sign| rest.find(sign));
        &rest[..ends.min().unwrap_or(rest.len())]
    }

    /// The parser sees an id in names such as `1004-fix` too. For git, a ref comes first, and the
    /// only longer form is that of `git describe`.
    fn by_prefix(&mut self, prefix: gix::hash::Prefix) -> Result<ObjectId> {
        let (hex, name) = (prefix.to_string(), self.typed_name());
        let is_bare = name.eq_ignore_ascii_case(&hex);
        if !is_bare || hex.len() != self.repo.config.hash.len_in_hex() {
            let is_described = name.to_ascii_lowercase().ends_with(&format!("-g{hex}"));
            let named = self.by_name(name.into());
            if named.is_ok() || !(is_bare || is_described) {
                return named;
            }
        }
        let mut found = self.repo.objects.with_prefix(&hex)?;
        if found.len() > 1 {
            found.retain(|id| self.peel(*id, Kind::Commit).is_ok());
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(self.unusable(format!("there is no branch, tag or commit {hex}"))),
            _ => Err(self.unusable(format!("several commits start with {hex}"))),
        }
    }

    /// The ref that a suffix such as `@{1}` applies to; with none, the current branch.
    fn subject(&mut self) -> Result<BString> {
        match self.named.take() {
            Some(name) => Ok(name),
            None => Ok(self.refs.follow("HEAD".into())?.0),
        }
    }

    fn logged(&mut self, query: ReflogLookup) -> Result<ObjectId> {
        let name = self.subject()?;
        let log = self.refs.log(name.as_bstr())?;
        let before_first = log
            .first()
            .map(|first| first.old)
            .filter(|id| !id.is_null());
        let mut newest_first = log.iter().rev();
        let found = match query {
            ReflogLookup::Entry(0) => self.refs.find(&name)?,
            ReflogLookup::Entry(back) => newest_first.map(|e| e.new).chain(before_first).nth(back),
            ReflogLookup::Date(time) => (newest_first.find(|entry| entry.seconds <= time.seconds))
                .map(|entry| entry.new)
                .or(before_first)
                .or(log.first().map(|first| first.new)),
        };
        found.ok_or_else(|| self.unusable(format!("the reflog of {name} is not that long")))
    }

    fn checked_out_before(&mut self, back: usize) -> Result<ObjectId> {
        let log = self.refs.log("HEAD".into())?;
        let mut left = log.iter().rev().filter_map(|entry| {
            let moved = entry.message.strip_prefix(b"checkout: moving from ")?;
            Some((moved.split_once_str(" to ")?.0, entry.old))
        });
        let (name, id) = (left.nth(back.saturating_sub(1)))
            .ok_or_else(|| self.unusable("there have not been that many checkouts"))?;
        match ObjectId::from_hex(name) {
            Ok(_) => Ok(id),
            Err(_) => self.by_name(name.as_bstr()),
        }
    }

    fn tracked(&mut self, kind: SiblingBranch) -> Result<ObjectId> {
        let subject = self.subject()?;
        let (branch, _) = self.refs.follow(subject)?;
        let tracked = match kind {
            SiblingBranch::Upstream => self.refs.upstream(&branch),
            SiblingBranch::Push => self.pushed_to(branch.as_bstr()),
        };
        let tracked = tracked.ok_or_else(|| self.unusable(format!("{branch} tracks no branch")))?;
        self.by_name(tracked.as_bstr())
    }

    fn pushed_to(&self, branch: &BStr) -> Option<BString> {
        let config = self.repo.config.gix();
        let direction = gix::remote::Direction::Push;
        let tracking =
            config.branch_remote_tracking_ref_name(branch.try_into().ok()?, direction)?;
        Some(tracking.ok()?.into_inner())
    }

    fn ancestor(&self, traversal: Traversal) -> Result<ObjectId> {
        let mut id = self.peel(self.current()?, Kind::Commit)?;
        let (parent, steps) = match traversal {
            Traversal::NthParent(nth) => (nth.saturating_sub(1), nth.min(1)),
            Traversal::NthAncestor(steps) => (0, steps),
        };
        for _ in 0..steps {
            id = *(self.repo.parents(id)?.get(parent))
                .ok_or_else(|| self.unusable("there is no such parent"))?;
        }
        Ok(id)
    }

    fn peeled(&self, to: PeelTo<'_>) -> Result<ObjectId> {
        let id = self.current()?;
        match to {
            PeelTo::ObjectKind(kind) => self.peel(id, kind),
            PeelTo::ValidObject => Ok(id),
            PeelTo::RecursiveTagObject => Ok(self.repo.objects.peel_tags(id)?.0),
            PeelTo::Path(path) => {
                let tree = self.peel(id, Kind::Tree)?;
                let entry = self
                    .repo
                    .objects
                    .entry_at(tree, &RepoPath::from_git(path))?;
                let entry = entry.ok_or_else(|| self.unusable(format!("it has no {path}")))?;
                Ok(entry.id)
            }
        }
    }

    fn by_message(&self, pattern: &BStr, negated: bool) -> Result<ObjectId> {
        let pattern = regex::bytes::Regex::new(&pattern.to_str_lossy())
            .map_err(|_| self.unusable("its pattern is not a regular expression"))?;
        let start = self.ends[self.end()].map(|id| self.peel(id, Kind::Commit));
        let matches = |message: &[u8]| pattern.is_match(message) != negated;
        let found = self.repo.newest_with_message(start.transpose()?, matches)?;
        found.ok_or_else(|| self.unusable("no commit message matches"))
    }
}

impl delegate::Revision for Resolver<'_> {
    fn find_ref(&mut self, name: &BStr) -> gix::Result {
        let outcome = self.by_name(name);
        self.step(outcome)
    }

    fn disambiguate_prefix(
        &mut self,
        prefix: gix::hash::Prefix,
        _: Option<PrefixHint<'_>>,
    ) -> gix::Result {
        let outcome = self.by_prefix(prefix);
        self.step(outcome)
    }

    fn reflog(&mut self, query: ReflogLookup) -> gix::Result {
        let outcome = self.logged(query);
        self.step(outcome)
    }

    fn nth_checked_out_branch(&mut self, back: usize) -> gix::Result {
        let outcome = self.checked_out_before(back);
        self.step(outcome)
    }

    fn sibling_branch(&mut self, kind: SiblingBranch) -> gix::Result {
        let outcome = self.tracked(kind);
        self.step(outcome)
    }
}

impl delegate::Navigate for Resolver<'_> {
    fn traverse(&mut self, traversal: Traversal) -> gix::Result {
        self.step(self.ancestor(traversal))
    }

    fn peel_until(&mut self, to: PeelTo<'_>) -> gix::Result {
        self.step(self.peeled(to))
    }

    fn find(&mut self, pattern: &BStr, negated: bool) -> gix::Result {
        self.step(self.by_message(pattern, negated))
    }

    fn index_lookup(&mut self, _: &BStr, _: u8) -> gix::Result {
        self.step(Err(self.unusable("it names a file in the index")))
    }
}

impl delegate::Kind for Resolver<'_> {
    fn kind(&mut self, kind: spec::Kind) -> gix::Result {
        self.kind = Some(kind);
        self.named = None;
        Ok(())
    }
}

impl spec::parse::Delegate for Resolver<'_> {
    fn done(&mut self) -> gix::Result {
        Ok(())
    }
}
