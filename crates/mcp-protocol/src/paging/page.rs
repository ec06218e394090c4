//! Fills one page, working on serialised text so that every byte is counted as it will be sent.
//!
//! Each step takes a value and the position to go on from, and returns as much as fits, or `None`
//! if nothing does. A line or an item is broken only at the top of a page.

use std::borrow::Cow;

use super::Paging;
use super::cursor::{Cursor, Position};
use super::fields::{self, Field, Role};
use super::side_table::SideTable;
use crate::json_text;

/// How much each fragment of an item may repeat. Each level further down gets half.
const REPEATED_ITEM_BYTES: usize = 400;
/// What is left of a clipped item, at most.
const CLIPPED_BYTES: usize = 2_000;
/// Room for a fragment's first line number to gain digits.
const RENUMBERING_BYTES: usize = 20;

const CONTINUED: Field<'static> = Field {
    key: r#""continued""#,
    value: "true",
};
const TRUNCATED: Field<'static> = Field {
    key: r#""truncated""#,
    value: "true",
};

/// The part of a value that is on this page.
pub(super) struct Piece {
    pub(super) json: String,
    /// Where the next page goes on, unless the value ends here.
    pub(super) rest: Option<Position>,
}

pub(super) struct Page<'a> {
    paging: &'a Paging,
    size: usize,
    room: usize,
    /// Whether the page holds nothing yet, apart from what repeats.
    blank: bool,
    /// How many fragmented items enclose the value at hand.
    depth: u32,
    side_table: Option<SideTable<'a>>,
}

impl<'a> Page<'a> {
    pub(super) fn new(paging: &'a Paging, size: usize) -> Self {
        Self {
            paging,
            size,
            room: size,
            blank: true,
            depth: 0,
            side_table: None,
        }
    }

    /// The page of `answer` that starts at `cursor`.
    pub(super) fn fill(mut self, answer: &'a str, cursor: &Cursor) -> Option<Piece> {
        let mut fields = fields::of_object(answer)?;
        self.side_table = (self.paging.side_table).and_then(|spec| SideTable::new(spec, &fields));
        if let Some(table) = &self.side_table {
            fields.retain(|field| !field.is(table.spec.table));
            self.spend(table.spec.table.len() + r#","":{}"#.len())?;
        }

        let rank = |field: &Field<'_>| {
            let rank = self.paging.fields.iter().position(|name| field.is(name));
            rank.filter(|_| field.emptied().is_some())
        };
        let mut roles: Vec<Role> = (fields.iter().map(rank))
            .map(|rank| rank.map_or(Role::Repeated, |_| Role::Paged))
            .collect();
        let mut order: Vec<usize> = (0..fields.len()).collect();
        order.sort_by_key(|&index| rank(&fields[index]));
        let first_half = cursor.first_page_bytes / 2;
        fields::limit_repeated(&fields, &mut roles, first_half, Role::Overflow);
        if self.size < cursor.first_page_bytes && !cursor.position.is_empty() {
            // The first page has already delivered whatever this smaller one cannot repeat.
            let half = (self.size + super::CURSOR_BYTES) / 2;
            fields::limit_repeated(&fields, &mut roles, half, Role::Omitted);
        }

        let mut page = self.object(&fields, &roles, &order, &cursor.position)?;
        if let Some(table) = &self.side_table {
            let key = format!(r#""{}""#, table.spec.table);
            fields::append(&mut page.json, &key, &table.to_json());
        }
        Some(page)
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.room = self.room.checked_sub(bytes)?;
        Some(())
    }

    /// Places the repeated fields, then as much of the others as fits, taking them in `order`.
    fn object(
        &mut self,
        fields: &[Field<'_>],
        roles: &[Role],
        order: &[usize],
        from: &[usize],
    ) -> Option<Piece> {
        let mut values: Vec<Option<Cow<'_, str>>> = Vec::new();
        self.spend("{}".len())?;
        for (field, role) in fields.iter().zip(roles) {
            let value = match role {
                Role::Repeated => Some(field.value),
                Role::Paged => field.emptied(),
                Role::Overflow | Role::Omitted => None,
            };
            self.spend(value.map_or(0, |value| field.key_bytes() + value.len()))?;
            values.push(value.map(Cow::Borrowed));
        }

        let mut rest = None;
        for (step, &index, from) in resume(order, from) {
            let field = &fields[index];
            let piece = match roles[index] {
                Role::Paged if field.emptied() != Some(field.value) => self.value(field, from),
                Role::Overflow => {
                    (self.spend(field.key_bytes())).and_then(|()| self.value(field, from))
                }
                _ => continue,
            };
            let Some(piece) = piece else {
                rest = Some(position(step, from));
                break;
            };
            values[index] = Some(piece.json.into());
            if let Some(inner) = piece.rest {
                rest = Some(position(step, &inner));
                break;
            }
        }
        if self.blank && rest.is_some() {
            return None;
        }
        let members: Vec<String> = (fields.iter().zip(values))
            .filter_map(|(field, value)| Some(format!("{}:{}", field.key, value?)))
            .collect();
        let json = format!("{{{}}}", members.join(","));
        Some(Piece { json, rest })
    }

    fn value(&mut self, field: &Field<'_>, from: &[usize]) -> Option<Piece> {
        match field.value.as_bytes().first()? {
            b'[' => self.list(field, from),
            b'"' => self.text(field.value, from),
            _ => self.item(field.value, from),
        }
    }

    fn text(&mut self, json: &str, from: &[usize]) -> Option<Piece> {
        let start = from.first().copied().unwrap_or(0);
        let text = json_text::unquoted(json)?.get(start..)?;
        self.spend(r#""""#.len())?;
        let length = if text.len() <= self.room {
            text.len()
        } else {
            let fit = json_text::fit(text, self.room);
            let length = match fit.whole_lines {
                0 if self.blank => fit.whole_characters,
                lines => lines,
            };
            (length > 0).then_some(length)?
        };
        self.spend(length)?;
        self.blank = false;
        Some(Piece {
            json: format!("\"{}\"", &text[..length]),
            rest: (length < text.len()).then(|| vec![start + length]),
        })
    }

    fn list(&mut self, field: &Field<'_>, from: &[usize]) -> Option<Piece> {
        let items = fields::of_list(field.value)?;
        let mut placed = Vec::new();
        let mut rest = None;
        self.spend("[]".len())?;
        for (step, item, from) in resume(&items, from) {
            let Some(piece) = self.list_item(field, item, from) else {
                rest = Some(position(step, from));
                break;
            };
            placed.push(piece.json);
            if let Some(inner) = piece.rest {
                rest = Some(position(step, &inner));
                break;
            }
        }
        let json = format!("[{}]", placed.join(","));
        (!placed.is_empty() || rest.is_none()).then_some(Piece { json, rest })
    }

    /// Places an item of `list` together with its entry in the side table.
    fn list_item(&mut self, list: &Field<'_>, item: &str, from: &[usize]) -> Option<Piece> {
        self.spend(",".len())?;
        let entry = (self.side_table.as_ref())
            .filter(|table| self.depth == 0 && list.is(table.spec.list))
            .and_then(|table| table.needed_by(item));
        let entry = match entry {
            Some(entry) => Some((entry.key, self.table_entry(entry)?)),
            None => None,
        };

        let clips = self.depth == 0 && self.paging.clipped_lists.iter().any(|one| list.is(one));
        let never_fits = item.len() > if self.blank { self.room } else { self.size };
        let piece = if clips && never_fits && (self.blank || self.room >= CLIPPED_BYTES) {
            let clipped = self.clipped(item, self.room.min(CLIPPED_BYTES))?;
            self.item(&clipped, &[])?
        } else {
            self.item(item, from)?
        };

        if let (Some(table), Some((key, value))) = (&mut self.side_table, entry) {
            table.add(key, &value);
        }
        Some(piece)
    }

    /// Pays for an entry of the side table, which is clipped if it would crowd out its own item.
    fn table_entry(&mut self, entry: Field<'_>) -> Option<String> {
        let most = self.size / 3;
        let value = if entry.value.len() > most {
            self.clipped(entry.value, most)?
        } else {
            entry.value.to_owned()
        };
        self.spend(entry.key_bytes() + value.len())?;
        Some(value)
    }

    /// The first fragment of `item` on a page of `size` bytes, flagged as all that there will be.
    fn clipped(&self, item: &str, size: usize) -> Option<String> {
        let piece = Page::new(self.paging, size).fragment(item, &[], TRUNCATED)?;
        Some(piece.json)
    }

    fn item(&mut self, json: &str, from: &[usize]) -> Option<Piece> {
        if from.is_empty() && self.spend(json.len()).is_some() {
            self.blank = false;
            let json = json.to_owned();
            return Some(Piece { json, rest: None });
        }
        if !self.blank {
            return None;
        }
        self.spend(RENUMBERING_BYTES)?;
        let mut piece = self.fragment(json, from, CONTINUED)?;
        self.blank = false;
        if let Some(numbers) = self.paging.line_numbers
            && let Some(renumbered) = numbers.renumber(json, from, &piece.json)
        {
            piece.json = renumbered;
        }
        Some(piece)
    }

    /// Part of an item, with `flag` set unless it is the last part.
    fn fragment(&mut self, json: &str, from: &[usize], flag: Field<'_>) -> Option<Piece> {
        // A bare text or list has no place for a flag, so its fragments are wrapped in objects.
        let mut fields = fields::of_object(json).unwrap_or_else(|| {
            vec![Field {
                key: r#""part""#,
                value: json,
            }]
        });
        fields.retain(|field| field.key != flag.key);
        let always_split = |field: &Field<'_>| {
            let named = self.paging.split_texts.iter().any(|name| field.is(name));
            field.value.starts_with('[') || (named && field.value.starts_with('"'))
        };
        let mut roles: Vec<Role> = (fields.iter().map(always_split))
            .map(|split| if split { Role::Paged } else { Role::Repeated })
            .collect();
        let budget = REPEATED_ITEM_BYTES.unbounded_shr(self.depth);
        fields::limit_repeated(&fields, &mut roles, budget, Role::Overflow);
        let order: Vec<usize> = (0..fields.len()).collect();
        self.spend(flag.bytes())?;

        self.depth += 1;
        let piece = self.object(&fields, &roles, &order, from);
        self.depth -= 1;
        let mut piece = piece?;
        if piece.rest.is_some() {
            fields::append(&mut piece.json, flag.key, flag.value);
        }
        Some(piece)
    }
}

/// The `steps` that remain at `from`, each with its number and the position inside it.
fn resume<'s, T>(
    steps: &'s [T],
    from: &'s [usize],
) -> impl Iterator<Item = (usize, &'s T, &'s [usize])> {
    let (&first, inside) = from.split_first().unwrap_or((&0, &[]));
    (steps.iter().enumerate().skip(first))
        .map(move |(number, step)| (number, step, if number == first { inside } else { &[] }))
}

fn position(step: usize, inside: &[usize]) -> Position {
    [&[step], inside].concat()
}
