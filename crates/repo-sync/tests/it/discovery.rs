use gitward_repo_sync::Language::English;
use gitward_repo_sync::{Discover, Operator, UpdateRepo};
use gitward_testkit::TestRepo;

use crate::Rig;

fn init(rig: &Rig, name: &str, options: &[&str]) -> TestRepo {
    std::fs::create_dir_all(rig.at(name).path()).unwrap();
    TestRepo::init(rig.source.sandbox(), name, options)
}

#[test]
fn remotes_are_read_as_git_reads_them() {
    let rig = Rig::new();
    rig.sync_succeeds();
    let repo = init(&rig, "base/a", &[]);
    repo.write(".git/more", "[url \"http://127.0.0.1:9/\"]\ninsteadOf = h:\n[url \"http://127.0.0.1:9/long/\"]\ninsteadOf = h:me/\n");
    repo.git(&["config", "include.path", "more"]);
    for (name, url) in [
        ("origin", "h:me/a"),
        ("backup", "h:unused"),
        ("mirror-disk", "../../disk.git"),
        ("upstream", "h:them/a"),
    ] {
        repo.git(&["remote", "add", name, url]);
    }
    repo.git(&["config", "remote.backup.pushurl", "h:copy/a"]);
    init(&rig, "base/bare", &["--bare"]);
    init(&rig, "base/broken", &[]).write(".git/config", "[oops");
    let config = repo.read(".git/config");

    let found = rig
        .mirrors
        .discover(&Discover::default(), "mcp", English)
        .unwrap();
    assert_eq!(found.added, ["a", "bare"]);
    assert!(
        found.known.is_empty() && found.skipped.len() == 1,
        "{found:?}"
    );
    let a = &rig.repos()[0];
    let git = |args: &[&str]| {
        repo.git(&[&["remote", "get-url"], args].concat())
            .trim()
            .to_owned()
    };
    assert_eq!(a.source, Some(git(&["origin"])));
    assert_eq!(a.targets[0].url, git(&["--push", "backup"]));
    assert_eq!(
        a.targets[1].url,
        rig.at("disk.git").path().display().to_string()
    );
    assert_eq!(a.suggested_targets[0].url, git(&["upstream"]));
    assert_eq!(repo.read(".git/config"), config);

    assert!(
        a.targets[0]
            .last
            .message
            .as_ref()
            .unwrap()
            .contains("allow-target")
    );
    rig.mirrors
        .discover(&Discover::default(), Operator::Person("cli"), English)
        .unwrap();
    assert_eq!(rig.repos()[0].targets[0].last.message, None);
}

#[test]
fn what_was_removed_or_renamed_is_not_found_anew() {
    let rig = Rig::new();
    for name in ["code/a", "code/group/b", "code/group/deeper/c"] {
        init(&rig, name, &[]);
    }
    let request = Discover {
        folder: Some(rig.at("code").path().into()),
        depth: Some(2),
        target: Some(rig.at("{name}.git").path().display().to_string()),
    };
    let discover = || rig.mirrors.discover(&request, "test", English).unwrap();
    assert_eq!(discover().added, ["a", "b"]);
    assert!(rig.repos()[1].targets[0].url.ends_with("b.git"));
    rig.mirrors.remove("a", "test").unwrap();
    let rename = UpdateRepo {
        id: "b".into(),
        name: Some("z".into()),
        ..UpdateRepo::default()
    };
    rig.mirrors.update(&rename, "test", English).unwrap();
    let again = discover();
    assert!(again.added.is_empty() && again.known == ["z"], "{again:?}");
}
