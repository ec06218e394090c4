//! Whether changes are declined, asked about or made at once, and where.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use gitward_core_git::{Location, printed_folder};
use gitward_host::visible;
use serde::{Deserialize, Serialize};

/// What happens to a request. A wider policy compares as greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    /// It is declined.
    Off,
    /// It waits for a person.
    #[default]
    Ask,
    /// It runs at once, hooks and filters included.
    Allow,
}

impl Policy {
    /// From the strictest to the widest.
    pub const ALL: [Self; 3] = [Self::Off, Self::Ask, Self::Allow];

    /// `off`, `ask` or `allow`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Ask => "ask",
            Self::Allow => "allow",
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Policy {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        (Self::ALL.into_iter().find(|policy| policy.name() == name))
            .ok_or("a policy is off, ask or allow")
    }
}

/// Where a policy holds. The most specific one that is stored wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Everywhere.
    Overall,
    /// In the repository with this common git folder, and all its worktrees.
    Repository(PathBuf),
    /// In one linked worktree.
    Worktree {
        /// The repository's common git folder.
        repository: PathBuf,
        /// The worktree's root.
        root: PathBuf,
    },
}

impl Scope {
    /// A linked worktree stands for itself, and the main one for the whole repository.
    pub fn of(location: &Location) -> Self {
        let repository = location.common_dir.clone();
        if !location.is_linked() {
            return Self::Repository(repository);
        }
        let root = location.top().to_owned();
        Self::Worktree { repository, root }
    }

    /// The scope whose policy holds here while this one has none.
    pub(crate) fn enclosing(&self) -> Option<Self> {
        match self {
            Self::Overall => None,
            Self::Repository(_) => Some(Self::Overall),
            Self::Worktree { repository, .. } => Some(Self::Repository(repository.clone())),
        }
    }

    /// The repository and worktree as the database names them; empty stands for all.
    pub(crate) fn key(&self) -> [String; 2] {
        match self {
            Self::Overall => Default::default(),
            Self::Repository(repository) => [printed_folder(repository), String::new()],
            Self::Worktree { repository, root } => [repository, root].map(|it| printed_folder(it)),
        }
    }
}

/// A [`Scope`] as a person chooses it. It prints as words such as `in /code/shop and its worktrees`.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    /// Everywhere.
    Overall,
    /// A repository with its worktrees, or one linked worktree.
    At(&'a Location),
}

impl Place<'_> {
    /// Where a policy for it holds.
    pub fn scope(self) -> Scope {
        match self {
            Self::Overall => Scope::Overall,
            Self::At(location) => Scope::of(location),
        }
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::At(location) = self else {
            return f.write_str("in every repository that has no policy of its own");
        };
        let top = printed_folder(location.top());
        match location.is_linked() {
            true => write!(f, "in the worktree {}", visible(&top)),
            false => write!(f, "in {} and its worktrees", visible(&top)),
        }
    }
}

/// A stored policy.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub policy: Policy,
    pub overall: bool,
    /// Higher for each one stored later.
    pub serial: i64,
}

/// A policy given for one run of the app.
#[derive(Clone, Copy)]
pub(crate) struct RunPolicy {
    pub policy: Policy,
    /// The newest rule when the run began.
    pub serial: i64,
}

impl RunPolicy {
    /// It gives way to a restriction on one repository, and to whatever the person stores later.
    pub fn overrides(self, rule: Rule) -> bool {
        rule.serial <= self.serial && (rule.overall || rule.policy == Policy::Allow)
    }
}
