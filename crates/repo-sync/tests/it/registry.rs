use crate::Rig;

#[test]
fn a_known_name_keeps_its_id_and_merges_targets() {
    let rig = Rig::new();
    let id = rig.repos().remove(0).id;
    let respelled = format!("file://{}/", rig.target.path().display());
    assert_eq!(
        rig.add("r", rig.source.path(), respelled)
            .unwrap()
            .repo
            .targets
            .len(),
        1
    );

    let added = rig
        .add("r", rig.at("moved").path(), rig.at("second").path())
        .unwrap();
    let remotes: Vec<_> = added
        .repo
        .targets
        .iter()
        .map(|target| &target.remote)
        .collect();
    assert_eq!(remotes, ["backup", "backup-2"]);
    assert_eq!((added.repo.id, added.created), (id, false));
    assert_eq!(added.previous_source.as_deref(), rig.source.path().to_str());
}

#[test]
fn a_name_is_one_safe_folder_name() {
    let rig = Rig::new();
    let add = |name| rig.add(name, rig.source.path(), rig.at("new").path());
    for name in [
        "", ".", "..", "a/b", "a\\b", "a\nb", "-x", ".relays", "nul", "R",
    ] {
        assert_eq!(
            add(name).unwrap_err().code(),
            "invalid_argument",
            "{name:?}"
        );
    }
    assert!(add("我的 仓库").unwrap().created);
}

#[test]
fn a_refused_target_leaves_nothing_behind() {
    let rig = Rig::new();
    rig.sync_succeeds();
    for (target, why) in [
        ("repo/.git", "source itself"),
        ("target.git", "already a target"),
        ("target", "already a target"),
        ("base/r", "relay"),
        ("base/new", "relay"),
        ("base/.relays/x", "relay"),
    ] {
        let refusal = rig
            .add("new", rig.source.path(), rig.at(target).path())
            .unwrap_err();
        assert!(refusal.to_string().contains(why), "{target}: {refusal}");
    }
    assert_eq!(rig.repos().len(), 1);
}
