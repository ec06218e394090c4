//! Picking the matching lines, and those around them, out of a file that arrives in blocks.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use gix::bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memrchr};

use super::needle::Needle;
use crate::{Error, Result};

const LARGEST_ANSWER: usize = 64 << 20;
/// What a line costs in an answer besides its text.
const LINE_OVERHEAD: usize = 96;

/// How much of an answer's size limit is used. All threads of one search share it.
#[derive(Default)]
pub(super) struct Allowance(AtomicUsize);

impl Allowance {
    fn spend(&self, bytes: usize) -> Result<()> {
        if self.0.fetch_add(bytes, Ordering::Relaxed) + bytes <= LARGEST_ANSWER {
            return Ok(());
        }
        let limit = LARGEST_ANSWER >> 20;
        let problem = format!("matches over {limit} MiB of lines; give longer text, or a `path`");
        Err(Error::invalid("text", problem))
    }
}

/// A line to report, without its newline.
pub(super) struct Line {
    pub number: u64,
    pub text: Vec<u8>,
    pub is_context: bool,
}

/// Gathers the lines of one file.
pub(super) struct Collector<'a> {
    needle: &'a Needle,
    context: usize,
    allowance: &'a Allowance,
    /// How many lines have been passed.
    passed: u64,
    /// How many more lines follow the last match closely enough.
    trailing: usize,
    /// The last unreported lines, in case a match comes next.
    leading: VecDeque<Vec<u8>>,
    lines: Vec<Line>,
}

impl<'a> Collector<'a> {
    pub fn new(needle: &'a Needle, context: usize, allowance: &'a Allowance) -> Self {
        Self {
            needle,
            context,
            allowance,
            passed: 0,
            trailing: 0,
            leading: VecDeque::new(),
            lines: Vec::new(),
        }
    }

    /// Takes the next whole lines. Only the file's last line may lack a newline.
    pub fn feed(&mut self, mut block: &[u8]) -> Result<()> {
        while let Some(found) = self.needle.find(block) {
            let start = memrchr(b'\n', &block[..found]).map_or(0, |newline| newline + 1);
            self.pass(&block[..start])?;
            self.passed -= self.leading.len() as u64;
            while let Some(line) = self.leading.pop_front() {
                self.report(line, true)?;
            }
            let (line, rest) = first_line(&block[start..]);
            self.report(line.to_vec(), false)?;
            self.trailing = self.context;
            block = rest;
        }
        self.pass(block)
    }

    pub fn finish(self) -> Vec<Line> {
        self.lines
    }

    /// Moves over lines that do not match.
    fn pass(&mut self, mut gap: &[u8]) -> Result<()> {
        while self.trailing > 0 && !gap.is_empty() {
            let (line, rest) = first_line(gap);
            self.report(line.to_vec(), true)?;
            self.trailing -= 1;
            gap = rest;
        }
        self.passed += memchr_iter(b'\n', gap).count() as u64;
        if let Some(whole_lines) = gap.strip_suffix(b"\n") {
            let nearest: Vec<_> = whole_lines.rsplit_str("\n").take(self.context).collect();
            self.leading
                .extend(nearest.iter().rev().map(|l| l.to_vec()));
            let surplus = self.leading.len().saturating_sub(self.context);
            self.leading.drain(..surplus);
        }
        Ok(())
    }

    fn report(&mut self, text: Vec<u8>, is_context: bool) -> Result<()> {
        self.allowance.spend(text.len() + LINE_OVERHEAD)?;
        self.passed += 1;
        self.lines.push(Line {
            number: self.passed,
            text,
            is_context,
        });
        Ok(())
    }
}

/// The first line without its newline, and the lines after it.
fn first_line(text: &[u8]) -> (&[u8], &[u8]) {
    memchr(b'\n', text).map_or((text, &[]), |end| (&text[..end], &text[end + 1..]))
}
