use gitward_testkit::oracle::{Draw, KINDS, scratch_copy};
use gitward_testkit::{Fingerprint, History, dirty};
use serde_json::{Value, json};

/// A comparison of two empty answers would prove nothing.
#[test]
fn every_kind_has_answers_that_an_empty_one_fails() {
    let repo = History::new(1).build();
    let mut draw = Draw::new(&repo, 1);
    for kind in &KINDS {
        draw.start(kind);
        let telling = (0..8).any(|_| {
            let question = draw.question(kind).unwrap();
            let git = question.ask_git(&repo).unwrap();
            let mut emptied = git.expected.clone().unwrap();
            let fields = emptied.as_object_mut().unwrap().values_mut();
            fields.filter_map(Value::as_array_mut).for_each(Vec::clear);
            emptied["hunks"] = json!([]);
            question.check(Ok(emptied), &git).is_err()
        });
        assert!(telling, "{}", kind.name);
    }
}

#[test]
fn a_scratch_copy_has_the_same_branches_and_leaves_the_original_alone() {
    let original = History::new(2).build();
    let before = Fingerprint::of(original.path());
    let copy = scratch_copy(original.path());
    let branches = ["branch", "--all", "-vv"];
    assert_eq!(copy.git(&branches), original.git(&branches));
    dirty(&copy, 2, 20);
    before.assert_unchanged();
}
