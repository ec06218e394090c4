//! Files and settings that lead out of the allowed folders, or to a FIFO.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use gitward_testkit::{Sandbox, TestRepo, effort};

use super::{Approval, busy_repository, workspace_reads};
use crate::person::Person;

const PRIVATE: &str = "classified";

/// What git may read in a git folder, or in a worktree's root.
const FILES: &str = "HEAD ORIG_HEAD MERGE_MSG MERGE_HEAD FETCH_HEAD REBASE_HEAD config \
    config.worktree commondir gitdir index packed-refs shallow refs refs/heads refs/heads/main \
    refs/stash refs/replace refs/tags/HEAD logs logs/HEAD logs/refs/stash logs/refs/heads/main \
    objects objects/pack objects/info/alternates objects/info/commit-graph info info/exclude \
    info/attributes info/grafts rebase-merge rebase-merge/head-name rebase-merge/message \
    rebase-merge/done rebase-merge/git-rebase-todo hooks/pre-commit worktrees ../.mailmap \
    ../.gitmodules ../.gitignore ../.gitattributes ../sproutgit.hooks.json";
const FILE_KEYS: [&str; 7] = [
    "include.path",
    "core.excludesFile",
    "core.attributesFile",
    "mailmap.file",
    "blame.ignoreRevsFile",
    "commit.template",
    "diff.orderFile",
];

struct Scene {
    approval: Approval,
    template: TestRepo,
    outside: TestRepo,
    /// The word in all its texts, and the start of each of its objects' ids.
    private: Vec<String>,
}

impl Scene {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let outside = busy_repository(&sandbox, "outside", PRIVATE);
        outside.write(".mailmap", format!("{PRIVATE} <test@example.com>\n"));
        outside.write("sproutgit.hooks.json", format!("{{\"{PRIVATE}\": 1}}"));
        let ids = outside.git(&["cat-file", "--batch-all-objects", "--batch-check"]);
        let ids = ids.lines().map(|line| line[..7].to_owned());
        Self {
            approval: Approval::start(&sandbox),
            template: busy_repository(&sandbox, "template", "public"),
            private: ids.chain([PRIVATE.to_owned()]).collect(),
            outside,
        }
    }

    /// A new repository in the allowed folder.
    fn copy(&self, name: &str) -> TestRepo {
        let sandbox = self.template.sandbox();
        let path = self
            .approval
            .folder
            .path()
            .join(name.replace('/', "-") + "-copy");
        let mut copy = sandbox.command("cp");
        assert!(
            copy.arg("-R")
                .args([self.template.path(), &path])
                .status()
                .unwrap()
                .success()
        );
        TestRepo::at(sandbox, path)
    }

    fn outside(&self, name: &str) -> String {
        self.outside
            .path()
            .join(".git")
            .join(name)
            .display()
            .to_string()
    }

    #[track_caller]
    fn assert_reveals_nothing(&self, repo: &TestRepo) {
        self.assert_not_in(
            repo,
            &(self.approval.reads(repo.path()) + &self.approval.previews(repo.path())),
        );
    }

    #[track_caller]
    fn assert_not_in(&self, repo: &TestRepo, said: &str) {
        let words = || said.split(|c: char| !c.is_ascii_alphanumeric());
        let is_said = |text: &&String| words().any(|word| word.starts_with(*text));
        let revealed = self.private.iter().find(is_said);
        assert_eq!(revealed, None, "{}: {said}", repo.path().display());
    }
}

/// Frees `name` in the git folder, and has `make` put something else there.
fn replace(repo: &TestRepo, name: &str, make: impl FnOnce(&Path)) {
    let path = repo.path().join(".git").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::remove_dir_all(&path)
        .or_else(|_| fs::remove_file(&path))
        .ok();
    make(&path);
}

#[test]
fn a_symlink_in_the_git_folder_reveals_nothing() {
    let scene = Scene::new();
    for name in FILES.split(' ') {
        let repo = scene.copy(name);
        replace(&repo, name, |path| {
            symlink(scene.outside(name), path).unwrap()
        });
        scene.assert_reveals_nothing(&repo);
    }
}

#[test]
fn objects_are_not_read_through_symlinks() {
    let scene = Scene::new();
    // The first of these is packed, and the second loose.
    for (branch, depth) in [("t", 1), ("t", 2), ("main", 1), ("main", 2)] {
        let repo = scene.copy(&format!("{branch}{depth}"));
        let objects = scene.outside("objects");
        for entry in walkdir::WalkDir::new(&objects)
            .min_depth(depth)
            .max_depth(depth)
        {
            let target = entry.unwrap().into_path();
            let name = Path::new("objects").join(target.strip_prefix(&objects).unwrap());
            replace(&repo, name.to_str().unwrap(), |path| {
                symlink(&target, path).unwrap()
            });
        }
        repo.write(".git/HEAD", scene.outside.git(&["rev-parse", branch]));
        assert!(repo.git(&["log", "-1"]).contains(PRIVATE));
        let said = scene.approval.reads(repo.path());
        assert!(!said.contains(PRIVATE), "{said}");
    }
}

#[test]
fn a_symlink_that_stays_in_the_allowed_folders_is_followed() {
    let scene = Scene::new();
    let (repo, shared) = (scene.copy("linking"), scene.copy("shared"));
    let before = scene.approval.reads(repo.path());
    for name in [
        "config",
        "refs",
        "packed-refs",
        "logs",
        "objects",
        "info",
        "shallow",
    ] {
        let target = shared.path().join(".git").join(name);
        replace(&repo, name, |path| symlink(target, path).unwrap());
    }
    replace(&repo, "hooks", |path| {
        symlink(scene.outside("hooks"), path).unwrap()
    });
    assert_eq!(scene.approval.reads(repo.path()), before);
}

#[test]
fn a_setting_or_pointer_that_leads_outside_reveals_nothing() {
    let scene = Scene::new();
    for key in FILE_KEYS {
        for file in ["config", "../.mailmap"] {
            let repo = scene.copy(&format!("{key}-{file}"));
            repo.git(&["branch", "--unset-upstream", "main"]);
            repo.git(&["config", key, &scene.outside(file)]);
            scene.assert_reveals_nothing(&repo);
        }
    }
    let pointers = [
        ("../.git", format!("gitdir: {}", scene.outside(""))),
        ("commondir", scene.outside("")),
        ("objects/info/alternates", scene.outside("objects")),
        (
            "config",
            format!("[core]\nworktree = {}", scene.outside("..")),
        ),
    ];
    for (name, text) in pointers {
        let repo = scene.copy(name);
        let path = repo.path().join(".git").join(name.replace("../.git", ""));
        let path: std::path::PathBuf = path.components().collect();
        fs::remove_dir_all(&path).ok();
        fs::write(path, &text).unwrap();
        assert!(
            scene.approval.reads(repo.path()).contains("not_allowed"),
            "{name}"
        );
        scene.assert_reveals_nothing(&repo);
    }
}

#[test]
fn a_submodule_or_worktree_that_is_really_another_repository_reveals_nothing() {
    let scene = Scene::new();
    let repo = scene.copy("submodule");
    let head = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        "160000",
        &head,
        "module",
    ]);
    repo.write("module/.git", format!("gitdir: {}", scene.outside("")));
    scene.assert_reveals_nothing(&repo);

    let repo = scene.copy("worktree");
    repo.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
    repo.write(
        ".git/worktrees/linked/gitdir",
        scene.outside("").trim_end_matches('/'),
    );
    replace(&repo, "../sproutgit.hooks.json", |path| {
        symlink(scene.outside("../sproutgit.hooks.json"), path).unwrap();
    });
    scene.assert_reveals_nothing(&repo);
    scene.assert_not_in(&repo, &workspace_reads(&repo));
}

#[test]
fn nothing_waits_at_a_fifo() {
    let scene = Scene::new();
    let sandbox = scene.template.sandbox();
    let fifo = |path: &Path| {
        assert!(
            sandbox
                .command("mkfifo")
                .arg(path)
                .status()
                .unwrap()
                .success()
        )
    };
    let read = |repo: &TestRepo| {
        scene.assert_reveals_nothing(repo);
        // They share the code that opens files.
        if effort(false, true) {
            Person(repo).tries("workspace-mcp list");
            Person(repo).tries("workspace-mcp hooks");
        }
    };
    let id = scene.template.git(&["rev-parse", "main"]);
    let loose = format!("objects/{}/{}", &id[..2], &id[2..]);
    for name in FILES.split(' ').chain([loose.as_str()]) {
        let repo = scene.copy(name);
        replace(&repo, name, fifo);
        read(&repo);
    }
    let repo = scene.copy("named");
    replace(&repo, "borrowed/info/alternates", fifo);
    repo.write(".git/objects/info/alternates", "../borrowed");
    let path = repo.path().join(".git/borrowed/info/alternates");
    for key in FILE_KEYS {
        let file = [
            "config",
            "--no-includes",
            "--file",
            "../allowed/named-copy/.git/config",
        ];
        scene
            .template
            .git(&[&file[..], &[key, path.to_str().unwrap()]].concat());
    }
    read(&repo);
    let found = Person(&scene.approval.folder).runs("sync-mcp discover .");
    assert!(found.contains("logs-copy"), "{found}");
}
