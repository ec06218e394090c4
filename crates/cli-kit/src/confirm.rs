//! Asking the person at the terminal for a yes.

use std::fmt::Display;
use std::io::{self, IsTerminal};

use gitward_host::visible_lines;

use crate::Failure;

/// Proof that there is a terminal to ask at.
#[derive(Clone, Copy, Debug)]
pub struct Person(());

impl Person {
    /// `None` if stdin is not a terminal: a piped `y` is nobody's consent.
    pub fn at_terminal() -> Option<Self> {
        io::stdin().is_terminal().then_some(Self(()))
    }

    /// Like [`at_terminal`](Self::at_terminal), but refuses to do `action` without one. `otherwise`
    /// says how to do it unattended.
    pub fn needed_to(action: &str, otherwise: &str) -> Result<Self, Failure> {
        let refusal = format!("only a person at a terminal can {action}");
        Self::at_terminal().ok_or_else(|| Failure::new(refusal).hint(otherwise))
    }

    /// Shows `question`, which says what is granted, and asks `[y/N]` on stderr.
    pub fn agrees(self, question: impl Display) -> Result<bool, Failure> {
        let question = format!("{} [y/N] ", visible_lines(&question.to_string()));
        (console::Term::stderr().write_str(&question)).map_err(Failure::io("ask"))?;
        let mut answer = String::new();
        (io::stdin().read_line(&mut answer)).map_err(Failure::io("read the answer"))?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    /// Like [`agrees`](Self::agrees), but a no is a failure.
    pub fn confirm(self, question: impl Display) -> Result<(), Failure> {
        match self.agrees(question)? {
            true => Ok(()),
            false => Err(Failure::new("not confirmed, so nothing was changed")),
        }
    }
}
