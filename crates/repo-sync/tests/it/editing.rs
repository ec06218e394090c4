use gitward_repo_sync::Language::{Chinese, English};
use gitward_repo_sync::{AddRepo, Concern, LogQuery, NamedUrl, Operator, UpdateRepo};

use crate::{Rig, refs};

fn named(remote: &str, url: impl Into<String>) -> NamedUrl {
    NamedUrl {
        remote: remote.into(),
        url: url.into(),
    }
}

#[test]
fn a_rename_moves_the_relay_and_a_kept_target_keeps_its_agreements() {
    let rig = Rig::new();
    rig.source.git(&["branch", "side"]);
    rig.sync_succeeds();
    rig.mirrors
        .set_base_dir(rig.at("other").path(), "test")
        .unwrap();
    let path = |name| rig.at(name).path().display().to_string();
    let request = UpdateRepo {
        id: "r".into(),
        name: Some("笔记".into()),
        targets: Some(vec![
            named("backup", path("new.git")),
            named("old", path("target.git")),
        ]),
        ..UpdateRepo::default()
    };
    let repo = rig.mirrors.update(&request, "test", English).unwrap();
    assert_eq!(
        Vec::from_iter(repo.targets.iter().map(|t| &*t.remote)),
        ["backup", "old"]
    );
    assert!(!rig.at("base/r").path().exists());
    assert_eq!(refs(&rig.at("base/笔记")), refs(&rig.source));

    // Only an agreed ref is deleted.
    rig.source.git(&["branch", "-D", "side"]);
    rig.mirrors.start_sync("笔记", "test").unwrap();
    rig.mirrors.finish();
    assert_eq!(refs(&rig.target), refs(&rig.source));
    assert_eq!(refs(&rig.at("new.git")), refs(&rig.source));
}

#[test]
fn a_bad_update_changes_nothing() {
    let rig = Rig::new();
    rig.sync_succeeds();
    let before = rig.mirrors.export().unwrap();
    let request = UpdateRepo {
        id: "r".into(),
        name: Some("s".into()),
        source: Some(rig.target.path().display().to_string()),
        targets: None,
    };
    let error = rig.mirrors.update(&request, "test", English).unwrap_err();
    assert!(error.to_string().contains("source itself"), "{error}");
    assert_eq!(rig.mirrors.export().unwrap(), before);
    assert!(rig.at("base/r").path().exists());
}

#[test]
fn checking_and_removing_show_in_the_log_only_as_changes() {
    let rig = Rig::new();
    assert_eq!(
        rig.mirrors.check(7, English).unwrap()[0].concern,
        Concern::Stale
    );
    rig.sync_succeeds();
    assert!(rig.mirrors.check(7, English).unwrap().is_empty());
    let removed = rig.mirrors.remove("r", "test").unwrap();
    assert!(rig.repos().is_empty() && rig.at("base/r").path().exists());
    let logs = rig.mirrors.logs(&LogQuery::default(), Chinese).unwrap();
    assert_eq!((logs.len(), &*logs[0].action), (3, "已移除仓库 r。"));
    assert_eq!(
        rig.add("r", rig.source.path(), rig.target.path())
            .unwrap()
            .repo
            .id,
        removed.id
    );
}

#[test]
fn only_a_person_gives_consent_and_an_export_carries_neither_it_nor_passwords() {
    let rig = Rig::new();
    let is_allowed = |name: &str, owner: &str, operator: Operator<'_>| {
        let request = AddRepo {
            name: name.into(),
            source: rig.source.path().display().to_string(),
            target: Some(format!("http://u:SECRET@127.0.0.1:9/{owner}/{name}")),
            targets: Vec::new(),
        };
        let added = rig.mirrors.add(&request, operator, English).unwrap();
        added.repo.targets[0].last.message.is_none()
    };
    assert!(is_allowed("a", "me", Operator::Person("cli")));
    assert!(is_allowed("b", "me", Operator::Tool("mcp")));
    assert!(!is_allowed("c", "stranger", Operator::Tool("mcp")));

    let file = rig.mirrors.export().unwrap();
    assert!(!file.contains("SECRET"));
    let saved = format!("\u{feff}// mine\n{file}").replace('\n', "\r\n");
    for rig in [&rig, &Rig::new()] {
        rig.mirrors.remove("r", "test").unwrap();
        rig.mirrors
            .import(&saved, Operator::Person("cli"), English)
            .unwrap();
        assert_eq!(rig.mirrors.export().unwrap(), file);
    }
    let db = rusqlite::Connection::open(rig.source.sandbox().state().join("sync/sync.db")).unwrap();
    let sql = "SELECT count(*) FROM targets WHERE url LIKE '%SECRET%'";
    assert_eq!(db.query_row(sql, [], |row| row.get(0)), Ok(3));
}

#[test]
fn an_import_names_its_bad_line_and_changes_nothing() {
    let rig = Rig::new();
    for bad in [
        r#"{"name": "../x"}"#,
        r#"{"nmae": "x"}"#,
        r#"{"name": "fine"}"#,
        "{:",
    ] {
        let file = format!("{{\"version\": 1, \"repos\": [\n{{\"name\": \"fine\"}},\n{bad}\n]}}");
        let error = rig.mirrors.import(&file, "test", English).unwrap_err();
        assert!(error.to_string().contains("Line 3"), "{error}");
        assert_eq!(rig.repos().len(), 1);
    }
    assert!(
        rig.mirrors
            .import(&"[".repeat(100_000), "test", English)
            .is_err()
    );
}
