//! The steps of a rebase, or of a sequence of picks or reverts, as git lists them.

use gix::ObjectId;

use crate::Repo;
use crate::state_folder::StateFolder;

/// One line of a todo list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Todo {
    Apply(Verb, ObjectId),
    Merge {
        /// The commit whose message it takes.
        original: Option<ObjectId>,
        heads: Vec<String>,
    },
    Reset(String),
    Label(String),
    Exec(String),
    /// A step that git passes over.
    Dropped,
    /// A step that touches no file, such as `break`.
    Other,
}

/// What is done with a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Pick,
    Revert,
    Reword,
    /// A squash or a fixup.
    Fold,
}

impl Todo {
    /// The steps in the file `name`.
    pub fn read(repo: &Repo, state: &StateFolder, name: &str) -> Vec<Self> {
        let text = state.text(name).unwrap_or_default();
        (text.lines().filter_map(|line| Self::parse(repo, line))).collect()
    }

    fn parse(repo: &Repo, line: &str) -> Option<Self> {
        let line = line.trim();
        let (command, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let mut words = rest.split_whitespace().peekable();
        let has_option = words.next_if(|word| matches!(*word, "-C" | "-c")).is_some();
        let mut commit = || repo.resolve_commit(words.next()?).ok();
        Some(match command {
            "pick" | "p" | "edit" | "e" => Self::Apply(Verb::Pick, commit()?),
            "revert" => Self::Apply(Verb::Revert, commit()?),
            "reword" | "r" => Self::Apply(Verb::Reword, commit()?),
            "squash" | "s" | "fixup" | "f" => Self::Apply(Verb::Fold, commit()?),
            "merge" | "m" => Self::Merge {
                original: has_option.then(commit).flatten(),
                heads: (words.take_while(|word| *word != "#").map(str::to_owned)).collect(),
            },
            "reset" | "t" => Self::Reset(words.next()?.to_owned()),
            "label" | "l" => Self::Label(words.next()?.to_owned()),
            "exec" | "x" => Self::Exec(rest.trim().to_owned()),
            "drop" | "d" | "noop" => Self::Dropped,
            "break" | "b" | "update-ref" | "u" => Self::Other,
            _ => return None,
        })
    }

    /// The commit whose message the step uses.
    pub fn commit(&self) -> Option<ObjectId> {
        match self {
            Self::Apply(_, commit) => Some(*commit),
            Self::Merge { original, .. } => *original,
            _ => None,
        }
    }

    /// Whether git may pass a message through the editor for it, and so strip comments.
    pub fn may_edit_message(&self) -> bool {
        matches!(
            self,
            Self::Apply(Verb::Reword | Verb::Fold, _) | Self::Merge { .. }
        )
    }
}

#[cfg(test)]
mod tests {
    use gitward_testkit::{TestRepo, garbled, jumble, trials};

    use super::*;
    use crate::{Engine, EngineOptions};

    #[test]
    fn any_list_reads_as_its_steps_and_a_garbled_line_spoils_no_other() {
        let test = TestRepo::base();
        let options = EngineOptions {
            user_config: false,
            ..EngineOptions::default()
        };
        let repo = Engine::new(options).open(test.path()).unwrap();
        let id = repo.resolve_commit("HEAD").unwrap();
        let merge = |original| Todo::Merge {
            original,
            heads: vec!["a".into(), "b".into()],
        };
        let steps = [
            ("pick ID", Some(Todo::Apply(Verb::Pick, id))),
            ("e ID", Some(Todo::Apply(Verb::Pick, id))),
            ("revert ID", Some(Todo::Apply(Verb::Revert, id))),
            ("r ID", Some(Todo::Apply(Verb::Reword, id))),
            ("fixup -C ID", Some(Todo::Apply(Verb::Fold, id))),
            ("merge -c ID a b #", Some(merge(Some(id)))),
            ("m a b #", Some(merge(None))),
            ("reset onto #", Some(Todo::Reset("onto".into()))),
            ("drop ID", Some(Todo::Dropped)),
            ("# pick ID", None),
        ];
        let read = |text: &[u8]| {
            test.write("todo", text);
            Todo::read(&repo, &StateFolder::new(test.path()), "todo")
        };
        for (seed, mut rng) in trials(300) {
            let (mut text, mut expected) = (String::new(), Vec::new());
            for _ in 0..rng.usize(1..6) {
                let (line, step) = &steps[rng.usize(..steps.len())];
                let line = line.replace("ID", &id.to_string()[..rng.usize(7..=40)]);
                let gap = [" ", "\t", "  "][rng.usize(..3)];
                let subject = jumble(&["pick", " ", "-C", "#", "語", "\u{a0}"], 5, &mut rng);
                let end = ["\n", "\r\n", "\n\n "][rng.usize(..3)];
                text += &format!("{} {subject}{end}", line.replace(' ', gap));
                expected.extend(step.clone());
            }
            assert_eq!(read(text.as_bytes()), expected, "seed {seed}");
            let spoilt = garbled(text.as_bytes(), &mut rng);
            let both = [&spoilt[..], b"\n", text.as_bytes()].concat();
            assert!(read(&both).ends_with(&expected), "seed {seed}");
        }
    }
}
