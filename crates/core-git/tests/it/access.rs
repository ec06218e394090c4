//! Which repositories may be read.

use std::path::Path;

use gitward_core_git::{Access, LogRequest, Repo, Result};
use gitward_testkit::{Sandbox, TestRepo};

use crate::engine;

/// `code/app` is allowed; `code-private/secret` is not.
struct Folders {
    app: TestRepo,
    secret: TestRepo,
}

impl Folders {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let [app, secret] = ["code/app", "code-private/secret"].map(|name| {
            let repo = TestRepo::init(&sandbox, name, &[]);
            repo.commit_file("f", "x\n", name);
            repo
        });
        Self { app, secret }
    }

    fn open(&self, allowed: &str, path: &str) -> Result<Repo> {
        let root = self.app.sandbox().root();
        Access::new(engine(), &[root.join(allowed)])?.open(Some(&root.join(path)))
    }

    fn code(&self, path: &str) -> &'static str {
        self.open("code", path)
            .map_or_else(|error| error.code(), |_| "opened")
    }

    fn secret_git(&self) -> String {
        self.secret
            .path()
            .join(".git")
            .to_str()
            .unwrap()
            .replace('\\', "/")
    }
}

#[test]
fn any_path_inside_an_allowed_worktree_opens_it() {
    let folders = Folders::new();
    folders.app.write("deep/down/file", "");
    for path in [
        "code/app/",
        "code/app/f",
        "code/app/deep/down",
        "code/app/.git/refs",
    ] {
        let repo = folders.open("code", path).unwrap();
        assert_eq!(repo.root().unwrap(), folders.app.path());
    }
    assert_eq!(folders.code("code"), "not_a_repository");
    assert_eq!(folders.code("code/missing"), "not_a_repository");
}

#[test]
fn outside_paths_all_look_the_same() {
    let folders = Folders::new();
    for path in [
        "code-private/secret",
        "code-private",
        "nowhere",
        "code/../code-private/secret",
    ] {
        assert_eq!(folders.code(path), "not_allowed", "{path}");
    }
    folders.secret.write("sub/file", "");
    let inner = folders.open("code-private/secret/sub", "code-private/secret/sub");
    assert_eq!(inner.err().unwrap().code(), "not_allowed");
}

#[test]
fn halves_that_point_at_each_other_are_allowed() {
    let folders = Folders::new();
    folders
        .app
        .git(&["worktree", "add", "--quiet", "../../elsewhere"]);
    assert_eq!(folders.code("elsewhere"), "opened");
    folders
        .secret
        .git(&["worktree", "add", "--quiet", "../../code/linked"]);
    assert_eq!(folders.code("code/linked"), "opened");
    assert_eq!(folders.code("code-private/secret"), "not_allowed");

    folders
        .secret
        .git(&["submodule", "--quiet", "add", "../../code/app", "module"]);
    let module = "code-private/secret/module";
    assert!(folders.open(module, module).is_ok());
}

#[test]
fn a_pointer_that_is_not_returned_is_refused() {
    let folders = Folders::new();
    let secret_git = folders.secret_git();
    folders
        .app
        .write("../forged/.git", format!("gitdir: {secret_git}\n"));
    assert_eq!(folders.code("code/forged"), "not_allowed");

    folders
        .app
        .write("../shared/.git/HEAD", "ref: refs/heads/main\n");
    folders.app.write("../shared/.git/commondir", &secret_git);
    folders.app.write("../shared/.git/gitdir", "../.git");
    assert_eq!(folders.code("code/shared"), "not_allowed");

    folders.app.git(&[
        "config",
        "core.worktree",
        folders.secret.path().to_str().unwrap(),
    ]);
    assert_eq!(folders.code("code/app"), "not_allowed");
}

#[test]
fn objects_are_borrowed_only_from_allowed_folders() {
    let folders = Folders::new();
    folders
        .app
        .git(&["clone", "--quiet", "--shared", ".", "../inside"]);
    assert_eq!(folders.code("code/inside"), "opened");
    folders
        .secret
        .git(&["clone", "--quiet", "--shared", ".", "../../code/outside"]);
    assert_eq!(folders.code("code/outside"), "not_allowed");
}

#[cfg(unix)]
#[test]
fn symlinks_are_resolved_before_comparing() {
    use std::os::unix::fs::symlink;
    let folders = Folders::new();
    let root = folders.app.sandbox().root();
    symlink(root.join("code"), root.join("alias")).unwrap();
    assert!(folders.open("alias", "code/app").is_ok());
    let repo = folders.open("code", "alias/app").unwrap();
    let typed = root.join("alias/app/f");
    assert_eq!(repo.path(typed.to_str().unwrap()).unwrap().as_bstr(), "f");

    symlink(folders.secret.path(), root.join("code/door")).unwrap();
    assert_eq!(folders.code("code/door"), "not_allowed");
    std::fs::remove_dir_all(root.join("code/app/.git/objects")).unwrap();
    symlink(
        folders.secret_git() + "/objects",
        root.join("code/app/.git/objects"),
    )
    .unwrap();
    assert_eq!(folders.code("code/app"), "not_allowed");
}

#[test]
fn outside_files_that_config_names_are_never_quoted() {
    let folders = Folders::new();
    folders
        .secret
        .write("people", "SECRET <test@example.com>\n");
    let outside = folders.secret.path().join("people");
    folders
        .app
        .git(&["config", "mailmap.file", outside.to_str().unwrap()]);
    let log = folders
        .open("code", "code/app")
        .unwrap()
        .log(&LogRequest::default());
    assert_eq!(log.unwrap().commits[0].author, "Test");

    folders
        .app
        .git(&["config", "include.path", outside.to_str().unwrap()]);
    let error = folders.open("code", "code/app").err().unwrap();
    assert!(!format!("{error} {error:?}").contains("SECRET"));
}

#[test]
fn the_only_allowed_repository_needs_no_path() {
    let folders = Folders::new();
    let open = |allowed: &[&Path]| Access::new(engine(), allowed).unwrap().open(None);
    let only = open(&[folders.app.path()]).unwrap();
    assert_eq!(only.root().unwrap(), folders.app.path());
    let error = open(&[folders.app.path(), folders.secret.path()])
        .err()
        .unwrap();
    assert!(error.to_string().contains("repo_path"));
}
