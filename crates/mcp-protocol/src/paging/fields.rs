//! One level of serialised JSON, with the values left as the text that will be sent.

use std::cmp::Reverse;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::json_text;

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    /// With its quotes.
    pub(super) key: &'a str,
    pub(super) value: &'a str,
}

impl Field<'_> {
    pub(super) fn is(&self, name: &str) -> bool {
        json_text::unquoted(self.key) == Some(name)
    }

    /// The key with its colon and comma.
    pub(super) fn key_bytes(&self) -> usize {
        self.key.len() + 2
    }

    pub(super) fn bytes(&self) -> usize {
        self.key_bytes() + self.value.len()
    }

    /// This field's value with nothing in it, if it is a list or a text.
    pub(super) fn emptied(&self) -> Option<&'static str> {
        match self.value.as_bytes().first() {
            Some(b'[') => Some("[]"),
            Some(b'"') => Some(r#""""#),
            _ => None,
        }
    }
}

pub(super) fn of_object(json: &str) -> Option<Vec<Field<'_>>> {
    struct InOrder;

    impl<'de> Visitor<'de> for InOrder {
        type Value = Vec<Field<'de>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut fields = Vec::new();
            while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                let (key, value) = (key.get(), value.get());
                fields.push(Field { key, value });
            }
            Ok(fields)
        }
    }

    (serde_json::Deserializer::from_str(json).deserialize_map(InOrder)).ok()
}

pub(super) fn of_list(json: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

pub(super) fn find<'a>(fields: &[Field<'a>], name: &str) -> Option<&'a str> {
    let field = fields.iter().find(|field| field.is(name));
    field.map(|field| field.value)
}

/// Adds a member to a serialised object that already has one. `key` has its quotes.
pub(super) fn append(object: &mut String, key: &str, value: &str) {
    object.pop();
    object.extend([",", key, ":", value, "}"]);
}

/// What becomes of a field when its object does not fit on one page.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Whole on every page.
    Repeated,
    /// Spread over the pages, and present but empty on the others.
    Paged,
    /// Spread over the pages because of its size, and absent from the others.
    Overflow,
    /// Not on this page.
    Omitted,
}

/// Gives the largest repeated fields the role `instead`, until the rest fit in `budget`.
pub(super) fn limit_repeated(
    fields: &[Field<'_>],
    roles: &mut [Role],
    budget: usize,
    instead: Role,
) {
    let mut repeated: Vec<_> = (fields.iter().zip(roles))
        .filter(|(_, role)| **role == Role::Repeated)
        .collect();
    repeated.sort_by_key(|(field, _)| Reverse(field.bytes()));
    let mut total: usize = repeated.iter().map(|(field, _)| field.bytes()).sum();
    for (field, role) in repeated {
        if total <= budget {
            break;
        }
        total -= field.bytes();
        *role = instead;
    }
}
