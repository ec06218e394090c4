//! Submodules and other nested repositories.

use gitward_testkit::TestRepo;

use super::Live;

fn with_submodule() -> (Live, TestRepo) {
    let live = Live::new(TestRepo::base());
    TestRepo::init(live.sandbox(), "origin", &[]).commit_file("s", "s\n", "s");
    live.run("-c protocol.file.allow=always submodule -q add --name lib ../origin sub");
    live.commit_all("submodule");
    let inner = TestRepo::at(live.sandbox(), live.path().join("sub"));
    (live, inner)
}

#[test]
fn each_ignore_level_hides_what_git_hides() {
    let (live, inner) = with_submodule();
    live.expect(&[]);
    let shown_until = |hiding: usize| {
        live.expect(&[" M sub"]);
        for key in ["submodule.lib.ignore", "diff.ignoreSubmodules"] {
            for (at, level) in ["none", "untracked", "dirty", "all"].iter().enumerate() {
                live.git(&["config", key, level]);
                live.expect(if at < hiding { &[" M sub"] } else { &[] });
            }
            live.git(&["config", "--unset", key]);
        }
    };
    inner.write("new", "new\n");
    shown_until(1);
    inner.write("s", "edited\n");
    shown_until(2);
    inner.commit_all("next");
    shown_until(3);
    live.run("config -f .gitmodules submodule.lib.ignore all");
    live.expect(&[" M .gitmodules"]);
}

#[test]
fn a_submodule_can_be_uninitialised_deleted_or_replaced() {
    let (live, _) = with_submodule();
    live.run("submodule -q deinit sub");
    live.write("sub/stray", "");
    live.expect(&[]);
    live.remove("sub");
    live.expect(&[" D sub"]);
    live.write("sub", "a file\n");
    live.expect(&[" T sub"]);
}

#[test]
fn a_nested_repository_is_one_entry() {
    let live = Live::watched(TestRepo::base());
    live.write("nested/a", "a\n");
    live.write("nested/.git/not-yet", "");
    live.expect(&["?? nested/a"]);
    live.run("init -q nested");
    live.expect(&["?? nested/"]);
    live.remove("nested/.git/HEAD");
    live.expect(&["?? nested/a"]);
    live.remove("nested");
    live.remove("f");
    let in_place_of_file = TestRepo::init(live.sandbox(), "repo/f", &[]);
    live.expect(&[" D f"]);
    in_place_of_file.commit_file("a", "a\n", "a");
    live.expect(&[" T f"]);
}
