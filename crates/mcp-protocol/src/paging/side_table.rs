//! A map beside a list, of which each page carries only the entries that its items name.

use std::collections::HashMap;

use super::SideTableSpec;
use super::fields::{self, Field};

pub(super) struct SideTable<'a> {
    pub(super) spec: SideTableSpec,
    /// The entries that are not on the page yet, by their quoted key.
    absent: HashMap<&'a str, &'a str>,
    present: Vec<String>,
}

impl<'a> SideTable<'a> {
    pub(super) fn new(spec: SideTableSpec, answer: &[Field<'a>]) -> Option<Self> {
        let entries = fields::of_object(fields::find(answer, spec.table)?)?;
        Some(Self {
            spec,
            absent: entries.iter().map(|one| (one.key, one.value)).collect(),
            present: Vec::new(),
        })
    }

    /// The entry that `item` would bring onto the page.
    pub(super) fn needed_by(&self, item: &str) -> Option<Field<'a>> {
        let key = fields::find(&fields::of_object(item)?, self.spec.key)?;
        let (&key, &value) = self.absent.get_key_value(key)?;
        Some(Field { key, value })
    }

    pub(super) fn add(&mut self, key: &str, value: &str) {
        self.absent.remove(key);
        self.present.push(format!("{key}:{value}"));
    }

    pub(super) fn to_json(&self) -> String {
        format!("{{{}}}", self.present.join(","))
    }
}
