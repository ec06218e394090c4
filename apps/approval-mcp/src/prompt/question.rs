//! One request on the screen, and the keys that answer it.

use std::io::{self, Write};
use std::time::Instant;

use gitward_change_approval::Request;
use gitward_cli_kit::{Failure, Key, Keystroke, Screen, style, visible, wrap};

use crate::describe;

const CLEAR_LINE: &str = "\r\x1b[2K";
const REASON_LABEL: &str = "Why not? (Enter sends, Esc goes back) ";

pub enum Answer {
    Approve,
    ApproveForAnHour,
    Decline(Option<String>),
}

pub struct Question {
    request: Request,
    /// How many more requests are waiting.
    others: usize,
    shown_at: Instant,
    /// What has been typed since `r`.
    reason: Option<String>,
}

impl Question {
    pub fn ask(request: Request, others: usize) -> Result<Self, Failure> {
        let mut question = Self {
            request,
            others,
            shown_at: Instant::now(),
            reason: None,
        };
        question.draw(Screen::now().rows)?;
        Ok(question)
    }

    pub fn id(&self) -> &str {
        &self.request.id
    }

    pub fn is_taking_a_reason(&self) -> bool {
        self.reason.is_some()
    }

    pub fn count_others(&mut self, others: usize) -> Result<(), Failure> {
        if std::mem::replace(&mut self.others, others) == others {
            return Ok(());
        }
        self.redraw_last_line()
    }

    /// A key that was typed before the question appeared does nothing.
    pub fn take_key(&mut self, stroke: &Keystroke) -> Result<Option<Answer>, Failure> {
        if stroke.at < self.shown_at {
            return Ok(None);
        }
        match (&mut self.reason, &stroke.key) {
            (None, Key::Char('y' | 'Y')) => return Ok(Some(Answer::Approve)),
            (None, Key::Char('n' | 'N')) => return Ok(Some(Answer::Decline(None))),
            (None, Key::Char('a' | 'A')) if !self.request.preview.destructive => {
                return Ok(Some(Answer::ApproveForAnHour));
            }
            (None, Key::Char('d' | 'D')) => {
                write(CLEAR_LINE)?;
                return self.draw(usize::MAX).map(|()| None);
            }
            (None, Key::Char('r' | 'R')) => self.reason = Some(String::new()),
            (Some(_), Key::Enter) => {
                let reason = self.reason.take().filter(|text| !text.trim().is_empty());
                return Ok(Some(Answer::Decline(reason)));
            }
            (Some(_), Key::Escape) => self.reason = None,
            (Some(text), Key::Backspace) => drop(text.pop()),
            (Some(text), Key::Char(typed)) if !typed.is_control() => text.push(*typed),
            _ => return Ok(None),
        }
        self.redraw_last_line().map(|()| None)
    }

    /// Leaves `words` on the screen as the answer.
    pub fn close(self, words: &str) -> Result<(), Failure> {
        let label = style("Answer      ").bold();
        write(&format!("{CLEAR_LINE}{label}{}\n", visible(words)))
    }

    fn draw(&mut self, height: usize) -> Result<(), Failure> {
        let sheet = describe::request(&self.request);
        let mut keys = self.keys("");
        // A blank row parts the keys from the sheet, and the question follows them.
        let room = |keys: &[String]| height.saturating_sub(keys.len() + 2);
        if sheet.height() > room(&keys) {
            keys = self.keys("   d: see all");
        }
        let (sheet, keys) = (sheet.within(room(&keys)), keys.join("\n"));
        write(&format!("\n{sheet}\n\n{keys}\n"))?;
        self.shown_at = Instant::now();
        write(&self.last_line())
    }

    fn keys(&self, more: &str) -> Vec<String> {
        let basic = format!("y: approve   n: decline   r: decline with a reason{more}");
        let allow = "a: also allow this connection's non-destructive changes here for an hour";
        let lines = [
            Some(&*basic),
            (!self.request.preview.destructive).then_some(allow),
        ];
        let columns = Screen::now().columns;
        lines
            .into_iter()
            .flatten()
            .flat_map(|line| wrap(line, columns))
            .collect()
    }

    fn redraw_last_line(&self) -> Result<(), Failure> {
        write(&format!("{CLEAR_LINE}{}", self.last_line()))
    }

    /// It stays within one row, since only that is cleared.
    fn last_line(&self) -> String {
        if let Some(text) = &self.reason {
            let room = Screen::now().columns.saturating_sub(REASON_LABEL.len() + 1);
            let end = wrap(text, room).pop().unwrap_or_default();
            return format!("{}{end}", style(REASON_LABEL).bold());
        }
        let question = style("Approve? [y/n] ").bold();
        match self.others {
            0 => question.to_string(),
            others => format!("({others} more waiting) {question}"),
        }
    }
}

fn write(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    (out.write_all(text.as_bytes()).and_then(|()| out.flush()))
        .map_err(Failure::io("write to the terminal"))
}
