//! Random names, texts and edits. Texts look like code and repeat many lines, so that a diff has
//! several equally short answers and only git's heuristics decide between them.

use fastrand::Rng;

const WORDS: [&str; 20] = [
    "buffer", "Cache", "commit", "cursor", "decode", "entry", "flush", "handle", "index", "length",
    "lookup", "offset", "Parser", "queue", "reader", "signal", "token", "value", "größe", "名前",
];

const FOLDERS: [&str; 9] = [
    "",
    "src/",
    "src/",
    "src/net/",
    "src-old/",
    "lib/a/b/",
    "docs/",
    "two words/",
    "données/",
];

const ODD_STEMS: &[&[u8]] = &[
    b"with space",
    b"-dash",
    b"[glob]",
    b"#hash",
    "ünïcode".as_bytes(),
    "日本語".as_bytes(),
    #[cfg(unix)]
    b"quo\"te",
    #[cfg(unix)]
    b"tab\tstar*",
    #[cfg(unix)]
    b"back\\slash",
    #[cfg(target_os = "linux")]
    b"caf\xe9",
];

/// True once in `times`.
pub(crate) fn one_in(rng: &mut Rng, times: usize) -> bool {
    rng.usize(..times) == 0
}

pub(crate) fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

pub(super) fn word(rng: &mut Rng) -> String {
    format!("{}_{}", pick(rng, &WORDS), rng.usize(..60))
}

/// A file's path, made unique by `serial`. Large trees get more folders.
pub(super) fn path(rng: &mut Rng, serial: usize) -> Vec<u8> {
    let mut folder = pick(rng, &FOLDERS).to_string();
    if serial >= 200 {
        folder += &format!("part{}/", serial / 200);
    }
    let stem = match one_in(rng, 6) {
        true => pick(rng, ODD_STEMS),
        false => pick(rng, &WORDS).as_bytes(),
    };
    let ending = format!("{serial}.{}", pick(rng, &["c", "rs", "txt"]));
    [folder.as_bytes(), stem, ending.as_bytes()].concat()
}

pub(super) fn message(rng: &mut Rng) -> String {
    let verb = pick(rng, &["Fix", "fix", "Add", "Drop", "Rework [a.*]", "Prüfe"]);
    let subject = format!("{verb} {} in {}", word(rng), word(rng));
    match rng.usize(..8) {
        0 => format!("{subject}\nand {} too\n", word(rng)),
        1..4 => format!("{subject}\n\nThe {} \"{}\".\n", word(rng), word(rng)),
        _ => format!("{subject}\n"),
    }
}

fn statement(rng: &mut Rng) -> String {
    match rng.usize(..7) {
        0 => "\n".to_owned(),
        1 => "\tcount++;\n".to_owned(),
        2 => format!("\tif ({}) {{\n\t\treturn -1;\n\t}}\n", word(rng)),
        3 => format!("\tfor (;;) {{\n\t\t{}();\n\t}}\n\n", word(rng)),
        _ => format!("\t{} = {}({});\n", word(rng), word(rng), rng.u8(..)),
    }
}

fn function(rng: &mut Rng) -> String {
    let body: String = (0..rng.usize(1..7)).map(|_| statement(rng)).collect();
    let comment = pick(rng, &["", "/*\n * Helper.\n */\n"]);
    format!(
        "{comment}int {}(void)\n{{\n{body}\treturn 0;\n}}\n\n",
        word(rng)
    )
}

/// A new file's bytes.
pub(super) fn file(rng: &mut Rng) -> Vec<u8> {
    let text: String = (0..rng.usize(1..8)).map(|_| function(rng)).collect();
    match rng.usize(..24) {
        0 => Vec::new(),
        1 | 2 => [b"\0\xff\x01", text.as_bytes()].concat(),
        3 | 4 => text.replace('\n', "\r\n").into_bytes(),
        5 | 6 => text.trim_end().into(),
        _ => text.into_bytes(),
    }
}

pub(crate) fn lines(content: &[u8]) -> Vec<&[u8]> {
    content.split_inclusive(|&byte| byte == b'\n').collect()
}

/// `content` after a few edits.
pub(super) fn edited(rng: &mut Rng, content: &[u8]) -> Vec<u8> {
    (0..rng.usize(1..4)).fold(content.to_vec(), |content, _| edit(rng, &content))
}

fn edit(rng: &mut Rng, content: &[u8]) -> Vec<u8> {
    let lines = lines(content);
    let start = rng.usize(..=lines.len());
    let end = lines.len().min(start + rng.usize(1..6));
    let [before, chosen, after] =
        [&lines[..start], &lines[start..end], &lines[end..]].map(<[_]>::concat);
    let line_end = match content.windows(2).any(|pair| pair == b"\r\n") {
        true => "\r\n",
        false => "\n",
    };
    let fresh = |text: String| text.replace('\n', line_end).into_bytes();
    match rng.usize(..10) {
        0 | 1 => [before, after].concat(),
        2 => [before, chosen.clone(), chosen, after].concat(),
        3 => [before, after, chosen].concat(),
        4 | 5 => [before, fresh(function(rng)), chosen, after].concat(),
        6 | 7 => [before, fresh(statement(rng)), chosen, after].concat(),
        _ => [before, fresh(statement(rng)), after].concat(),
    }
}
