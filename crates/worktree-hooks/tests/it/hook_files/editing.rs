use gitward_testkit::{garbled, jumble, trials};

use super::*;

#[test]
fn every_field_can_be_created_and_updated() {
    let project = Project::new();
    let workspace = &project.workspace;
    let mut values = other_values();
    workspace.create_local_hook(&manual("first")).unwrap();
    let created = workspace
        .create_local_hook(&request(json!(values)))
        .unwrap();
    assert_eq!(json!(project.hook(&created.id).definition), json!(values));

    workspace.create_local_hook(&manual("plain")).unwrap();
    values["name"] = json!("renamed");
    let mut arguments = json!(values);
    arguments["id"] = json!("local:plain");
    assert_eq!(project.update(arguments).unwrap(), "local:renamed");
    assert_eq!(
        json!(project.hook("local:renamed").definition),
        json!(values)
    );
    assert_eq!(project.repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn comments_layout_and_unknown_keys_survive() {
    let project = Project::new();
    let text = "// ours\r\n{\"version\": 1, \"team\": 1.50, \"hooks\": [\r\n\t// slow\r\n\t{\"name\": \"a\", \"trigger\": \"manual\", \"script\": \"old\", \"x\": [1],},\r\n]}\r\n";
    project.repo.write(LOCAL, text);
    project
        .update(json!({"id": "local:a", "script": "new"}))
        .unwrap();
    assert_eq!(
        project.repo.read(LOCAL),
        text.replace("old", "new").as_bytes()
    );

    project.repo.write(LOCAL, "// none yet");
    project.workspace.create_local_hook(&manual("a")).unwrap();
    assert!(project.repo.read(LOCAL).starts_with(b"// none yet"));
    assert_eq!(project.hook("local:a").definition, manual("a"));
}

#[test]
fn rename_and_delete_reach_the_dependants() {
    let project = Project::new();
    project.write(
        LOCAL,
        json!([manual("a"), after("b", "a"), after("c", "b")]),
    );
    project
        .update(json!({"id": "local:a", "name": "z"}))
        .unwrap();
    assert_eq!(project.hook("local:b").definition, after("b", "z"));
    (project.workspace)
        .delete_local_hook(&request(json!({"id": "local:z"})))
        .unwrap();
    let left: Vec<_> = project
        .list()
        .hooks
        .into_iter()
        .map(|hook| hook.definition)
        .collect();
    assert_eq!(left, [manual("b"), after("c", "b")]);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let project = Project::new();
    project.write(LOCAL, json!([manual("a"), after("b", "a")]));
    let before = project.repo.read(LOCAL);
    for (arguments, code) in [
        (json!({"id": "repo:a", "enabled": false}), "read_only_hook"),
        (json!({"id": "local:c", "enabled": false}), "unknown_hook"),
        (json!({"id": "local:a", "name": "b"}), "invalid_hook"),
        (json!({"id": "local:a", "name": " "}), "invalid_hook"),
        (json!({"id": "local:a", "dependsOn": ["b"]}), "invalid_hook"),
        (
            json!({"id": "local:a", "script": "x".repeat(1 << 20)}),
            "invalid_hook",
        ),
    ] {
        assert_eq!(project.update(arguments).unwrap_err().code(), code);
    }
    let twin = project.workspace.create_local_hook(&manual("a"));
    assert_eq!(twin.unwrap_err().code(), "invalid_hook");
    assert_eq!(project.repo.read(LOCAL), before);
    assert!(!project.hook("local:a").trusted);
}

#[test]
fn edits_at_the_same_time_lose_nothing() {
    let project = Project::new();
    let workspace = &project.workspace;
    std::thread::scope(|scope| {
        for number in 0..16 {
            scope.spawn(move || {
                workspace
                    .create_local_hook(&manual(&number.to_string()))
                    .unwrap()
            });
        }
    });
    let hooks = project.list().hooks;
    assert_eq!(hooks.iter().filter(|hook| hook.trusted).count(), 16);
}

#[test]
fn a_garbled_file_is_either_left_alone_or_keeps_its_hooks() {
    let project = Project::new();
    let hooks =
        json!([manual("é"), after("b", "é"), {"name": "c", "trigger": "manual", "script": "x"}]);
    let sound = format!("\u{feff}// ours\r\n{{\"version\": 1, /* all */ \"hooks\": {hooks},}}\n");
    let definitions = || Vec::from_iter(project.list().hooks.into_iter().map(|it| it.definition));
    let mut edited = 0;
    for (seed, mut rng) in trials(200) {
        let text = garbled(sound.as_bytes(), &mut rng);
        project.repo.write(LOCAL, &text);
        let mut expected = definitions();
        let odd = ["\"", "\\", "\n", "\u{1}", "//", "*/", "語", "\u{2028}"];
        let new = Definition::new("new", Trigger::Manual, jumble(&odd, 6, &mut rng) + "x");
        if project.workspace.create_local_hook(&new).is_ok() {
            edited += 1;
            expected.push(new);
            assert_eq!(definitions(), expected, "seed {seed}");
        } else {
            assert_eq!(project.repo.read(LOCAL), text, "seed {seed}");
        }
    }
    assert!(edited > 0);
}
