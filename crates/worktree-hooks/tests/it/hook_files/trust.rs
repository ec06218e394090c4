use super::*;

#[test]
fn trust_holds_in_every_worktree_of_one_workspace() {
    let project = Project::new();
    project.write(REPO, json!([manual("a")]));
    project.repo.commit_all("Add a hook");
    project.repo.git(&["worktree", "add", "-q", "../second"]);
    project.repo.git(&["clone", "-q", ".", "../clone"]);
    let hook = project.hook("repo:a");
    project.workspace.trust(&hook).unwrap();
    assert!(project.list_in("../second").hooks[0].trusted);
    let clone = TestRepo::at(project.repo.sandbox(), project.repo.path().join("../clone"));
    assert!(!Project::around(clone).hook("repo:a").trusted);

    let listed_as_trusted = project.hook("repo:a");
    assert!(project.workspace.check_trust(&listed_as_trusted).is_some());
    project.workspace.untrust(&hook).unwrap();
    assert!(project.workspace.check_trust(&listed_as_trusted).is_none());
}

#[test]
fn trust_is_for_the_definition_that_was_shown() {
    let project = Project::new();
    project.write(REPO, json!([manual("a")]));
    let shown = project.hook("repo:a");
    for (field, value) in other_values() {
        let mut edited = json!(manual("a"));
        edited[&field] = value;
        project.write(REPO, json!([edited, manual("first")]));
        project.workspace.trust(&shown).unwrap();
        assert!(!project.list().hooks[0].trusted, "{field}");
    }
}

#[test]
fn a_written_hook_lends_no_trust_to_its_twin_in_the_repository() {
    let project = Project::new();
    project.write(REPO, json!([manual("a")]));
    project.workspace.create_local_hook(&manual("a")).unwrap();
    assert!(project.hook("local:a").trusted);
    assert!(!project.hook("repo:a").trusted);
}

#[test]
fn edits_that_write_no_script_leave_trust_as_it_was() {
    for trusted in [true, false] {
        let project = Project::new();
        let workspace = &project.workspace;
        project.write(LOCAL, json!([manual("a"), after("b", "a")]));
        for hook in project.list().hooks.iter().filter(|_| trusted) {
            workspace.trust(hook).unwrap();
        }
        let assert_as_it_was = || {
            assert_eq!(project.hook("local:b").trusted, trusted);
            assert_eq!(project.list().hooks[0].trusted, trusted);
        };
        workspace.create_local_hook(&manual("new")).unwrap();
        assert_as_it_was();
        let toggle = request(json!({"id": "local:b", "enabled": false}));
        workspace.toggle_local_hook(&toggle).unwrap();
        assert!(!project.hook("local:b").definition.enabled);
        assert_as_it_was();
        project
            .update(json!({"id": "local:a", "name": "z", "timeoutSeconds": 9}))
            .unwrap();
        assert_as_it_was();
        workspace
            .delete_local_hook(&request(json!({"id": "local:z"})))
            .unwrap();
        assert_as_it_was();
        project
            .update(json!({"id": "local:b", "script": "ls"}))
            .unwrap();
        assert!(project.hook("local:b").trusted);
    }
}

#[test]
fn an_edit_does_not_revive_earlier_trust() {
    let project = Project::new();
    project.workspace.create_local_hook(&manual("a")).unwrap();
    project.write(LOCAL, json!([manual("by hand")]));
    project
        .update(json!({"id": "local:by hand", "name": "a"}))
        .unwrap();
    assert!(!project.hook("local:a").trusted);
}

#[test]
fn a_deleted_hook_that_reappears_is_not_trusted() {
    let project = Project::new();
    project.workspace.create_local_hook(&manual("a")).unwrap();
    (project.workspace)
        .delete_local_hook(&request(json!({"id": "local:a"})))
        .unwrap();
    project.write(LOCAL, json!([manual("a")]));
    assert!(!project.hook("local:a").trusted);
}
