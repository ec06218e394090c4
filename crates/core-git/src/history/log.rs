//! Listing and searching commits.

use gix::ObjectId;
use gix::objs::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::authors::AuthorSearch;
use super::graph::Number;
use super::order::{Listed, Listing};
use super::pickaxe::Pickaxe;
use super::sketch::Needle;
use super::start::{Start, Tip};
use super::walk::{Bounds, Walk};
use super::{CommitSummary, Mailmap, dates};
use crate::text::is_false;
use crate::{Error, Repo, Result};

const DEFAULT_LIMIT: u32 = 50;
const HIGHEST_LIMIT: u32 = 1000;
/// The object database looks up no shorter prefix.
const SHORTEST_PREFIX: usize = 4;

/// Which commits to list. All the filters that are given must match.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogRequest {
    /// Revision or range (a..b). Default: HEAD, all branches and tags.
    #[serde(rename = "ref")]
    pub revision: Option<String>,
    /// Text in the message, any case.
    pub message: Option<String>,
    /// Text in the author's name or email, any case.
    pub author: Option<String>,
    /// Prefix of the id.
    pub hash: Option<String>,
    /// Commits that change this file or folder.
    pub path: Option<String>,
    /// Commits that add or remove this text (git log -S).
    pub code: Option<String>,
    /// Earliest date, such as 2026-03-01.
    pub since: Option<String>,
    /// Latest date.
    pub until: Option<String>,
    /// Default 50, at most 1000.
    pub limit: Option<u32>,
}

/// The commits that were found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Log {
    /// In git's order.
    pub commits: Vec<CommitSummary>,
    /// Set if some text was not UTF-8.
    #[serde(skip_serializing_if = "is_false")]
    pub lossy: bool,
}

impl Repo {
    /// Lists commits as `git log` does.
    pub fn log(&self, request: &LogRequest) -> Result<Log> {
        let mut limit = checked_limit(request.limit, DEFAULT_LIMIT)?;
        let path = request.path.as_deref().map(|path| self.path(path));
        let bounds = Bounds {
            since: request.since.as_deref().map(dates::since).transpose()?,
            until: request.until.as_deref().map(dates::until).transpose()?,
            path: path.transpose()?,
        };
        let scope = bounds.path.clone().unwrap_or_default();
        let pickaxe = (request.code.as_deref()).map(|code| Pickaxe::new(self, code, scope));
        let pickaxe = pickaxe.transpose()?;
        let mailmap = self.mailmap()?;
        let mut filter = Filter::new(self, request, &mailmap)?;
        let mut start = match request.revision.as_deref() {
            Some("HEAD") if self.refs().head()?.id.is_none() => Start::default(),
            Some(revision) => self.start_of(&self.resolve_range(revision)?)?,
            None => self.start_everywhere()?,
        };
        if let Some(hex) = (filter.hash.as_ref()).filter(|hex| hex.len() >= SHORTEST_PREFIX) {
            let named = self.commits_with_prefix(hex)?;
            limit = limit.min(named.len());
            // These three can hide a commit depending on the way by which it is reached.
            let is_plain =
                start.exclude.is_empty() && bounds.path.is_none() && bounds.since.is_none();
            if let [only] = named[..]
                && is_plain
                && self.is_near_a_tip(only, &start.include)?
            {
                start = only.into();
            }
        }
        let mut listing = Listing::new(self, Walk::from_start(self, &start, bounds)?);
        self.start_warm_up();
        let matching = std::iter::from_fn(|| listing.find(|one| filter.accepts(one)).transpose());
        let found = match pickaxe {
            Some(pickaxe) => pickaxe.select(matching, limit)?,
            None => matching.take(limit).collect::<Result<_>>()?,
        };
        let mut lossy = false;
        let ids = found
            .into_iter()
            .map(|commit| self.objects.graph.id(commit));
        let commits = ids.map(|id| self.summarize(id, &mailmap, &mut lossy));
        Ok(Log {
            commits: commits.collect::<Result<_>>()?,
            lossy,
        })
    }

    /// The newest commit whose message `matches`, among the ancestors of `from` or of any ref.
    pub(crate) fn newest_with_message(
        &self,
        from: Option<ObjectId>,
        matches: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<ObjectId>> {
        let start = match from {
            Some(id) => self.tip(id)?.into(),
            None => self.start_everywhere()?,
        };
        for commit in Walk::from_start(self, &start, Bounds::default())? {
            let id = self.objects.graph.id(commit?);
            if matches(self.objects.read_commit(id)?.message()) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn commits_with_prefix(&self, hex: &str) -> Result<Vec<Tip>> {
        let mut commits = Vec::new();
        for id in self.objects.with_prefix(hex)? {
            if self.objects.header(id)?.kind == Kind::Commit {
                commits.push(self.tip(id)?);
            }
        }
        Ok(commits)
    }
}

pub(super) fn checked_limit(limit: Option<u32>, default: u32) -> Result<usize> {
    match limit.unwrap_or(default) {
        limit @ 1..=HIGHEST_LIMIT => Ok(limit as usize),
        _ => Err(Error::invalid(
            "limit",
            format!("must be from 1 to {HIGHEST_LIMIT}"),
        )),
    }
}

/// The filters that look at one commit at a time.
struct Filter<'a> {
    repo: &'a Repo,
    hash: Option<String>,
    message: Option<Needle>,
    author: Option<AuthorSearch<'a>>,
}

impl<'a> Filter<'a> {
    fn new(repo: &'a Repo, request: &LogRequest, mailmap: &'a Mailmap) -> Result<Self> {
        let hash = request
            .hash
            .as_ref()
            .map(|hex| hex.trim().to_ascii_lowercase());
        if hash
            .iter()
            .any(|hex| !hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
        {
            return Err(Error::invalid("hash", "must be hexadecimal digits"));
        }
        let search = |text| AuthorSearch::new(&repo.objects, mailmap, text);
        Ok(Self {
            repo,
            hash,
            message: request.message.as_deref().map(Needle::new),
            author: request.author.as_deref().map(search).transpose()?,
        })
    }

    #[inline]
    fn accepts(&mut self, Listed { commit, author }: Listed) -> Result<bool> {
        let is_by_author = (self.author.as_mut()).is_none_or(|search| search.accepts(author));
        Ok(is_by_author && self.accepts_id(commit) && self.accepts_message(commit)?)
    }

    fn accepts_id(&self, commit: Number) -> bool {
        self.hash.as_ref().is_none_or(|prefix| {
            let id = self.repo.objects.graph.id(commit);
            (id.hex_to_buf(&mut gix::hash::Kind::hex_buf())).starts_with(prefix)
        })
    }

    fn accepts_message(&self, commit: Number) -> Result<bool> {
        let Some(needle) = &self.message else {
            return Ok(true);
        };
        let objects = &self.repo.objects;
        Ok(needle.may_be_in(&objects.node(commit)?.message)
            && needle.is_in(objects.commit(objects.graph.id(commit))?.message()))
    }
}
