//! Reading a repository whose files are damaged, or that is repacked or deleted meanwhile.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread;

use fastrand::Rng;
use gitward_testkit::oracle::{Draw, GitAnswer, KINDS, Question};
use gitward_testkit::{History, McpClient, TestRepo, ToolFailure, dirty, effort, garbled, seeds};
use serde_json::json;

use crate::serve;

/// A repository with packed and loose objects, packed refs and uncommitted work, and a question of
/// each kind with git's answer.
struct Subject {
    repo: TestRepo,
    questions: Vec<(Question, GitAnswer)>,
}

impl Subject {
    fn new() -> Self {
        let history = History {
            commits: 25,
            files: 10,
            ..History::new(5)
        };
        let repo = history.build();
        repo.git(&["repack", "-adfq"]);
        repo.git(&["pack-refs", "--all"]);
        // Drawing changes the repository, and drawing conflicts leaves it in a merge.
        let mut draw = Draw::new(&repo, 1);
        let kinds = KINDS.iter().filter(|kind| kind.name != "conflicts");
        let drawn = Vec::from_iter(kinds.filter_map(|kind| draw.question(kind)));
        repo.commit_all("Loose");
        dirty(&repo, 2, 4);
        let answered = |question: Question| {
            let answer = question.ask_git(&repo)?;
            answer.expected.is_ok().then_some((question, answer))
        };
        let questions = drawn.into_iter().filter_map(answered).collect();
        Self { repo, questions }
    }

    fn git_file(&self, name: &str) -> PathBuf {
        self.repo.path().join(".git").join(name)
    }

    /// The files of the object database whose path passes `test`, in order.
    fn object_files(&self, test: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let list = |folder: PathBuf| folder.read_dir().unwrap().map(|it| it.unwrap().path());
        let mut files: Vec<_> = list(self.git_file("objects")).flat_map(list).collect();
        files.retain(|file| test(file.to_str().unwrap()));
        files.sort();
        files
    }

    #[track_caller]
    fn assert_right(&self, client: &McpClient, when: &str) {
        for (question, git) in &self.questions {
            if let Err(difference) = question.check(question.ask(client, self.repo.path()), git) {
                panic!("{when}: {difference}");
            }
        }
    }

    /// Each answer must be a refusal, the answer from before the damage, or git's answer now.
    /// Returns the number of refusals.
    fn assert_never_wrong(&self, client: &McpClient, when: &str) -> usize {
        for tool in ["ffgit_conflicts", "ffgit_backups"] {
            (client.call(tool, json!({})).err().iter()).for_each(assert_clear);
        }
        let mut refusals = 0;
        for (question, before) in &self.questions {
            let answer = question.ask(client, self.repo.path());
            if let Err(refusal) = &answer {
                assert_clear(refusal);
                refusals += 1;
            } else if question.check(answer.clone(), before).is_err() {
                let now = question.ask_git(&self.repo);
                if self.misleads_git(now.as_ref()) {
                    continue;
                }
                let verdict = question.check(answer, now.as_ref().unwrap_or(before));
                verdict.unwrap_or_else(|difference| panic!("{when}: {difference}"));
            }
        }
        refusals
    }

    /// git gives up on a bad refspec, which we pass over, and misses packed refs that are out of
    /// order, which we find.
    fn misleads_git(&self, answer: Option<&GitAnswer>) -> bool {
        let refusal = answer.and_then(|it| it.expected.as_ref().err());
        let packed = self.repo.read(".git/packed-refs");
        let lines = packed.split(|byte| *byte == b'\n').skip(1);
        let names = lines.filter_map(|line| line.get(41..).filter(|name| !name.is_empty()));
        refusal.is_some_and(|reason| reason.contains("invalid refspec")) || !names.is_sorted()
    }

    /// Damages one of `files` at a time and mends it, under a server that has read it before and
    /// under one that has not.
    fn withstands_damage_to(&self, files: &[PathBuf]) {
        let (mut client, mut refusals) = (serve(&self.repo), 0);
        let index = self.git_file("index");
        for seed in seeds(effort(4, 300)) {
            let rng = &mut Rng::with_seed(seed);
            let file = &files[rng.usize(..files.len())];
            let (sound, sound_index) = (fs::read(file).unwrap(), fs::read(&index).unwrap());
            let damaged = match seed {
                0 => sound[..3].to_vec(),
                _ => garbled(&sound, rng),
            };
            overwrite(file, &damaged);
            if seed % 2 == 0 {
                client = serve(&self.repo);
            }
            let when = format!("seed {seed}, {}", file.display());
            refusals += self.assert_never_wrong(&client, &when);
            // git may have refreshed the index from what it misread.
            overwrite(&index, &sound_index);
            overwrite(file, &sound);
            self.assert_right(&client, &format!("{when}, mended"));
        }
        assert!(refusals > 0, "no damage was noticed");
    }
}

/// Keeps the inode where it can. Cutting a mapped file short while a background thread reads it
/// would kill the server, as it would kill git, so a shorter content goes in a new file.
fn overwrite(file: &Path, content: &[u8]) {
    if fs::metadata(file).unwrap().len() > content.len() as u64 {
        let draft = file.with_extension("draft");
        fs::write(&draft, content).unwrap();
        fs::rename(draft, file).unwrap();
    } else {
        opened(file).write_all(content).unwrap();
    }
}

fn opened(file: &Path) -> File {
    fs::set_permissions(file, PermissionsExt::from_mode(0o644)).unwrap();
    File::options().write(true).open(file).unwrap()
}

fn assert_clear(refusal: &ToolFailure) {
    let is_clear = !refusal.hint.is_empty() && !refusal.code.contains("internal");
    assert!(is_clear, "{refusal}");
}

#[test]
fn a_damaged_loose_object() {
    let subject = Subject::new();
    let mut files = subject.object_files(|path| !path.contains("/pack") && !path.contains("/info"));
    // The first seed is to hit an object that nearly every question needs.
    let head = subject.repo.git(&["rev-parse", "HEAD"]);
    let first = Rng::with_seed(0).usize(..files.len());
    let head = files.iter().position(|file| file.ends_with(&head[2..]));
    files.swap(first, head.unwrap());
    subject.withstands_damage_to(&files);
}

#[test]
fn a_damaged_pack() {
    let subject = Subject::new();
    subject.withstands_damage_to(&subject.object_files(|path| path.ends_with(".pack")));
}

#[test]
fn a_damaged_pack_index() {
    let subject = Subject::new();
    subject.withstands_damage_to(&subject.object_files(|path| path.ends_with(".idx")));
}

fn withstands_damage_to(name: &str) {
    let subject = Subject::new();
    subject.withstands_damage_to(&[subject.git_file(name)]);
}

#[test]
fn a_damaged_index() {
    withstands_damage_to("index");
}

#[test]
fn one_wrong_byte_in_a_large_index_is_noticed() {
    let repo = TestRepo::base();
    (0..800).for_each(|number| repo.write(format!("{number:0200}"), ""));
    repo.commit_all("Many");
    let (client, index) = (serve(&repo), repo.path().join(".git/index"));
    let sound = fs::read(&index).unwrap();
    let mut damaged = sound.clone();
    // Inside the first entry's id.
    damaged[60] ^= 1;
    overwrite(&index, &damaged);
    let refusal = client.call("ffgit_status", json!({})).unwrap_err();
    assert_eq!(refusal.code, "corrupt_repository");
    overwrite(&index, &sound);
    let staged = || client.call("ffgit_status", json!({})).unwrap()["staged"].take();
    assert_eq!(staged(), json!([]));
    repo.git(&["-c", "index.skipHash=true", "rm", "--quiet", "f"]);
    assert_eq!(staged()[0]["path"], "f");
}

#[test]
fn many_calls_at_once_share_the_check_of_a_large_index() {
    let repo = TestRepo::base();
    (0..800).for_each(|number| repo.write(format!("{number:0200}"), ""));
    repo.commit_all("Many");
    let client = serve(&repo);
    for round in 0..30 {
        repo.write("f", round.to_string());
        repo.git(&["add", "f"]);
        let calls = [(); 16].map(|()| client.start_call("ffgit_status", json!({})));
        for call in calls {
            assert_eq!(call.tool_result().unwrap()["staged"][0]["path"], "f");
        }
    }
}

#[test]
fn a_pack_whose_header_is_mended_in_place_is_read_again() {
    let subject = Subject::new();
    let pack = &subject.object_files(|path| path.ends_with(".pack"))[0];
    opened(pack).write_all(b"LACK").unwrap();
    let client = serve(&subject.repo);
    assert!(subject.assert_never_wrong(&client, "damaged") > 0);
    opened(pack).write_all(b"PACK").unwrap();
    subject.assert_right(&client, "mended");
}

/// A repository whose objects are all in one pack, and that pack's file of the given kind.
fn packed(ending: &str) -> (TestRepo, PathBuf) {
    let repo = TestRepo::base();
    repo.git(&["repack", "-adq"]);
    let files = repo.path().join(".git/objects/pack").read_dir().unwrap();
    let mut files = files.map(|file| file.unwrap().path());
    let file = files.find(|file| file.extension().unwrap() == ending);
    (repo, file.unwrap())
}

#[test]
fn a_wrong_kind_in_a_pack_is_forgotten_once_it_is_mended() {
    let (repo, pack) = packed("pack");
    let (client, sound) = (serve(&repo), fs::read(&pack).unwrap());
    let mut damaged = sound.clone();
    // The commit comes first, right after the header. This makes it a tree.
    damaged[12] ^= 0x30;
    let show = || client.call("ffgit_show_commit", json!({"commit": "HEAD"}));
    overwrite(&pack, &damaged);
    assert_clear(&show().unwrap_err());
    assert_clear(&client.call("ffgit_log", json!({})).unwrap_err());
    overwrite(&pack, &sound);
    assert_eq!(show().unwrap()["id"], repo.git(&["rev-parse", "HEAD"]));
}

#[test]
fn a_commit_in_an_unreadable_pack_is_not_called_absent() {
    let (repo, index) = packed("idx");
    let hash = json!({"hash": repo.git(&["rev-parse", "HEAD"])});
    repo.commit_file("g", "loose\n", "Loose");
    overwrite(&index, b"cut");
    let refusal = serve(&repo).call("ffgit_log", hash).unwrap_err();
    assert_eq!(refusal.code, "corrupt_repository");
}

#[test]
fn damaged_packed_refs() {
    withstands_damage_to("packed-refs");
}

#[test]
fn a_packed_ref_with_an_invalid_name_is_passed_over_and_a_broken_line_is_not() {
    let repo = TestRepo::base();
    let (client, id) = (serve(&repo), repo.git(&["rev-parse", "HEAD"]));
    let branches = |last: &str| {
        repo.write(
            ".git/packed-refs",
            format!("# pack-refs with: sorted \n{id} refs/heads/a\n{last}\n"),
        );
        let answer = client.call("ffgit_branches", json!({}));
        answer.map(|it| it["branches"].as_array().unwrap().len())
    };
    assert_eq!(branches(&format!("{id} refs/heads/b..c")), Ok(2));
    let broken = branches(&format!("x{} refs/heads/b", &id[1..]));
    assert_eq!(broken.unwrap_err().code, "corrupt_repository");
}

#[test]
fn a_damaged_config() {
    withstands_damage_to("config");
}

#[test]
fn a_damaged_head() {
    withstands_damage_to("HEAD");
}

#[test]
fn a_pack_cut_short_under_a_running_server_does_not_end_it() {
    let subject = Subject::new();
    for file in subject.object_files(|path| path.ends_with(".pack") || path.ends_with(".idx")) {
        let (client, sound) = (serve(&subject.repo), fs::read(&file).unwrap());
        let (status, _) = &subject.questions[0];
        status.ask(&client, subject.repo.path()).unwrap();
        opened(&file).set_len(0).unwrap();
        assert!(subject.assert_never_wrong(&client, "emptied") > 0);
        overwrite(&file, &sound);
        subject.assert_right(&client, "mended");
    }
}

#[test]
fn repacking_during_calls_disturbs_no_answer() {
    let subject = Subject::new();
    let repo = &subject.repo;
    for _ in seeds(effort(1, 20)) {
        let client = serve(&subject.repo);
        thread::scope(|threads| {
            let repacking = threads.spawn(|| {
                for depth in ["--depth=1", "--depth=50", "--depth=0"] {
                    repo.git(&["repack", "-adfq", depth]);
                    repo.git(&["gc", "--quiet", "--prune=now"]);
                }
            });
            while !repacking.is_finished() {
                subject.assert_right(&client, "while repacking");
            }
        });
    }
}

#[test]
fn a_repository_deleted_during_calls_is_refused_and_read_again_once_it_is_back() {
    let subject = Subject::new();
    let (path, sandbox) = (subject.repo.path(), subject.repo.sandbox());
    let copy = |from: &Path, to: &Path| {
        let copied = sandbox.command("cp").arg("-Rp").args([from, to]).status();
        assert!(copied.unwrap().success());
    };
    let spare = sandbox.root().join("spare");
    copy(path, &spare);
    let client = serve(&subject.repo);
    for _ in seeds(effort(2, 100)) {
        // Files that are gone are rightly reported as deleted, so these answers are not compared.
        thread::scope(|threads| {
            let deleting = threads.spawn(|| fs::remove_dir_all(path).unwrap());
            let endless = subject.questions.iter().cycle();
            for (question, _) in endless.take_while(|_| !deleting.is_finished()) {
                (question.ask(&client, path).err().iter()).for_each(assert_clear);
            }
        });
        for (question, _) in &subject.questions {
            assert_clear(&question.ask(&client, path).unwrap_err());
        }
        copy(&spare, path);
        subject.assert_right(&client, "put back");
    }
}
