//! Puts the waiting requests to the person at the terminal, one at a time.

mod question;

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use gitward_change_approval::{App, Error, Request};
use gitward_cli_kit::{Failure, Keystroke, print_line};

use self::question::{Answer, Question};
use crate::app::Event;
use crate::describe;

/// No request appears this soon after a key. A held key starts to repeat within this time.
const AFTER_A_KEY: Duration = Duration::from_millis(700);
/// Nor this soon after one went away unanswered, when a finger may be on its way down.
const AFTER_A_VANISHING: Duration = Duration::from_millis(1500);

pub struct Prompt<'a> {
    app: &'a App,
    question: Option<Question>,
    /// When the next request may appear. Until it has, keys do nothing but put this off.
    quiet_until: Instant,
    /// Requests that have ended, kept back so as not to push a question off the screen.
    ended: Vec<Request>,
}

impl<'a> Prompt<'a> {
    pub fn new(app: &'a App) -> Self {
        Self {
            app,
            question: None,
            quiet_until: Instant::now(),
            ended: Vec::new(),
        }
    }

    /// Returns when told to stop.
    pub fn run(mut self, events: &Receiver<Event>) -> Result<(), Failure> {
        loop {
            let now = Instant::now();
            self.refresh(now)?;
            let quiet = self.quiet_until.checked_duration_since(now);
            match events.recv_timeout(quiet.unwrap_or(Duration::MAX)) {
                Ok(Event::Key(stroke)) => self.take_key(&stroke)?,
                Ok(Event::Update(request)) if !request.state.is_open() => self.ended.push(*request),
                Ok(Event::Update(_)) | Err(RecvTimeoutError::Timeout) => {}
                _ => return self.close("left unanswered"),
            }
        }
    }

    fn refresh(&mut self, now: Instant) -> Result<(), Failure> {
        let pending = self.app.pending();
        if let Some(question) = &mut self.question {
            let waits = pending.iter().any(|request| request.id == question.id());
            // The rest of a reason must not spill over into answers, so it is heard out.
            if waits || question.is_taking_a_reason() {
                return question.count_others(pending.len() - usize::from(waits));
            }
            self.close("no longer waiting")?;
            self.quiet_until = now + AFTER_A_VANISHING;
        }
        for request in self.ended.drain(..) {
            print_line(describe::ending(&request).whole())?;
        }
        let others = pending.len().saturating_sub(1);
        if let Some(next) = pending
            .into_iter()
            .next()
            .filter(|_| now > self.quiet_until)
        {
            self.question = Some(Question::ask(next, others)?);
        }
        Ok(())
    }

    fn take_key(&mut self, stroke: &Keystroke) -> Result<(), Failure> {
        self.quiet_until = self.quiet_until.max(stroke.at + AFTER_A_KEY);
        let Some(question) = &mut self.question else {
            return Ok(());
        };
        let Some(answer) = question.take_key(stroke)? else {
            return Ok(());
        };
        let (app, id) = (self.app, question.id());
        let (given, words) = match answer {
            Answer::Approve => (app.approve(id), "yes"),
            Answer::ApproveForAnHour => (app.approve_for_an_hour(id), "yes, for an hour"),
            Answer::Decline(reason) => (app.decline(id, reason.as_deref()), "no"),
        };
        match given {
            Err(Error::NotPending { .. }) => self.close("no longer waiting"),
            Err(error) => self.close(&error.to_string()),
            Ok(()) => self.close(words),
        }
    }

    fn close(&mut self, words: &str) -> Result<(), Failure> {
        let question = self.question.take();
        question.map_or(Ok(()), |question| question.close(words))
    }
}
