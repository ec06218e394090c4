//! The rules for refs that a source rewrites or deletes, and the tips that are kept for them.

use std::fs;

use gitward_repo_sync::{KeptReason, Language, Operator, Status, SyncRepos, TargetPlan};
use gitward_testkit::{Fingerprint, GitDaemon, TestRepo};

use crate::{Rig, refs};

impl Rig {
    fn with_branches(names: &[&str]) -> Self {
        let rig = Self::new();
        rig.branch(names);
        rig.sync_succeeds();
        rig
    }

    fn branch(&self, names: &[&str]) {
        for name in names {
            self.source
                .git(&["branch", name, &commit(&self.source, Some("HEAD"), name)]);
        }
    }

    fn plan(&self, overwrite: bool) -> TargetPlan {
        let plan = self.mirrors.plan_sync("r", overwrite, Language::English);
        plan.unwrap().targets.remove(0)
    }

    fn kept_names(&self) -> Vec<String> {
        let kept = self.mirrors.kept("r").unwrap();
        let mut names: Vec<_> = kept.into_iter().map(|tip| tip.name).collect();
        names.sort();
        names
    }

    pub(crate) fn start_overwriting(&self) {
        let request = SyncRepos {
            overwrite: true,
            ..SyncRepos::default()
        };
        self.mirrors
            .start_syncs(&request, Operator::Person("test"), Language::English)
            .unwrap();
    }

    fn overwrite(&self) {
        self.start_overwriting();
        self.mirrors.finish();
        let last = self.repos().remove(0).last;
        assert_eq!(last.status, Status::Success, "{:?}", last.message);
    }

    #[track_caller]
    fn assert_relay_has_all_of(&self, id: &str) {
        let relay = self.at("base/r");
        relay.git(&["gc", "--prune=now"]);
        relay.git(&["rev-list", "--objects", id]);
    }
}

pub(crate) fn commit(repo: &TestRepo, parent: Option<&str>, message: &str) -> String {
    let tree = repo.git(&["mktree"]);
    let mut args = vec!["commit-tree", "-m", message, &tree];
    args.extend(parent.iter().flat_map(|parent| ["-p", parent]));
    repo.git(&args)
}

#[test]
fn a_replaced_history_is_followed_and_its_old_tip_outlives_gc() {
    let rig = Rig::with_branches(&[]);
    let old = rig.source.git(&["rev-parse", "main"]);
    rig.source
        .git(&["reset", "--hard", &commit(&rig.source, None, "anew")]);
    let last = rig.sync().last;
    assert_eq!(last.status, Status::Success);
    assert!(
        last.message
            .unwrap()
            .contains(&format!("kept/heads/main/{old}"))
    );
    assert_eq!(rig.target.git(&["for-each-ref"]), refs(&rig.source));
    rig.sync_succeeds();
    rig.assert_relay_has_all_of(&old);
    assert_eq!(
        rig.mirrors.kept("r").unwrap()[0].reason,
        Some(KeptReason::Rewritten)
    );

    rig.mirrors.drop_kept("r", "main", "test").unwrap();
    rig.at("base/r").git(&["gc", "--prune=now"]);
    assert!(
        !rig.at("base/r")
            .try_git(&["cat-file", "-e", &old])
            .status
            .success()
    );
}

#[test]
fn a_deleted_branch_and_tag_come_back_as_new_branches() {
    let rig = Rig::with_branches(&["side"]);
    rig.source
        .git(&["tag", "--annotate", "--message=v1", "v1", "side"]);
    rig.sync_succeeds();
    let old = rig.source.git(&["rev-parse", "side"]);
    rig.source.git(&["branch", "-D", "side"]);
    rig.source.git(&["tag", "--delete", "v1"]);
    rig.source.git(&["gc", "--prune=now"]);
    rig.sync_succeeds();
    assert_eq!(refs(&rig.target), refs(&rig.source));

    let to = rig.source.path().to_str().unwrap();
    for name in ["side", "v1"] {
        let taken = format!("restored-{name}-{}", &old[..7]);
        rig.source.git(&["branch", &taken]);
        let restored = rig.mirrors.restore_kept("r", name, to, "test").unwrap();
        assert_eq!(rig.source.git(&["rev-parse", &restored.branch]), old);
        assert_ne!(rig.source.git(&["rev-parse", &taken]), old);
    }
    let unknown = rig.mirrors.restore_kept("r", "never", to, "test");
    assert_eq!(unknown.unwrap_err().code(), "not_found");
}

#[test]
fn a_branch_gives_way_to_a_folder_and_back_even_as_the_default() {
    let rig = Rig::with_branches(&["Fix", "fix"]);
    for (from, to) in [("main", "main/b"), ("main/b", "main"), ("main", "trunk")] {
        rig.source.git(&["branch", "--move", from, to]);
        rig.sync_succeeds();
        assert_eq!(refs(&rig.target), refs(&rig.source));
        assert_eq!(rig.target.git(&["symbolic-ref", "--short", "HEAD"]), to);
    }
    assert_eq!(rig.kept_names(), ["refs/heads/main", "refs/heads/main/b"]);
}

#[test]
fn a_default_branch_that_cannot_be_changed_is_spared_until_it_is() {
    let rig = Rig::new();
    rig.source.git(&["clone", ".", "../target.git"]);
    rig.sync_succeeds();
    rig.source.git(&["branch", "--move", "trunk"]);
    let last = rig.sync().last;
    assert_eq!(last.status, Status::Success);
    assert!(last.message.unwrap().contains("Change the default branch"));
    rig.target.git(&["rev-parse", "--verify", "main"]);
    rig.target.git(&["switch", "trunk"]);
    rig.sync_succeeds();
    assert_eq!(refs(&rig.target), refs(&rig.source));
}

#[test]
fn a_servers_default_branch_is_spared_and_the_rest_follow() {
    let rig = Rig::with_branches(&["side"]);
    let (daemon, served) = (GitDaemon::start(rig.source.sandbox()), rig.at("served.git"));
    rig.source.git(&["clone", "--bare", ".", "../served.git"]);
    let prefix = daemon.address().to_string().parse().unwrap();
    rig.mirrors.allow_target(&prefix, "test").unwrap();
    rig.add("r", rig.source.path(), daemon.url("served.git"))
        .unwrap();
    rig.sync_succeeds();
    rig.source.git(&["branch", "--move", "trunk"]);
    rig.source.git(&["branch", "--move", "side", "side/b"]);
    rig.sync_succeeds();
    assert_eq!(
        served.git(&["branch", "--format=%(refname:short)"]),
        "main\nside/b\ntrunk"
    );
    assert_eq!(rig.kept_names(), ["refs/heads/main", "refs/heads/side"]);
}

#[test]
fn losing_most_refs_deletes_nothing_however_many_new_ones_come() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i"];
    let rig = Rig::with_branches(&names);
    rig.source.git(&[&["branch", "-D"], &names[..6]].concat());
    rig.branch(&["x", "y", "z"]);
    for _ in 0..2 {
        rig.sync_fails_saying(&["more than half", "refs/heads/a"]);
        assert_eq!(refs(&rig.target).lines().count(), 13);
    }
    rig.overwrite();
    assert_eq!(refs(&rig.target), refs(&rig.source));
    assert_eq!(rig.kept_names().len(), 6);
}

#[test]
fn an_emptied_source_deletes_nothing() {
    let rig = Rig::with_branches(&["side"]);
    let before = Fingerprint::of(rig.target.path());
    for name in ["refs/heads/side", "refs/heads/main"] {
        rig.source.git(&["update-ref", "-d", name]);
    }
    assert_eq!(rig.plan(false).hold.count, 2);
    rig.sync_fails_saying(&["source is empty"]);
    before.assert_unchanged();
}

#[test]
fn overwriting_keeps_an_unrelated_targets_work_and_leaves_its_own_refs() {
    let rig = Rig::new();
    rig.source.git(&["init", "--bare", "../target.git"]);
    let theirs = commit(&rig.target, None, "theirs");
    for name in ["main", "own"] {
        rig.target.git(&["branch", name, &theirs]);
    }
    rig.sync_fails_saying(&["unrelated"]);
    assert_eq!(rig.plan(true).replace.refs, ["refs/heads/main"]);
    rig.overwrite();
    let ours = rig.source.git(&["rev-parse", "main"]);
    assert_eq!(
        rig.target.git(&["rev-parse", "main", "own"]),
        format!("{ours}\n{theirs}")
    );
    rig.assert_relay_has_all_of(&theirs);
}

#[test]
fn a_lost_relay_fetches_the_old_tip_from_the_target() {
    let rig = Rig::with_branches(&["side"]);
    let old = rig.source.git(&["rev-parse", "side"]);
    rig.source.git(&["branch", "-D", "side"]);
    rig.source.git(&["gc", "--prune=now"]);
    fs::remove_dir_all(rig.at("base").path()).unwrap();
    rig.sync_succeeds();
    rig.assert_relay_has_all_of(&old);
}

#[test]
fn a_tip_that_cannot_be_kept_is_held_and_the_others_are_not() {
    let rig = Rig::with_branches(&["a", "b"]);
    rig.at("base/r")
        .git(&["update-ref", "refs/gitward/kept/heads/a", "main"]);
    rig.source.git(&["branch", "-D", "a", "b"]);
    rig.sync_fails_saying(&["could not be kept in the relay: refs/heads/a."]);
    assert_eq!(
        rig.target.git(&["branch", "--format=%(refname:short)"]),
        "a\nmain"
    );
}

#[test]
fn a_push_that_landed_before_a_crash_counts_as_agreed() {
    let rig = Rig::with_branches(&[]);
    rig.target
        .git(&["config", "receive.hideRefs", "refs/heads/main"]);
    rig.source.commit_file("f", "more", "more");
    rig.sync_fails_saying(&["refs/heads/main"]);
    rig.target.git(&["config", "--unset", "receive.hideRefs"]);
    rig.source.git(&["push", "../target.git", "main"]);
    rig.source
        .git(&["commit", "--amend", "--message=rewritten"]);
    rig.sync_succeeds();
    assert_eq!(refs(&rig.target), refs(&rig.source));
}

#[test]
fn a_dry_run_creates_and_changes_nothing() {
    let rig = Rig::new();
    assert_eq!(rig.plan(false).create.refs, ["refs/heads/main"]);
    assert!(!rig.target.path().exists() && !rig.at("base").path().exists());

    rig.branch(&["deleted", "held", "replaced"]);
    rig.sync_succeeds();
    rig.source.git(&["branch", "-D", "deleted"]);
    rig.source.git(&["branch", "--force", "replaced"]);
    rig.source.commit_file("f", "more", "more");
    rig.target.git(&[
        "branch",
        "--force",
        "held",
        &commit(&rig.target, Some("held"), "theirs"),
    ]);
    let before = Fingerprint::of(rig.target.path());
    let plan = rig.plan(false);
    assert!(plan.would_fail);
    assert_eq!(
        [plan.update, plan.replace, plan.delete, plan.hold].map(|list| list.refs.concat()),
        ["main", "replaced", "deleted", "held"].map(|name| format!("refs/heads/{name}"))
    );
    before.assert_unchanged();
    assert!(rig.kept_names().is_empty());
}

#[test]
fn kept_tips_reach_only_a_target_that_is_opted_in_and_outlive_their_source() {
    let rig = Rig::with_branches(&["side"]);
    rig.source.git(&["branch", "-D", "side"]);
    let kept_in = |repo: &TestRepo| repo.git(&["for-each-ref", "refs/gitward/kept"]);
    rig.sync_succeeds();
    assert_eq!(kept_in(&rig.target), "");
    rig.mirrors
        .set_receives_kept("r", "backup", true, "test")
        .unwrap();
    rig.sync_succeeds();
    assert_eq!(kept_in(&rig.target), kept_in(&rig.at("base/r")));

    let moved = rig.at("moved");
    rig.mirrors.set_base_dir(moved.path(), "test").unwrap();
    rig.sync_succeeds();
    rig.mirrors.remove("r", "test").unwrap();
    let other = TestRepo::init(rig.source.sandbox(), "other", &[]);
    other.commit_file("g", "other", "other");
    rig.add("r", other.path(), rig.target.path()).unwrap();
    rig.sync_fails_saying(&["unrelated"]);
    assert_eq!(rig.kept_names(), ["refs/heads/side"]);
}
