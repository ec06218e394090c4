//! Patch text, byte for byte as git prints it by default.

mod abbreviation;
mod hunks;

use gix::ObjectId;
use gix::bstr::{ByteSlice, ByteVec};
use gix::quote::ansi_c;

use super::Pair;
use crate::objects::{Entry, Mode};
use crate::{Repo, RepoPath, Result};
use abbreviation::Abbreviator;
pub(super) use hunks::write_hunks;
pub(crate) use hunks::write_lines;

/// One `diff --git` section of a patch.
pub(super) struct Section {
    pub pair: Pair,
    pub body: Body,
}

/// What follows a section's header.
pub(super) enum Body {
    /// The content is the same, or there is none.
    Nothing,
    Binary,
    Hunks(Vec<u8>),
}

impl Section {
    /// `None` if there is nothing to say.
    pub fn new(pair: Pair, body: Body) -> Option<Self> {
        let is_empty = |side: Option<Entry>| side.is_none_or(|entry| entry.id.is_empty_blob());
        let has_no_content = is_empty(pair.old) && is_empty(pair.new);
        let body = match body {
            Body::Binary if pair.has_same_id() || has_no_content => Body::Nothing,
            other => other,
        };
        let is_unchanged = pair.old == pair.new && pair.renamed.is_none();
        (!is_unchanged || matches!(body, Body::Hunks(_))).then_some(Self { pair, body })
    }
}

/// Joins sections into a patch.
pub(super) fn assemble(repo: &Repo, sections: Vec<Section>) -> Result<Vec<u8>> {
    if sections.is_empty() {
        return Ok(Vec::new());
    }
    let abbreviator = Abbreviator::new(repo);
    let room = |section: &Section| match &section.body {
        Body::Hunks(text) => 256 + text.len(),
        _ => 256,
    };
    let mut out = Vec::with_capacity(sections.iter().map(room).sum());
    for Section { pair, body } in sections {
        let (old_name, new_name) = (quoted("a/", pair.old_path()), quoted("b/", &pair.path));
        out.push_str(format!("diff --git {old_name} {new_name}\n"));
        out.push_str(mode_lines(&pair));
        out.push_str(rename_lines(&pair));
        out.push_str(index_line(&pair, repo.config.hash.null(), &abbreviator)?);

        let old_name = pair.old.map_or("/dev/null", |_| &old_name);
        let new_name = pair.new.map_or("/dev/null", |_| &new_name);
        match body {
            Body::Nothing => {}
            Body::Binary => {
                out.push_str(format!("Binary files {old_name} and {new_name} differ\n"))
            }
            Body::Hunks(text) => {
                for (marker, name) in [("---", old_name), ("+++", new_name)] {
                    // The tab tells `patch` where such a name ends.
                    let end = if name.contains(' ') { "\t" } else { "" };
                    out.push_str(format!("{marker} {name}{end}\n"));
                }
                out.push_str(text);
            }
        }
    }
    Ok(out)
}

fn quoted(prefix: &str, path: &RepoPath) -> String {
    ansi_c::quote([prefix.as_bytes(), path.as_ref()].concat().as_bstr()).to_string()
}

fn octal(mode: Mode) -> String {
    format!("{:06o}", mode as u16)
}

fn mode_lines(pair: &Pair) -> String {
    match [pair.old, pair.new].map(|side| side.map(|entry| entry.mode)) {
        [None, Some(new)] => format!("new file mode {}\n", octal(new)),
        [Some(old), None] => format!("deleted file mode {}\n", octal(old)),
        [Some(old), Some(new)] if old != new => {
            format!("old mode {}\nnew mode {}\n", octal(old), octal(new))
        }
        _ => String::new(),
    }
}

fn rename_lines(pair: &Pair) -> String {
    pair.renamed.as_ref().map_or_else(String::new, |rename| {
        let (from, to) = (quoted("", &rename.from), quoted("", &pair.path));
        let percent = rename.similarity.percent();
        format!("similarity index {percent}%\nrename from {from}\nrename to {to}\n")
    })
}

fn index_line(pair: &Pair, null: ObjectId, abbreviator: &Abbreviator) -> Result<String> {
    let id = |side: Option<Entry>| side.map_or(null, |entry| entry.id);
    let (old, new) = (id(pair.old), id(pair.new));
    if old == new {
        return Ok(String::new());
    }
    let mode = match (pair.old, pair.new) {
        (Some(old), Some(new)) if old.mode == new.mode => format!(" {}", octal(new.mode)),
        _ => String::new(),
    };
    let (old, new) = (abbreviator.shorten(old)?, abbreviator.shorten(new)?);
    Ok(format!("index {old}..{new}{mode}\n"))
}
