//! The names and addresses that `.mailmap` gives to authors.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::Kind;

use super::listing::{read_listing, without_mark};
use crate::cache::{Fact, Sources};
use crate::{Error, Repo, Result};

/// What to show instead. An empty part stays as it is.
#[derive(Default)]
struct Replacement {
    name: Vec<u8>,
    email: Vec<u8>,
}

#[derive(Default)]
struct Rules {
    for_any_name: Replacement,
    by_name: HashMap<Vec<u8>, Replacement>,
}

/// Rules by lower-case address.
pub(crate) struct Mailmap {
    /// Follows from the texts that it was read from.
    pub(super) key: ObjectId,
    rules: HashMap<Vec<u8>, Rules>,
}

impl Mailmap {
    /// The name and address to show for those of a signature.
    pub fn resolve<'a>(&'a self, name: &'a [u8], email: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let Some(rules) = self.rules.get(&email.to_ascii_lowercase()) else {
            return (name, email);
        };
        let found = rules.by_name.get(&name.to_ascii_lowercase());
        let found = found.unwrap_or(&rules.for_any_name);
        let or = |new: &'a [u8], old| if new.is_empty() { old } else { new };
        (or(&found.name, name), or(&found.email, email))
    }

    /// A line is `Name <address>`, or that followed by the `Name <address>` that it replaces.
    /// Either name may be left out.
    fn add_line(&mut self, line: &[u8]) -> Option<()> {
        let (name, email, rest) = person(line).filter(|(_, email, _)| !email.is_empty())?;
        let (new_email, old_name, old_email) = match person(rest) {
            Some((old_name, old_email, _)) => (email, old_name, old_email),
            None => (&b""[..], &b""[..], email),
        };
        let rules = self
            .rules
            .entry(old_email.to_ascii_lowercase())
            .or_default();
        let mut replacement = &mut rules.for_any_name;
        if !old_name.is_empty() {
            let entry = rules.by_name.entry(old_name.to_ascii_lowercase());
            replacement = entry.insert_entry(Replacement::default()).into_mut();
        }
        for (part, new) in [
            (&mut replacement.name, name),
            (&mut replacement.email, new_email),
        ] {
            if !new.is_empty() {
                *part = new.to_vec();
            }
        }
        Some(())
    }
}

/// Splits `Name <address> rest`.
fn person(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (name, rest) = text.split_once_str("<")?;
    let (email, rest) = rest.split_once_str(">")?;
    Some((name.trim_ascii(), email, rest))
}

impl Fact for Mailmap {
    fn weight(&self) -> usize {
        const BYTES_PER_RULE: usize = 320;
        self.rules.len() * BYTES_PER_RULE
    }
}

impl Repo {
    /// The mailmap in force. It is parsed once for each content. Like git, it carries on without a
    /// file that cannot be read.
    pub(crate) fn mailmap(&self) -> Result<Arc<Mailmap>> {
        let in_worktree = (self.location.root.as_ref())
            .map(|root| root.join(".mailmap"))
            .filter(|file| !file.is_symlink());
        let configured = (self.config.path("mailmap.file"))
            .map(|file| self.location.top().join(file))
            .filter(|file| {
                !self.config.is_set_by_repository("mailmap.file") || self.fence().encloses(file)
            });
        let in_worktree = in_worktree.and_then(|file| self.kept_mailmap(&file));
        let (blob, configured) = (
            self.mailmap_blob(),
            configured.as_deref().and_then(read_listing),
        );
        let texts = [in_worktree.as_deref(), blob.as_ref(), configured.as_ref()];
        let texts = texts.map(|text| text.map_or(&[][..], Vec::as_slice));
        let key = self.objects.key_of(&texts);
        self.objects.fact(key, || {
            let rules = HashMap::default();
            let mut mailmap = Mailmap { key, rules };
            for text in &texts {
                for line in text.lines().filter(|line| !line.starts_with(b"#")) {
                    mailmap.add_line(line);
                }
            }
            Ok(mailmap)
        })
    }

    /// A failure to read it is not remembered, since the cause may pass.
    fn kept_mailmap(&self, file: &Path) -> Option<Arc<Vec<u8>>> {
        let read = |sources: &mut Sources| {
            sources.add(file);
            let text =
                read_listing(file).ok_or_else(|| Error::io(file, ErrorKind::Other.into()))?;
            sources.charge(&self.engine.memory, text.len());
            Ok(text)
        };
        self.resident.mailmap.get(read).ok()
    }

    fn mailmap_blob(&self) -> Option<Vec<u8>> {
        let id = match self.config.string("mailmap.blob") {
            Some(revision) => self.resolve_as(revision.to_str().ok()?, Kind::Blob).ok()?,
            None if self.location.root.is_some() => return None,
            None => self.resolve_as("HEAD:.mailmap", Kind::Blob).ok()?,
        };
        Some(without_mark(&self.objects.blob(id).ok()?.0).to_vec())
    }
}
