//! Many branches, each ahead of its upstream and behind it.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gitward_testkit::TestRepo;

const COUNT: usize = 500;
/// The most first parents that a branch is behind by.
const MOST_BEHIND: usize = 40;
const LOCAL: &str = "refs/heads/crowd";
const REMOTE: &str = "refs/remotes/crowd";

pub struct ManyBranches {
    repo: TestRepo,
    usual_config: Vec<u8>,
}

impl ManyBranches {
    pub fn add(repo: &TestRepo) -> Result<Self> {
        let line = repo.git(&["rev-list", "--first-parent", "-200", "HEAD"]);
        let line: Vec<_> = line.lines().collect();
        let date = repo.git(&["log", "-1", "--format=%ct"]).parse::<u64>()? + 1;
        let mut commits = String::new();
        let mut config = format!("\n[remote \"crowd\"]\nurl = .\nfetch = +{LOCAL}/*:{REMOTE}/*\n");
        for number in 0..COUNT {
            let tip = number % line.len();
            let fork = (tip + 1 + number % MOST_BEHIND).min(line.len() - 1);
            for (folder, parent) in [(LOCAL, line[fork]), (REMOTE, line[tip])] {
                commits += &format!(
                    "commit {folder}/{number}\ncommitter Test <test@example.com> {date} +0000\n\
                     data <<END\nOn {folder}/{number}\nEND\nfrom {parent}\n\n"
                );
            }
            config +=
                &format!("[branch \"crowd/{number}\"]\nremote = crowd\nmerge = {LOCAL}/{number}\n");
        }
        feed(repo, &["fast-import", "--quiet"], &commits)?;
        let usual_config = fs::read(config_file(repo))?;
        fs::write(
            config_file(repo),
            [&usual_config, config.as_bytes()].concat(),
        )?;
        let repo = repo.clone();
        Ok(Self { repo, usual_config })
    }

    pub fn remove(self) -> Result<()> {
        let repo = &self.repo;
        let orders = repo.git(&["for-each-ref", "--format=delete %(refname)", LOCAL, REMOTE]);
        feed(repo, &["update-ref", "--stdin"], &(orders + "\n"))?;
        Ok(fs::write(config_file(repo), &self.usual_config)?)
    }
}

fn config_file(repo: &TestRepo) -> PathBuf {
    repo.path().join(".git/config")
}

fn feed(repo: &TestRepo, arguments: &[&str], input: &str) -> Result<()> {
    let file = repo.sandbox().root().join("input");
    fs::write(&file, input)?;
    let status = repo
        .git_command(arguments)
        .stdin(File::open(file)?)
        .status();
    let status = status.context("cannot start git")?;
    ensure!(status.success(), "git {arguments:?} failed");
    Ok(())
}
