//! One branch's files, and the ways a commit changes them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;

use super::content::{self, one_in, pick};

const REGULAR: u32 = 0o100644;
const EXECUTABLE: u32 = 0o100755;
const SYMLINK: u32 = 0o120000;

#[derive(Clone, PartialEq)]
pub(super) struct File {
    pub mode: u32,
    pub content: Rc<[u8]>,
}

/// What a path holds, or held.
#[derive(Clone)]
struct Slot {
    file: File,
    deleted: bool,
    /// When it last changed; a merge prefers the newer side.
    version: usize,
}

/// Chance, and a counter that makes paths unique and orders changes across branches.
pub(super) struct Source {
    pub rng: Rng,
    pub serial: usize,
}

impl Source {
    fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn path(&mut self) -> Vec<u8> {
        let serial = self.next_serial();
        content::path(&mut self.rng, serial)
    }
}

#[derive(Clone, Default)]
pub(super) struct Branch {
    pub name: String,
    /// The mark of its newest commit.
    pub tip: Option<usize>,
    slots: BTreeMap<Vec<u8>, Slot>,
    uncommitted: BTreeSet<Vec<u8>>,
}

impl File {
    fn regular(content: Vec<u8>) -> Self {
        Self {
            mode: REGULAR,
            content: content.into(),
        }
    }

    fn symlink(rng: &mut Rng) -> Self {
        Self {
            mode: SYMLINK,
            content: content::word(rng).into_bytes().into(),
        }
    }

    fn edited(&self, rng: &mut Rng) -> Self {
        match self.mode {
            SYMLINK => Self::symlink(rng),
            mode => Self {
                mode,
                content: content::edited(rng, &self.content).into(),
            },
        }
    }

    /// The first half of this file and the second half of `other`, as a merge of both might be.
    fn spliced(&self, other: &Self) -> Self {
        let (ours, theirs) = (
            content::lines(&self.content),
            content::lines(&other.content),
        );
        let half = ours.len().min(theirs.len()) / 2;
        Self::regular([&ours[..half], &theirs[half..]].concat().concat())
    }
}

impl Branch {
    /// The paths changed since the last call, each with its file unless that is deleted.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (Vec<u8>, Option<&File>)> {
        let paths = std::mem::take(&mut self.uncommitted);
        paths.into_iter().map(|path| {
            let slot = &self.slots[&path];
            (path, (!slot.deleted).then_some(&slot.file))
        })
    }

    pub fn add_file(&mut self, source: &mut Source) {
        let file = match one_in(&mut source.rng, 25) {
            true => File::symlink(&mut source.rng),
            false => File::regular(content::file(&mut source.rng)),
        };
        let path = source.path();
        self.write(source, path, file);
    }

    /// Makes one change of a random kind.
    pub fn change(&mut self, source: &mut Source) {
        let Some((path, file)) = self.draw(&mut source.rng, false) else {
            return self.add_file(source);
        };
        let edited = file.edited(&mut source.rng);
        match source.rng.usize(..40) {
            0..3 => self.add_file(source),
            3 | 4 => self.delete(source, &path),
            5 | 6 => self.rename(source, &path, file),
            7..10 => self.rename(source, &path, edited),
            10 => self.move_folder(source, &path),
            11 => {
                let copy = source.path();
                self.write(source, copy, file);
            }
            12 => {
                if let Some((path, file)) = self.draw(&mut source.rng, true) {
                    self.write(source, path, file);
                }
            }
            13 | 14 => {
                let file = match file.mode {
                    REGULAR if one_in(&mut source.rng, 3) => File::symlink(&mut source.rng),
                    REGULAR => File {
                        mode: EXECUTABLE,
                        ..file
                    },
                    _ => File::regular(file.content.to_vec()),
                };
                self.write(source, path, file);
            }
            _ => self.write(source, path, edited),
        }
    }

    /// Takes in what is newer on `other`. Some files end up unlike either side.
    pub fn merge(&mut self, source: &mut Source, other: &Self) {
        for (path, theirs) in &other.slots {
            let both_text = |ours: &Slot| [ours, theirs].iter().all(|slot| slot.is_regular());
            match self.slots.get(path) {
                Some(ours) if ours.version >= theirs.version => {}
                Some(ours) if both_text(ours) && one_in(&mut source.rng, 4) => {
                    let file = ours.file.spliced(&theirs.file);
                    self.write(source, path.clone(), file);
                }
                _ => self.set(path.clone(), theirs.clone()),
            }
        }
    }

    /// A present or a deleted file. A few are drawn often, and so get long histories.
    fn draw(&self, rng: &mut Rng, deleted: bool) -> Option<(Vec<u8>, File)> {
        let slots = self.slots.iter();
        let slots: Vec<_> = slots.filter(|(_, slot)| slot.deleted == deleted).collect();
        let favourites = *pick(rng, &[5, usize::MAX]);
        let (path, slot) = rng.choice(&slots[slots.len().saturating_sub(favourites)..])?;
        Some((path.to_vec(), slot.file.clone()))
    }

    fn rename(&mut self, source: &mut Source, from: &[u8], file: File) {
        self.delete(source, from);
        let to = source.path();
        self.write(source, to, file);
    }

    /// Moves everything in the folder that holds `inside`.
    fn move_folder(&mut self, source: &mut Source, inside: &[u8]) {
        let Some(slash) = inside.iter().rposition(|&byte| byte == b'/') else {
            return;
        };
        let destination = format!("moved{}", source.next_serial());
        let moving: Vec<_> = (self.slots.iter())
            .filter(|(path, slot)| !slot.deleted && path.starts_with(&inside[..=slash]))
            .map(|(path, slot)| (path.clone(), slot.file.clone()))
            .take(40)
            .collect();
        for (path, file) in moving {
            self.delete(source, &path);
            self.write(
                source,
                [destination.as_bytes(), &path[slash..]].concat(),
                file,
            );
        }
    }

    fn write(&mut self, source: &mut Source, path: Vec<u8>, file: File) {
        let slot = Slot {
            file,
            deleted: false,
            version: source.next_serial(),
        };
        self.set(path, slot);
    }

    fn delete(&mut self, source: &mut Source, path: &[u8]) {
        let slot = Slot {
            file: self.slots[path].file.clone(),
            deleted: true,
            version: source.next_serial(),
        };
        self.set(path.to_vec(), slot);
    }

    fn set(&mut self, path: Vec<u8>, slot: Slot) {
        self.uncommitted.insert(path.clone());
        self.slots.insert(path, slot);
    }
}

impl Slot {
    fn is_regular(&self) -> bool {
        !self.deleted && self.file.mode == REGULAR
    }
}
