//! The commits that changed some lines, as `git log -L`.

mod patch;
mod ranges;

use foldhash::HashMap;
use gix::bstr::ByteSlice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::ranges::Ranges;
use super::graph::Number;
use super::log::checked_limit;
use super::version::Version;
use super::walk::{Bounds, Walk};
use super::{CommitSummary, line_range};
use crate::diff::Renames;
use crate::diff::lines::{self, Hunk, Style};
use crate::text::{decode, is_false};
use crate::{Error, Repo, Result};

const DEFAULT_LIMIT: u32 = 20;

/// Which lines to follow.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LineHistoryRequest {
    /// The file.
    pub path: String,
    /// First line, from 1, as numbered at ref.
    pub start_line: u32,
    /// Last line.
    pub end_line: u32,
    /// Revision or range. Default: HEAD.
    #[serde(rename = "ref")]
    pub revision: Option<String>,
    /// Default 20, at most 1000.
    pub limit: Option<u32>,
}

/// The commits that changed the lines.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LineHistory {
    /// Children before parents.
    pub commits: Vec<LineChange>,
    /// Set if some text was not UTF-8.
    #[serde(skip_serializing_if = "is_false")]
    pub lossy: bool,
}

/// A commit, and what it did to the lines.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LineChange {
    /// The commit.
    #[serde(flatten)]
    pub commit: CommitSummary,
    /// Those lines before and after. Empty for a merge.
    pub patch: String,
}

/// Lines that are being followed in one version of a file.
#[derive(Clone)]
struct Tracked {
    version: Version,
    ranges: Ranges,
}

/// Merges of renamed files can leave one commit with lines in several.
type TrackedFiles = SmallVec<[Tracked; 1]>;

/// One file's step from a commit to a parent.
struct Step {
    /// The lines as the parent has them; `None` if it lacks the file.
    before: Option<Tracked>,
    /// The changes that reach into the lines.
    touching: Vec<Hunk>,
}

impl Repo {
    /// Follows a range of lines back through history, across renames.
    pub fn line_history(&self, request: &LineHistoryRequest) -> Result<LineHistory> {
        let limit = checked_limit(request.limit, DEFAULT_LIMIT)?;
        let path = self.path(&request.path)?;
        let range = self.resolve_range(request.revision.as_deref().unwrap_or("HEAD"))?;
        let [tip] = range.include[..] else {
            return Err(Error::invalid(
                "ref",
                "must have one newest commit to start from",
            ));
        };
        let version = self.required_version(tip, &path)?;
        let total = self.objects.blob(version.entry.id)?.0.lines().count();
        let ranges = line_range::checked(request.start_line, request.end_line, total)?.into();
        let start = TrackedFiles::from([Tracked { version, ranges }]);
        let mut pending = HashMap::from_iter([(self.objects.graph.number(tip), start)]);

        let walk = Walk::new(self, &range, Bounds::default())?;
        self.start_warm_up();
        let mailmap = self.mailmap()?;
        let (mut commits, mut lossy) = (Vec::new(), false);
        for commit in walk.topological()? {
            if commits.len() == limit || pending.is_empty() {
                break;
            }
            let Some(files) = pending.remove(&commit) else {
                continue;
            };
            if let Some(patch) = self.pass_to_parents(commit, &files, &mut pending)? {
                commits.push(LineChange {
                    commit: self.summarize(self.objects.graph.id(commit), &mailmap, &mut lossy)?,
                    patch: decode(&patch, &mut lossy),
                });
            }
        }
        Ok(LineHistory { commits, lossy })
    }

    /// Hands the lines on, and returns a patch if `commit` changed them.
    fn pass_to_parents(
        &self,
        commit: Number,
        files: &TrackedFiles,
        pending: &mut HashMap<Number, TrackedFiles>,
    ) -> Result<Option<Vec<u8>>> {
        self.check_cancelled()?;
        let parents = &self.objects.node(commit)?.parents;
        let mut sides = SmallVec::<[_; 2]>::new();
        // A first commit is compared with nothing.
        for parent in (0..parents.len().max(1)).map(|nth| parents.get(nth).copied()) {
            let steps = files.iter().map(|file| self.step(commit, parent, file));
            let steps: SmallVec<[Step; 1]> = steps.collect::<Result<_>>()?;
            // A parent that has the lines as they are explains them alone.
            if steps.iter().all(|step| step.touching.is_empty()) {
                hand_to(pending, parent, steps);
                return Ok(None);
            }
            sides.push((parent, steps));
        }
        let mut patch = Vec::new();
        if let [(_, steps)] = &sides[..] {
            for (file, step) in files.iter().zip(steps) {
                self.write_line_patch(file, step, &mut patch)?;
            }
        }
        for (parent, steps) in sides {
            hand_to(pending, parent, steps);
        }
        Ok(Some(patch))
    }

    fn step(&self, commit: Number, parent: Option<Number>, file: &Tracked) -> Result<Step> {
        let old = match parent {
            None => None,
            Some(parent) => match self.namesake(commit, parent, &file.version)? {
                None if self.follows_renames() => {
                    self.before_rename(commit, parent, &file.version)?
                }
                found => found,
            },
        };
        let (old_id, new_id) = (old.as_ref().map(|old| old.entry.id), file.version.entry.id);
        let (ranges, touching) = if old_id == Some(new_id) {
            (file.ranges.clone(), Vec::new())
        } else {
            let new = self.objects.blob(new_id)?;
            let old = old_id.map(|id| self.comparable_blob(id)).transpose()?;
            let old = old.as_ref().map_or(&[][..], |old| &old.0);
            (file.ranges).before(&lines::hunks(old, &new.0, Style::LINE_LOG))
        };
        let before = old.map(|version| Tracked { version, ranges });
        Ok(Step { before, touching })
    }

    fn follows_renames(&self) -> bool {
        Renames::for_diff(&self.config).enabled
    }
}

fn hand_to(
    pending: &mut HashMap<Number, TrackedFiles>,
    parent: Option<Number>,
    steps: impl IntoIterator<Item = Step>,
) {
    let Some(parent) = parent else { return };
    let arrivals = steps.into_iter().filter_map(|step| step.before);
    for arrival in arrivals.filter(|arrival| !arrival.ranges.is_empty()) {
        let files = pending.entry(parent).or_default();
        match files.binary_search_by(|file| file.version.name.path.cmp(&arrival.version.name.path))
        {
            Ok(same) => files[same].ranges.add(&arrival.ranges),
            Err(position) => files.insert(position, arrival),
        }
    }
}
