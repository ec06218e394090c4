//! What git said about a worktree after each step that changed it.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use gitward_testkit::TestRepo;
use serde_json::Value;

use super::views::VIEWS;

/// A server reads a worktree that has moved again, but only so often.
const MOST_STEPS_IN_A_CALL: usize = 3;

pub struct Timeline {
    pub repo: TestRepo,
    steps: Mutex<Steps>,
    recorded: Condvar,
}

#[derive(Default)]
struct Steps {
    begun: usize,
    done: Vec<Moment>,
}

struct Moment {
    /// git's answer for each view.
    truths: Vec<Value>,
    /// Whether the step that led here passed through states of its own, as a rebase does.
    gradual: bool,
}

impl Timeline {
    pub fn new(repo: TestRepo) -> Self {
        let timeline = Self {
            repo,
            steps: Mutex::default(),
            recorded: Condvar::new(),
        };
        timeline.step(false, |_| {});
        timeline
    }

    pub fn step(&self, gradual: bool, change: impl FnOnce(&TestRepo)) {
        self.steps.lock().unwrap().begun += 1;
        change(&self.repo);
        let truths = VIEWS.iter().map(|view| (view.truth)(&self.repo)).collect();
        let moment = Moment { truths, gradual };
        self.steps.lock().unwrap().done.push(moment);
        self.recorded.notify_all();
    }

    /// Runs `call`, and also gives all that was true of a view meanwhile, if that is known.
    pub fn during<T>(&self, view: usize, call: impl FnOnce() -> T) -> (T, Option<Vec<Value>>) {
        let first = self.steps.lock().unwrap().done.len() - 1;
        let answer = call();
        let steps = self.steps.lock().unwrap();
        let end = steps.begun;
        let (steps, _) = (self.recorded)
            .wait_timeout_while(steps, Duration::from_secs(120), |now| now.done.len() < end)
            .unwrap();
        let (moments, passed) = (&steps.done[first..end], &steps.done[first + 1..end]);
        let known = passed.len() <= MOST_STEPS_IN_A_CALL && !passed.iter().any(|step| step.gradual);
        let truths = moments.iter().map(|moment| moment.truths[view].clone());
        (
            answer,
            (known || VIEWS[view].steady).then(|| truths.collect()),
        )
    }
}
