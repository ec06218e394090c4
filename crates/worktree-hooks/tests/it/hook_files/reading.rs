use gitward_worktree_hooks::hooks::file_schema;

use super::*;

const CLEAN: &str = r#"{"version": 1, "hooks": [
  {"name": "dép", "trigger": "manual", "script": "true"}
]}"#;

#[test]
fn the_published_schema_is_current() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../schemas/sproutgit.hooks.schema.json"
    );
    let current = json!(file_schema());
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(path, format!("{current:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(published, current, "run this test with UPDATE_SCHEMA=1");
}

#[test]
fn local_hooks_list_first_with_their_defaults() {
    let project = Project::new();
    let hooks = json!([{"name": "a", "trigger": "manual", "script": "true", "shell": "zsh"}]);
    project.write(REPO, hooks.clone());
    project.write(LOCAL, hooks);
    let listed = |source: &str| {
        json!({
            "id": format!("{source}:a"), "source": source, "trusted": false, "name": "a",
            "trigger": "manual", "script": "true", "executionTarget": "trigger_worktree",
            "shell": "zsh", "enabled": true, "critical": false, "timeoutSeconds": 300,
            "dependsOn": [], "switchOncePerSession": false, "switchRunOnCreate": true,
            "switchRunOnDelete": false, "scope": "worktree", "keepOpenOnCompletion": false,
        })
    };
    assert_eq!(
        json!(project.list()),
        json!({"hooks": [listed("local"), listed("repo")], "repoFileError": null, "localFileError": null})
    );
    let without_path = project.workspace.list_hooks(&ListHooksRequest::default());
    assert_eq!(json!(without_path.unwrap().hooks), json!([listed("local")]));
}

#[test]
fn files_as_people_save_them_read_like_a_clean_one() {
    let project = Project::new();
    let marked = format!("\u{feff}{CLEAN}");
    let with = |field: &str| CLEAN.replace("\"true\"", &format!("\"true\", {field}"));
    let files: [Vec<u8>; _] = [
        CLEAN.into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        CLEAN.replace('\n', " // why\r\n").into(),
        CLEAN.replace("\"}", "\", /* more */},").into(),
        with(r#""timeoutSeconds": 300.0, "dependsOn": null"#).into(),
        with(r#""description": "x", "notes": {"a": [1e999]}"#).into(),
    ];
    for file in files {
        project.repo.write(REPO, &file);
        assert_eq!(project.hook("repo:dép").definition, manual("dép"));
        assert_eq!(project.list().warnings, [""; 0]);
    }
    for empty in ["", "\u{feff}\r\n", "// none yet", "{}"] {
        project.repo.write(REPO, empty);
        assert_eq!(project.list(), HookList::default(), "{empty:?}");
    }
}

#[test]
fn a_bad_hook_is_reported_by_line_and_name() {
    let project = Project::new();
    project.write(LOCAL, json!([manual("sound")]));
    for (fields, expected) in [
        (r#""timeoutSeconds": 0"#, "from 1 to 86400"),
        (r#""timeoutSeconds": 86401"#, "from 1 to 86400"),
        (r#""timeoutSeconds": 1.5"#, "a whole number"),
        (r#""enabled": "false""#, "expected a boolean"),
        (r#""shell": "fish""#, "one of `bash`"),
        (r#""script": "again""#, "`script` is given twice"),
        (r#""dependsOn": ["sound"]"#, "names \"sound\""),
        (r#""dependsOn": ["dép"]"#, "cycle: dép -> dép"),
        (
            &format!("\"x\": {}{}", "[".repeat(400), "]".repeat(400)),
            "nested more than 32",
        ),
    ] {
        let text = CLEAN.replace("\"true\"", &format!("\"true\",\n{fields}"));
        project.repo.write(REPO, text);
        let list = project.list();
        let error = list.repo_file_error.unwrap();
        assert!(
            error.starts_with("sproutgit.hooks.json, line 3: hook \"dép\": "),
            "{error}"
        );
        assert!(error.contains(expected), "{error}");
        assert_eq!(list.hooks.len(), 1, "the other file still counts");
    }
}

#[test]
fn a_broken_file_is_reported_and_never_overwritten() {
    let project = Project::new();
    let file = |hooks: Value| {
        json!({"version": 1, "hooks": hooks})
            .to_string()
            .into_bytes()
    };
    let cycle = json!([after("a", "b"), after("b", "c"), after("c", "b")]);
    for (content, expected) in [
        (CLEAN.replace("\"manual\",", "\"manual\"").into(), "line 2"),
        (CLEAN.replace("true", r"C:\dev").into(), "line 2"),
        (
            CLEAN.replace("true", " ").into(),
            "`script` must not be blank",
        ),
        (
            CLEAN.replace("script", "run").into(),
            "missing field `script`",
        ),
        (CLEAN.replace('1', "2").into(), "`version` must be"),
        (CLEAN.replace("hooks", "Hooks").into(), "`hooks` is missing"),
        (
            CLEAN.chars().map(|c| c as u8).collect(),
            "line 2: not UTF-8",
        ),
        (file(json!([manual("a"), manual("a")])), "already taken"),
        (file(cycle), "cycle: b -> c -> b"),
        (file(json!(vec![0; 1001])), "1000 hooks at most"),
        (b"[]".to_vec(), "expected {"),
        (vec![b'['; 100_000], "nesting"),
        (vec![b' '; 2 << 20], "1 MiB"),
    ] {
        project.repo.write(LOCAL, &content);
        let error = project.list().local_file_error.expect(expected);
        assert!(error.contains(expected), "{error}");
        let refusal = project.workspace.create_local_hook(&manual("new"));
        assert_eq!(refusal.unwrap_err().code(), "broken_hook_file");
        assert_eq!(project.repo.read(LOCAL), content);
    }
}

#[test]
fn a_misspelt_field_is_pointed_out() {
    let project = Project::new();
    for (typed, meant) in [
        ("depends_on", "dependsOn"),
        ("dependencies", "dependsOn"),
        ("Critical", "critical"),
        ("critcal", "critical"),
        ("timeout", "timeoutSeconds"),
        ("timeoutMs", "timeoutSeconds"),
        ("disabled", "enabled"),
        ("switchRunOnDelte", "switchRunOnDelete"),
    ] {
        let text = CLEAN.replace("\"true\"", &format!("\"true\", \"{typed}\": 1"));
        project.repo.write(REPO, text);
        let warning =
            format!("{REPO}, line 2: hook \"dép\": `{typed}` is ignored; did you mean `{meant}`?");
        assert_eq!(project.list().warnings, [warning]);
    }
}

#[cfg(unix)]
#[test]
fn only_a_regular_file_is_read_or_written() {
    use std::os::unix::fs::symlink;
    let project = Project::new();
    let at = |name: &str| project.repo.path().join(name);
    let assert_refused = || {
        let error = project.list().local_file_error.unwrap();
        assert!(error.contains("must be a regular file"), "{error}");
        assert!(project.workspace.create_local_hook(&manual("a")).is_err());
        assert_eq!(
            project.repo.read("elsewhere/local-hooks.json"),
            CLEAN.as_bytes()
        );
    };
    project.repo.write("elsewhere/local-hooks.json", CLEAN);
    symlink(at("elsewhere"), at(".sproutgit")).unwrap();
    assert_refused();

    std::fs::remove_file(at(".sproutgit")).unwrap();
    std::fs::create_dir(at(".sproutgit")).unwrap();
    symlink(at("elsewhere/local-hooks.json"), at(LOCAL)).unwrap();
    assert_refused();

    std::fs::remove_file(at(LOCAL)).unwrap();
    let mut mkfifo = project.repo.sandbox().command("mkfifo");
    assert!(mkfifo.arg(at(LOCAL)).status().unwrap().success());
    assert_refused();
}
