//! Any change to any state can be undone, even after git has collected all that it can.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use gitward_core_git::Engine;
use gitward_core_git::change::{
    Action, BranchRequest, ChangeError, CommitRequest, PathsRequest, Plan, Resolution,
    ResolveRequest, Side, StashAction, StashRequest,
};
use gitward_core_git::git_program::GitProgram;
use gitward_core_git::recovery::Label;
use gitward_testkit::{Snapshot, Tangle, TestRepo};

const KINDS: [&str; 10] = [
    "stage", "unstage", "commit", "branch", "save", "pop", "resolve", "continue", "skip", "abort",
];
/// Undoing gives the same state again, so each serves for several changes.
const CHANGES_PER_STATE: usize = 3;

struct Trial {
    tangle: Tangle,
    engine: Engine,
    git: GitProgram,
    rng: Rng,
    log: Vec<String>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let tangle = Tangle::new(seed);
        // The planners do not see the sandbox's home.
        tangle.repo.git(&["config", "user.name", "Test"]);
        tangle
            .repo
            .git(&["config", "user.email", "test@example.com"]);
        Self {
            git: GitProgram::with_env(tangle.repo.sandbox().env()),
            engine: crate::engine(),
            rng: Rng::with_seed(!seed),
            log: vec![format!("seed {seed}: {:?}", tangle.traits)],
            tangle,
        }
    }

    /// Returns the kinds of change that were made.
    fn run(&mut self) -> Vec<&'static str> {
        let mut kinds = KINDS;
        self.rng.shuffle(&mut kinds);
        let made = kinds.into_iter().filter(|kind| self.change_and_undo(kind));
        let made = made.take(CHANGES_PER_STATE).collect();
        self.log.push("finishing".into());
        self.tangle.finish();
        made
    }

    /// Says whether the change was made, and not refused.
    fn change_and_undo(&mut self, kind: &str) -> bool {
        let test = self.tangle.repo.clone();
        let action = self.draw(kind);
        let plan = match self.engine.open(test.path()).unwrap().plan(&action) {
            Ok(plan) => plan,
            Err(ChangeError::Refused { .. }) => return false,
            Err(error)
                if matches!(
                    error.code(),
                    "invalid_argument" | "path_not_found" | "unknown_revision"
                ) =>
            {
                return false;
            }
            Err(error) => panic!("planning {action:?}: {error}"),
        };
        let expires_stash = self.rng.u8(..3) == 0;
        (self.log).push(format!("{action:?}, expiring the stash: {expires_stash}"));
        let before = Snapshot::of(&test);
        let other_before = self.tangle.other.as_ref().map(Snapshot::of);
        let stashed = stash_ids(&test);

        self.apply(plan, &action);
        let stashed_after = stash_ids(&test);
        collect_garbage(self.tangle.other.as_ref().unwrap_or(&test), expires_stash);
        self.undo();

        let worktrees = [(&test, before)].into_iter();
        for (worktree, before) in worktrees.chain(self.tangle.other.iter().zip(other_before)) {
            let now = Snapshot::of(worktree);
            match expires_stash {
                true => before.without_stash().assert_same(&now.without_stash()),
                false => before.assert_same(&now),
            }
        }
        let listed = stash_ids(&test);
        assert!(
            (&stashed - &stashed_after).is_subset(&listed),
            "a taken entry is lost"
        );
        assert!(listed.is_subset(&stashed), "an added entry stays");
        // Once the last commit is pruned, gc leaves its commit graph behind, and fsck objects.
        test.git(&[
            "-c",
            "core.commitGraph=false",
            "fsck",
            "--strict",
            "--no-dangling",
        ]);
        true
    }

    fn apply(&self, plan: Plan, action: &Action) {
        let repo = self.engine.open(self.tangle.repo.path()).unwrap();
        let lock = repo.lock(plan.lock_scope()).unwrap();
        let label = Label {
            action: action.name().into(),
            agent: "test".into(),
        };
        let copy = repo.take_copy(&lock, plan.footprint(), label).unwrap();
        repo.apply(plan, copy, &self.git, &mut |_| {}).unwrap();
    }

    fn undo(&self) {
        let repo = self.engine.open(self.tangle.repo.path()).unwrap();
        let plan = repo.plan_undo().unwrap();
        repo.restore(plan, &self.git, "test").unwrap();
    }

    fn draw(&mut self, kind: &str) -> Action {
        match kind {
            "stage" => Action::Stage(PathsRequest {
                paths: self.paths(),
            }),
            "unstage" => Action::Unstage(PathsRequest {
                paths: self.paths(),
            }),
            "commit" => Action::Commit(CommitRequest {
                message: "A change".into(),
                paths: if self.rng.bool() {
                    self.paths()
                } else {
                    Vec::new()
                },
            }),
            "branch" => Action::CreateBranch(BranchRequest {
                name: "feature/new".into(),
                from: self
                    .pick(&[None, Some("topic"), Some("HEAD~")])
                    .map(Into::into),
                switch: self.rng.bool(),
            }),
            "save" => Action::Stash(StashRequest {
                include_untracked: self.rng.bool(),
                ..StashRequest::default()
            }),
            "pop" => Action::Stash(StashRequest {
                action: StashAction::Pop,
                stash: self.rng.choice(stash_ids(&self.tangle.repo)),
                ..StashRequest::default()
            }),
            "resolve" => Action::ResolveConflict(ResolveRequest {
                files: self.resolutions(),
                then_continue: self.rng.bool(),
                ..ResolveRequest::default()
            }),
            "continue" => Action::Continue,
            "skip" => Action::Skip,
            _ => Action::Abort,
        }
    }

    fn paths(&mut self) -> Vec<String> {
        let choices: [&[&str]; 5] = [&["."], &["."], &["src"], &["one", "edited"], &["removed"]];
        self.pick(&choices)
            .iter()
            .map(|&path| path.into())
            .collect()
    }

    fn resolutions(&mut self) -> Vec<Resolution> {
        let conflicted = (self.tangle.repo).git(&["diff", "--name-only", "--diff-filter=U"]);
        let sides = [Side::Ours, Side::Theirs, Side::Working, Side::Delete];
        let resolve = |path: &str| {
            let take = sides.get(self.rng.usize(..=sides.len())).copied();
            Resolution {
                path: path.into(),
                take,
                content: take.is_none().then(|| "settled\n".into()),
            }
        };
        conflicted.lines().map(resolve).collect()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.rng.choice(choices).unwrap()
    }
}

fn stash_ids(repo: &TestRepo) -> BTreeSet<String> {
    let listed = repo.git(&["stash", "list", "--format=%H"]);
    listed.lines().map(Into::into).collect()
}

/// The stash list is a reflog too. Expiring it loses entries that no change touched.
fn collect_garbage(repo: &TestRepo, expires_stash: bool) {
    if expires_stash {
        repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    } else {
        let at_once = [
            "-c",
            "gc.reflogExpire=now",
            "-c",
            "gc.reflogExpireUnreachable=now",
        ];
        repo.git(&[&at_once[..], &["reflog", "expire", "--all"]].concat());
    }
    let output = repo.try_git(&["gc", "--quiet", "--prune=now"]);
    // gc drops the packed start of a detached rebase, and then misses it in its last step.
    let misses_its_own = String::from_utf8_lossy(&output.stderr).contains("failed to run prune");
    assert!(output.status.success() || misses_its_own, "{output:?}");
}

#[test]
fn any_change_is_undone_exactly_after_garbage_collection() {
    let mut exercised = BTreeSet::new();
    let mut failures = Vec::new();
    for seed in crate::seeds(24) {
        let mut trial = Trial::new(seed);
        match catch_unwind(AssertUnwindSafe(|| trial.run())) {
            Ok(made) if made.is_empty() => {}
            Ok(made) => exercised.extend(made.into_iter().chain(trial.tangle.traits)),
            Err(panic) => {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let cause = formatted
                    .or(panic.downcast_ref().copied())
                    .unwrap_or_default();
                failures.push(format!("{}\n=> {cause}", trial.log.join("\n")));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
    let all = [&KINDS[..], &Tangle::SITUATIONS, &Tangle::FEATURES].concat();
    let missed: Vec<_> = all.iter().filter(|it| !exercised.contains(*it)).collect();
    assert!(missed.is_empty(), "never exercised: {missed:?}");
}
