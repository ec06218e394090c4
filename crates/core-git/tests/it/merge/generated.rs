//! Seeded pairs of branches that get in each other's way.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::File;

use fastrand::Rng;
use gitward_testkit::TestRepo;

use super::{ask_git, conflicts, side};
use crate::{open, seeds};

const FOLDERS: [&str; 7] = ["", "a/", "a/s/", "b/", "b/s/", "c/", "d/"];
const NAMES: [&str; 10] = [
    "f", "g", "h", "i", "j", "s", "c", "u.union", "k.bin", "n.no",
];
const ATTRIBUTES: &str = "*.union merge=union\n*.bin binary\n*.no -merge\n";
const REGULAR: &str = "100644";

/// Each file's mode and lines.
#[derive(Clone, Default)]
struct Project(BTreeMap<String, (&'static str, Vec<String>)>);

fn line(rng: &mut Rng) -> String {
    match rng.u8(..4) {
        0 => rng.choice(["\n", "}\n", "again\n"]).unwrap().to_owned(),
        _ => format!("line {}\n", rng.u32(..)),
    }
}

fn path(rng: &mut Rng) -> String {
    [rng.choice(FOLDERS).unwrap(), rng.choice(NAMES).unwrap()].concat()
}

impl Project {
    /// Puts a file in place of whatever is in its way.
    fn put(&mut self, path: String, file: (&'static str, Vec<String>)) {
        let is_below = |inner: &str, outer: &str| inner.starts_with(&format!("{outer}/"));
        self.0
            .retain(|other, _| !is_below(other, &path) && !is_below(&path, other));
        self.0.insert(path, file);
    }

    fn add(&mut self, rng: &mut Rng) {
        let lines = (0..rng.usize(..24)).map(|_| line(rng)).collect();
        self.put(path(rng), (REGULAR, lines));
    }

    fn move_folder(&mut self, rng: &mut Rng) {
        let (from, to) = (
            rng.choice(&FOLDERS[1..]).unwrap(),
            rng.choice(FOLDERS).unwrap(),
        );
        let moved: Vec<_> = self
            .0
            .extract_if(.., |path, _| path.starts_with(from))
            .collect();
        for (path, file) in moved {
            self.put(path.replacen(from, to, 1), file);
        }
    }

    fn change(&mut self, rng: &mut Rng) {
        let Some(chosen) = rng.choice(self.0.keys()).cloned() else {
            return self.add(rng);
        };
        let (mode, lines) = self.0.get_mut(&chosen).unwrap();
        match rng.u8(..32) {
            0..4 => self.add(rng),
            4..6 => drop(self.0.remove(&chosen)),
            6..10 => {
                let file = self.0.remove(&chosen).unwrap();
                self.put(path(rng), file);
            }
            10..12 => self.move_folder(rng),
            12 => *mode = "100755",
            13 => *mode = rng.choice(["120000", "160000"]).unwrap(),
            14 => lines.push(rng.choice(["\0", "no newline"]).unwrap().to_owned()),
            _ => {
                let start = rng.usize(..=lines.len());
                let end = lines.len().min(start + rng.usize(..3));
                lines.splice(start..end, (0..rng.usize(..3)).map(|_| line(rng)));
            }
        }
    }

    fn changed(&self, rng: &mut Rng) -> Self {
        let mut changed = self.clone();
        // Few seeds, so that both sides sometimes make the same change.
        let family = self.0.len() as u64 * 1000;
        for _ in 0..rng.usize(1..7) {
            match rng.u8(..4) {
                0 => changed.change(&mut Rng::with_seed(family + rng.u64(..3))),
                _ => changed.change(rng),
            }
        }
        changed
    }

    /// Writes a commit for `git fast-import`.
    fn commit(&self, stream: &mut String, branch: &str, parents: &[&str]) {
        let time = stream.len();
        writeln!(stream, "commit refs/heads/{branch}").unwrap();
        writeln!(
            stream,
            "committer Test <test@example.com> {time} +0000\ndata 0"
        )
        .unwrap();
        for (word, parent) in ["from", "merge"].iter().zip(parents) {
            writeln!(stream, "{word} refs/heads/{parent}").unwrap();
        }
        stream.push_str("deleteall\n");
        for (path, (mode, lines)) in &self.0 {
            let text = lines.concat();
            match *mode {
                "160000" => writeln!(stream, "M {mode} {:040x} {path}", text.len() + 1),
                _ => writeln!(
                    stream,
                    "M {mode} inline {path}\ndata {}\n{text}",
                    text.len()
                ),
            }
            .unwrap();
        }
    }
}

/// Writes the branches `ours-SEED` and `theirs-SEED`, with no merge base, one, or two.
fn write_case(stream: &mut String, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let [root, left, right, ours, theirs] =
        ["root", "left", "right", "ours", "theirs"].map(|name| format!("{name}-{seed}"));
    let mut base = Project::default();
    (0..rng.usize(2..10)).for_each(|_| base.add(rng));
    base.commit(stream, &root, &[]);
    let mut starts = [base.clone(), base.clone()];
    let parents: &[&str] = match rng.u8(..20) {
        0 => &[],
        1..5 => {
            starts = [base.changed(rng), base.changed(rng)];
            starts[0].commit(stream, &left, &[&root]);
            starts[1].commit(stream, &right, &[&root]);
            &[&left, &right]
        }
        _ => &[&root],
    };
    starts[0].changed(rng).commit(stream, &ours, parents);
    starts[1].changed(rng).commit(stream, &theirs, parents);
}

#[test]
fn generated_branches_conflict_where_git_says() {
    // In this one, a file that the virtual base had to set aside is in conflict.
    const SET_ASIDE: u64 = 3616;
    let seeds = seeds(300)
        .filter(|seed| *seed != SET_ASIDE)
        .chain([SET_ASIDE]);
    let repo = TestRepo::empty();
    let mut stream = String::new();
    seeds.clone().for_each(|seed| write_case(&mut stream, seed));
    let file = repo.sandbox().root().join("stream");
    std::fs::write(&file, stream).unwrap();
    let mut import = repo.git_command(&["fast-import", "--quiet"]);
    assert!(
        import
            .stdin(File::open(file).unwrap())
            .status()
            .unwrap()
            .success()
    );
    repo.write(".gitattributes", ATTRIBUTES);

    let opened = open(&repo);
    let (mut clean, mut conflicted, mut wrong) = (0, 0, Vec::new());
    for seed in seeds {
        let (ours, theirs) = (format!("ours-{seed}"), format!("theirs-{seed}"));
        let found = conflicts(&side(&opened, &ours), &side(&opened, &theirs));
        let Some(git) = ask_git(&repo, &ours, &theirs) else {
            continue;
        };
        let agrees = match git.has_unlisted {
            true => !found.is_empty() && found.is_superset(&git.paths),
            false => found == git.paths,
        };
        if !agrees {
            wrong.push(format!(
                "seed {seed}: {found:?}, but git has {:?}",
                git.paths
            ));
        }
        *(if found.is_empty() {
            &mut clean
        } else {
            &mut conflicted
        }) += 1;
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(clean > 30 && conflicted > 30, "{clean} and {conflicted}");
}
