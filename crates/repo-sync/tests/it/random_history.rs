//! Random pushes, rewrites and deletions on a source and two targets, between syncs.

use std::collections::BTreeSet;

use fastrand::Rng;
use gitward_repo_sync::Status;
use gitward_testkit::TestRepo;

use crate::rules::commit;
use crate::{Rig, refs};

const NAMES: [&str; 6] = [
    "heads/a",
    "heads/a/b",
    "heads/c",
    "heads/d",
    "tags/t",
    "notes/n",
];

fn ids(printed: &str) -> BTreeSet<String> {
    printed.lines().map(str::to_owned).collect()
}

fn reachable(repo: &TestRepo) -> BTreeSet<String> {
    ids(&repo.git(&["rev-list", "--all"]))
}

fn tips(repo: &TestRepo) -> BTreeSet<String> {
    ids(&repo.git(&["for-each-ref", "--format=%(objectname)"]))
}

fn disturb(repo: &TestRepo, rng: &mut Rng) {
    let name = format!("refs/{}", NAMES[rng.usize(..NAMES.len())]);
    let exists = repo
        .try_git(&["show-ref", "--verify", &name])
        .status
        .success();
    let parent = match rng.u8(..4) {
        0 => return drop(repo.try_git(&["update-ref", "-d", &name])),
        1 => None,
        _ => Some(if exists { &name } else { "main" }),
    };
    let id = commit(repo, parent, &rng.u64(..).to_string());
    // git refuses `a/b` beside `a`.
    repo.try_git(&["update-ref", &name, &id]);
}

#[test]
fn no_tip_is_ever_lost_and_success_means_that_the_target_has_the_sources_refs() {
    let (mut successes, mut failures, mut kept) = (0, 0, 0);
    for seed in 0..4 {
        let (rig, mut rng) = (Rig::new(), Rng::with_seed(seed));
        let targets = [rig.at("target.git"), rig.at("second.git")];
        rig.add("r", rig.source.path(), targets[1].path()).unwrap();
        rig.sync_succeeds();
        let mut owed = [BTreeSet::new(), BTreeSet::new()];
        let mut mirrored = BTreeSet::new();
        for round in 0..12 {
            (0..3).for_each(|_| disturb(&rig.source, &mut rng));
            for (target, owed) in targets.iter().zip(&mut owed) {
                if rng.u8(..3) == 0 {
                    let before = reachable(target);
                    disturb(target, &mut rng);
                    // A target's own commits are no sync's to save from the target's own users.
                    let destroyed = &(&before - &reachable(target)) - &mirrored;
                    *owed = &*owed - &destroyed;
                }
                owed.extend(tips(target));
            }
            mirrored.extend(tips(&rig.source));
            if round % 5 == 4 {
                rig.start_overwriting();
                rig.mirrors.finish();
            }
            let repo = rig.sync();
            rig.at("base/r").git(&["gc", "--prune=now"]);
            let in_relay = reachable(&rig.at("base/r"));
            for ((target, owed), shown) in targets.iter().zip(&mut owed).zip(repo.targets) {
                owed.extend(tips(target));
                let lost = &(&*owed - &reachable(target)) - &in_relay;
                assert!(lost.is_empty(), "seed {seed}, round {round}: {lost:?}");
                if shown.last.status == Status::Success {
                    let has_all = ids(&refs(&rig.source)).is_subset(&ids(&refs(target)));
                    assert!(has_all, "seed {seed}, round {round}");
                    successes += 1;
                } else {
                    failures += 1;
                }
            }
        }
        kept += rig.mirrors.kept("r").unwrap().len();
    }
    assert!(successes > 0 && failures > 0 && kept > 0);
}
