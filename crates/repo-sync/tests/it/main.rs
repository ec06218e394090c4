//! Mirroring real repositories, with git as the judge.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod catalogue;
mod discovery;
mod editing;
mod lfs;
mod mirroring;
mod network;
mod queue;
mod random_history;
mod registry;
mod relay;
mod rules;
mod transfer;

use std::path::Path;

use gitward_core_git::git_program::GitProgram;
use gitward_core_git::mirror::Remotes;
use gitward_core_git::{Cancel, Engine, EngineOptions};
use gitward_repo_sync::{
    AddRepo, Added, Error, Language, Mirrors, Options, Repo, Status, StatusQuery,
};
use gitward_store::StateDir;
use gitward_testkit::TestRepo;

/// A source with one commit, registered as `r` with a local target that does not exist yet.
struct Rig {
    source: TestRepo,
    target: TestRepo,
    mirrors: Mirrors,
    remotes: Remotes,
}

impl Rig {
    fn new() -> Self {
        Self::with(TestRepo::base(), |_| {})
    }

    fn with(source: TestRepo, adjust: impl FnOnce(&mut Options)) -> Self {
        let sandbox = source.sandbox();
        let mut options = Options {
            base_dir: sandbox.root().join("base"),
            ..Options::default()
        };
        options.remotes.git =
            GitProgram::with_env([sandbox.env(), vec![("no_proxy", "*".into())]].concat());
        options.remotes.engine = Engine::new(EngineOptions {
            user_config: false,
            ..EngineOptions::default()
        });
        adjust(&mut options);
        let rig = Self {
            remotes: options.remotes.clone(),
            mirrors: Mirrors::open(&StateDir::at(sandbox.state()).unwrap(), options).unwrap(),
            target: TestRepo::at(sandbox, sandbox.root().join("target.git")),
            source,
        };
        rig.add("r", rig.source.path(), rig.target.path()).unwrap();
        rig
    }

    fn at(&self, name: &str) -> TestRepo {
        TestRepo::at(
            self.source.sandbox(),
            self.source.sandbox().root().join(name),
        )
    }

    fn add(
        &self,
        name: &str,
        source: impl AsRef<Path>,
        target: impl AsRef<Path>,
    ) -> Result<Added, Error> {
        let request = AddRepo {
            name: name.into(),
            source: source.as_ref().display().to_string(),
            target: Some(target.as_ref().display().to_string()),
            targets: Vec::new(),
        };
        self.mirrors.add(&request, "test", Language::English)
    }

    fn repos(&self) -> Vec<Repo> {
        self.mirrors
            .status(
                &StatusQuery::default(),
                Language::English,
                &Cancel::default(),
            )
            .unwrap()
    }

    fn sync(&self) -> Repo {
        assert!(self.mirrors.start_sync("r", "test").unwrap());
        self.mirrors.finish();
        self.repos()
            .into_iter()
            .find(|repo| repo.name == "r")
            .unwrap()
    }

    #[track_caller]
    fn sync_succeeds(&self) {
        let last = self.sync().last;
        assert_eq!(last.status, Status::Success, "{:?}", last.message);
    }

    #[track_caller]
    fn sync_fails_saying(&self, words: &[&str]) -> Repo {
        let repo = self.sync();
        let message = repo.last.message.as_deref().unwrap();
        assert_eq!(repo.last.status, Status::Failed, "{message}");
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
        repo
    }
}

fn refs(repo: &TestRepo) -> String {
    repo.git(&["for-each-ref", "refs/heads", "refs/tags", "refs/notes"])
}
