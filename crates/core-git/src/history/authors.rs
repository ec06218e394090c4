//! Which authors a search is for. Each is matched once, however many commits they wrote.

use std::ops::Range;

use gix::bstr::ByteSlice;

use super::Mailmap;
use super::sketch::Needle;
use crate::Result;
use crate::cache::Fact;
use crate::objects::Objects;

/// `name <address>` for consecutive authors, after a mailmap and in lower case. One to a line,
/// since a commit's header has no room for a line break, and nor has a mailmap's rule.
struct Roster(Vec<u8>);

impl Fact for Roster {
    fn weight(&self) -> usize {
        self.0.capacity()
    }
}

pub(super) struct AuthorSearch<'a> {
    objects: &'a Objects,
    mailmap: &'a Mailmap,
    needle: Needle,
    /// By author number.
    verdicts: Vec<bool>,
}

impl<'a> AuthorSearch<'a> {
    pub fn new(objects: &'a Objects, mailmap: &'a Mailmap, text: &str) -> Result<Self> {
        let mut search = Self {
            objects,
            mailmap,
            needle: Needle::new(text),
            verdicts: Vec::new(),
        };
        let count = objects.graph.author_count();
        let key = objects.key_of(&[mailmap.key.as_bytes(), &count.to_le_bytes()]);
        let known = objects.fact(key, || Ok(search.roster(0..count)))?;
        search.judge(&known);
        Ok(search)
    }

    #[inline]
    pub fn accepts(&mut self, author: u32) -> bool {
        let judged = self.verdicts.len() as u32;
        if author >= judged {
            self.judge(&self.roster(judged..author + 1));
        }
        self.verdicts[author as usize]
    }

    fn roster(&self, authors: Range<u32>) -> Roster {
        let mut lines = Vec::new();
        for author in authors {
            let (name, email) = self.objects.graph.author(author);
            let (name, email) = self.mailmap.resolve(name, email);
            let line = [name, b" <", email, b">\n"].concat();
            line.to_lowercase_into(&mut lines);
        }
        Roster(lines)
    }

    fn judge(&mut self, roster: &Roster) {
        let verdict = |line| self.needle.is_in_lower_case(line);
        self.verdicts.extend(roster.0.lines().map(verdict));
    }
}
