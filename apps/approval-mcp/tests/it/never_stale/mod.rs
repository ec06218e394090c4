//! One live server, whose repository is changed behind its back between the same questions.

mod changes;

use std::collections::BTreeSet;
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use gitward_testkit::oracle::{Draw, KINDS, Kind, Question};
use gitward_testkit::{History, McpClient, TestRepo, seeds};

use self::changes::CHANGES;
use crate::serve;

/// Longer than a timestamp takes to be trusted.
const SETTLING: Duration = Duration::from_millis(30);
const CHANGES_PER_DRAW: usize = 8;

struct Trial {
    repo: TestRepo,
    client: McpClient,
    rng: Rng,
    pause: Duration,
    /// The seed, and the changes so far.
    story: String,
    answered: BTreeSet<&'static str>,
}

impl Trial {
    /// Makes every change once, in an order that the history's seed chooses.
    fn run(history: History, pause: Duration) {
        let repo = history.build();
        let mut trial = Self {
            client: serve(&repo),
            repo,
            rng: Rng::with_seed(history.seed),
            pause,
            story: format!("seed {}", history.seed),
            answered: BTreeSet::new(),
        };
        let mut changes = CHANGES.to_vec();
        trial.rng.shuffle(&mut changes);
        for changes in changes.chunks(CHANGES_PER_DRAW) {
            let questions = trial.draw();
            for (name, change) in changes {
                trial.fill_caches(&questions);
                trial.story += &format!(", {name}");
                change(&trial.repo, &mut trial.rng);
                restore_deleted_attributes(&trial.repo);
                trial.compare(&questions);
            }
        }
        assert_eq!(trial.answered.len(), KINDS.len(), "{:?}", trial.answered);
    }

    /// A question of each kind. The one about conflicts is put at once, while its merge lasts.
    fn draw(&mut self) -> Vec<(&'static str, Question)> {
        let mut draw = Draw::new(&self.repo, self.rng.u64(..));
        let (merging, lasting): (Vec<_>, Vec<_>) =
            KINDS.iter().partition(|kind| kind.name == "conflicts");
        let mut drawn = |kinds: Vec<&'static Kind>| -> Vec<_> {
            (kinds.into_iter())
                .filter_map(|kind| Some((kind.name, draw.question(kind)?)))
                .collect()
        };
        self.compare(&drawn(merging));
        self.repo.git(&["reset", "--quiet", "--hard"]);
        let questions = drawn(lasting);
        restore_deleted_attributes(&self.repo);
        questions
    }

    /// Leaves the server with answers that it trusts, so that the next change has them to outdate.
    fn fill_caches(&mut self, questions: &[(&str, Question)]) {
        if self.rng.usize(..4) > 0 {
            sleep(SETTLING);
        }
        for (_, question) in questions {
            question.ask(&self.client, self.repo.path()).ok();
        }
    }

    fn compare(&mut self, questions: &[(&'static str, Question)]) {
        // Any kind may be the first to meet the change.
        let mut questions: Vec<_> = questions.iter().collect();
        self.rng.shuffle(&mut questions);
        sleep(self.pause);
        // The server goes first, since git refreshes the index and so hides stale timestamps.
        let answers: Vec<_> = (questions.iter())
            .map(|(_, question)| question.ask(&self.client, self.repo.path()))
            .collect();
        for ((kind, question), answer) in questions.into_iter().zip(answers) {
            let Some(git) = question.ask_git(&self.repo) else {
                continue;
            };
            if let Err(difference) = question.check(answer, &git) {
                let anew = question.ask(&serve(&self.repo), self.repo.path());
                let verdict = match question.check(anew, &git) {
                    Ok(()) => "stale",
                    Err(_) => "wrong in a new server too",
                };
                panic!("{}\n{kind} is {verdict}: {difference}", self.story);
            }
            self.answered.extend(git.expected.is_ok().then_some(kind));
        }
    }
}

/// For a deleted attributes file, the server always falls back on the staged one. Git does so only
/// in commands that happen to load the index, so it is no oracle for that state.
fn restore_deleted_attributes(repo: &TestRepo) {
    for path in repo
        .git(&["ls-files", "--deleted", "*.gitattributes"])
        .lines()
    {
        repo.git(&["checkout-index", path]);
    }
}

fn small(seed: u64) -> History {
    History {
        commits: 30,
        ..History::new(seed)
    }
}

#[test]
fn asked_at_once() {
    seeds(1).for_each(|seed| Trial::run(small(seed), Duration::ZERO));
}

#[test]
fn asked_once_timestamps_have_settled() {
    seeds(1).for_each(|seed| Trial::run(small(1_000 + seed), SETTLING));
}

#[test]
fn in_a_worktree_large_enough_to_be_watched() {
    for seed in seeds(1) {
        let history = History {
            files: 600,
            ..small(2_000 + seed)
        };
        Trial::run(history, SETTLING * (seed % 2) as u32);
    }
}
