//! The text after a hunk's `@@`: the nearest line above that looks like the start of a definition.

mod languages;
mod posix;

use regex::bytes::{Regex, RegexBuilder};

pub(super) use posix::Syntax;

const LONGEST_HEADING: usize = 80;

/// Recognises headings. The first rule that matches a line decides. With no rules, any line that
/// starts like an identifier is one.
#[derive(Clone, Default)]
pub(super) struct Headings(std::sync::Arc<[Rule]>);

struct Rule {
    pattern: Regex,
    rejects: bool,
}

impl Headings {
    /// The rules for one of the languages that git knows.
    pub fn for_language(name: &[u8]) -> Option<Self> {
        languages::find(name)
    }

    /// The rules in a driver's `funcname` or `xfuncname`. `None` if one cannot be compiled.
    pub fn from_config(value: &str, syntax: Syntax) -> Option<Self> {
        Self::compile(value.split('\n'), |pattern| {
            posix::translate(pattern, syntax)
        })
    }

    /// A pattern after `!` rejects a line. Otherwise its first group, or all of it, is the heading.
    fn compile<'a>(
        patterns: impl Iterator<Item = &'a str>,
        translate: impl Fn(&str) -> String,
    ) -> Option<Self> {
        let rules = patterns.map(|pattern| {
            let negated = pattern.strip_prefix('!');
            let pattern = translate(negated.unwrap_or(pattern));
            Some(Rule {
                pattern: RegexBuilder::new(&pattern).unicode(false).build().ok()?,
                rejects: negated.is_some(),
            })
        });
        rules.collect::<Option<_>>().map(Self)
    }

    /// The same for two sets of rules only if they are the same.
    pub fn spelled_out(&self) -> String {
        let spell = |rule: &Rule| {
            [
                if rule.rejects { "-" } else { "+" },
                rule.pattern.as_str(),
                "\n",
            ]
            .concat()
        };
        self.0.iter().map(spell).collect()
    }

    /// The heading that `line` gives, if it is one.
    pub fn find<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let heading = if self.0.is_empty() {
            matches!(line.first()?, b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$').then_some(line)?
        } else {
            let line = (line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"))).unwrap_or(line);
            let rule = self.0.iter().find(|rule| rule.pattern.is_match(line));
            let groups = rule.filter(|rule| !rule.rejects)?.pattern.captures(line)?;
            groups.get(1).or(groups.get(0))?.as_bytes()
        };
        let mut heading = &heading[..heading.len().min(LONGEST_HEADING)];
        while let [rest @ .., b' ' | b'\t' | b'\r' | b'\n'] = heading {
            heading = rest;
        }
        Some(heading)
    }
}
