//! Searching one file, a block at a time, so that its size does not matter.

use std::io::{self, Read};
use std::path::Path;

use gix::ObjectId;

use super::lines::{Allowance, Collector, Line};
use super::needle::{LONGEST_MATCH, Needle};
use super::sketch::Sketch;
use crate::diff::{Drivers, is_binary};
use crate::objects::Mode;
use crate::{Error, Repo, RepoPath, Result};

/// Small enough to stay in the processor's cache between reading and searching.
const BLOCK: usize = 256 * 1024;
/// The buffer starts at this size, since fresh memory costs more than searching a small file.
const SMALLEST_BUFFER: usize = 8 * 1024;
/// A file with a longer line is only named, like a binary one.
const LONGEST_LINE: usize = 16 << 20;

/// What a file holds of the text.
pub(super) enum Found {
    Nothing,
    Lines(Vec<Line>),
    Binary,
    NotSearched,
}

/// One thread's means of searching.
pub(super) struct Scanner<'a> {
    repo: &'a Repo,
    needle: Needle,
    context: usize,
    allowance: &'a Allowance,
    drivers: &'a Drivers<'a>,
    buffer: Vec<u8>,
}

impl<'a> Scanner<'a> {
    pub fn new(
        repo: &'a Repo,
        needle: Needle,
        context: u32,
        allowance: &'a Allowance,
        drivers: &'a Drivers<'a>,
    ) -> Self {
        Self {
            repo,
            needle,
            context: context as usize,
            allowance,
            drivers,
            buffer: Vec::new(),
        }
    }

    /// Searches all of `content`. If an empty `sketch` is given, it is filled and kept under its id.
    pub fn scan(
        &mut self,
        path: &RepoPath,
        mut content: impl Read,
        mut sketch: Option<(ObjectId, Sketch)>,
    ) -> Result<Found> {
        let failed = |error| Error::io(Path::new(&path.to_string()), error);
        let mut window = Window::new(&mut self.buffer);
        let mut is_last = window.fill(&mut content).map_err(failed)?;
        let is_miss = is_last && self.needle.find(window.bytes()).is_none();
        // Most files are misses, and are spared the look-up of their attributes.
        let is_text = !is_miss && {
            let declared = self.drivers.for_file(path, Mode::Blob)?.binary;
            !declared.unwrap_or_else(|| is_binary(window.bytes()))
        };
        let mut lines = is_text.then(|| Collector::new(&self.needle, self.context, self.allowance));
        let mut has_match = false;
        loop {
            let bytes = window.bytes();
            if let Some((_, sketch)) = &mut sketch {
                sketch.add(bytes);
            }
            let whole_lines = match memchr::memrchr(b'\n', bytes) {
                _ if is_last => bytes.len(),
                newline => newline.map_or(0, |at| at + 1),
            };
            if let Some(given_up) = lines.take_if(|_| bytes.len() - whole_lines > LONGEST_LINE) {
                has_match = !given_up.finish().is_empty();
            }
            let done = if let Some(lines) = &mut lines {
                lines.feed(&bytes[..whole_lines])?;
                whole_lines
            } else {
                has_match = has_match || (!is_miss && self.needle.find(bytes).is_some());
                bytes.len().saturating_sub(LONGEST_MATCH)
            };
            if is_last {
                break;
            }
            self.repo.check_cancelled()?;
            window.discard(done);
            is_last = window.fill(&mut content).map_err(failed)?;
        }
        if let Some((id, sketch)) = sketch {
            self.repo.objects.fact(id, || Ok(sketch))?;
        }
        Ok(match lines.map(Collector::finish) {
            Some(lines) if !lines.is_empty() => Found::Lines(lines),
            None if has_match => Found::Binary,
            _ => Found::Nothing,
        })
    }
}

/// The part of a file that has been read and not yet dealt with.
struct Window<'a> {
    buffer: &'a mut Vec<u8>,
    filled: usize,
}

impl<'a> Window<'a> {
    fn new(buffer: &'a mut Vec<u8>) -> Self {
        Self { buffer, filled: 0 }
    }

    fn bytes(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    fn discard(&mut self, count: usize) {
        self.buffer.copy_within(count..self.filled, 0);
        self.filled -= count;
    }

    /// Reads on, and tells whether the file has ended. A long line doubles the window each time.
    fn fill(&mut self, content: &mut impl Read) -> io::Result<bool> {
        let wanted = (self.filled * 2).clamp(BLOCK, LONGEST_LINE + BLOCK);
        while self.filled < wanted {
            if self.filled == self.buffer.len() {
                let grown = (self.filled * 2).clamp(SMALLEST_BUFFER, wanted);
                self.buffer.resize(grown, 0);
            }
            let end = wanted.min(self.buffer.len());
            match content.read(&mut self.buffer[self.filled..end]) {
                Ok(0) => return Ok(true),
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }
}
