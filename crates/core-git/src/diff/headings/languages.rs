//! What starts a definition in each language that a `diff` attribute can name.

use std::sync::OnceLock;

use super::Headings;

#[rustfmt::skip]
const LANGUAGES: &[(&str, &[&str])] = &[
    ("ada", &[
        r"!(?i)(?:^|\s)(?:renames|is\s+(?:new|separate))(?:\s|$)",
        r"(?i)^\s*((?:function|package|procedure|protected|task)\s.*)",
    ]),
    ("bash", &[
        r"^\s*([A-Za-z_]\w*\s*\(\s*\)|function\s+[A-Za-z_]\w*(?:\s*\(\s*\)|\s)\s*(?:\{|\({1,2}|\[\[))",
    ]),
    ("bibtex", &[r##"@[[:alpha:]]+\s*\{?\s*[^\s"#%',@\\{}~]*"##]),
    ("cpp", &[r"!^[A-Za-z_]\w*:\s*(?://|/\*|$)", r"^(?:::\s*)?[A-Za-z_].*"]),
    ("csharp", &[
        r"!(?:^|\s)(?:case|catch|default|do|else|fixed|for|foreach|if|lock|new|return|switch|throw|using|while)(?:[\s(]|$)",
        r"^\s*((?:[\w@.\[\]](?:<[\w\s@,<>\[\]]+>)?)+(?:\s+(?:[\w@.\[\]](?:<[\w\s@,<>\[\]]+>)?)+)+(?:\s*\([^;]*|[^(),:;=]*))$",
        r"^\s*((?:(?:abstract|internal|new|partial|private|protected|public|sealed|static|unsafe)\s+)*(?:class|enum|interface|record|struct)\s.*|namespace\s.*)",
    ]),
    ("css", &[r"![:;]\s*$", r"^[#.:@\[]?\w.*"]),
    ("dts", &[r"![;=]", r"^\s*((?:&?[A-Za-z_]|/\s*\{).*)"]),
    ("elixir", &[r"^\s*((?:def|defimpl|defmacro|defmodule|defp|defprotocol|test)\s.*)"]),
    ("fortran", &[
        r"!(?i)^(?:[*c]|\s*!|\s*module\s+procedure\s)",
        r#"(?i)^\s*((?:(?:end\s+)?(?:block\s+data|module|program)|(?:[^\s!"']+\s+)*(?:function|subroutine))\s+[a-z].*)"#,
    ]),
    ("fountain", &[r"(?i)^(?:\.[^.]|(?:e[sx]t|i/e|int(?:\.?/ext)?)[ .]).*"]),
    ("golang", &[r"^\s*(func.*|type\s.*(?:interface|struct)\s*\{?)"]),
    ("html", &[r"^\s*(<[Hh][1-6](?:>|\s.*>).*)"]),
    ("java", &[
        r"!^\s*(?:catch|do|for|if|instanceof|new|return|switch|throw|while)",
        r"^\s*((?:[-a-z]+\s+)*(?:class|enum|interface|record)\s.*)",
        r"^\s*((?:[A-Za-z_&<>][\w&,.<>?\[\]]*\s+)+[A-Za-z_]\w*\s*\([^;]*)$",
    ]),
    ("kotlin", &[r"^\s*((?:[a-z]+\s+)*(?:class|fun|interface)\s.*)"]),
    ("markdown", &[r"^ {0,3}#{1,6}\s.*"]),
    ("matlab", &[r"^\s*((?:classdef|function)\s.*)", r"^(?:##|%{2,3})\s.*"]),
    ("objc", &[
        r"!^\s*(?:do|else|for|if|return|switch|while)",
        r"^\s*([+-]\s*\(\s*[A-Za-z_][\w\s*]*\)\s*[A-Za-z_].*|(?:[A-Za-z_]\w*\s+)+[A-Za-z_]\w*\s*\([^;]*)$",
        r"^@(?:implementation|interface|protocol)\s.*",
    ]),
    ("pascal", &[
        r"^(?:(?:class\s+)?(?:function|procedure)|(?:con|de)structor|(?:final|initial)ization|implementation|interface|.*=\s*(?:class|record)).*",
    ]),
    ("perl", &[
        r"^(?:package|=head\d) .*",
        r"^sub [\w':]+\s*(\([^)]*\)\s*)?(?::[^#;]*)?(?:\{\s*)?(?:#.*)?$",
        r"^(AUTOLOAD|BEGIN|CHECK|DESTROY|END|INIT|UNITCHECK)\s*(?:\{\s*)?(?:#.*)?$",
    ]),
    ("php", &[
        r"^\s*((?:(?:(?:abstract|final|private|protected|public|static)\s+)*function|(?:(?:abstract|final)\s+)?class|enum|interface|trait).*)",
    ]),
    ("python", &[r"^\s*((?:async\s+def|class|def)\s.*)"]),
    ("ruby", &[r"^\s*((?:class|def|module)\s.*)"]),
    ("rust", &[
        r#"^\s*((?:pub(?:\([^)]+\))?\s+)?(?:(?:async|const|extern\s+"[^"]+"|unsafe)\s+)?(?:enum|fn|impl|macro_rules!|mod|struct|trait|union)[\s<][^;]*)$"#,
    ]),
    ("scheme", &[
        r"^\s*(\((?:def(?:alias|class|ine|method|proto|record|rules|struct|syntax)?[\s*/-]|(?:class|library|module|struct)[\s*+]).*)",
    ]),
    ("tex", &[r"^\\(?:chapter|part|(?:sub)*section)\*?\{.*"]),
];

pub(super) fn find(name: &[u8]) -> Option<Headings> {
    static COMPILED: [OnceLock<Option<Headings>>; LANGUAGES.len()] =
        [const { OnceLock::new() }; LANGUAGES.len()];
    let at = (LANGUAGES.iter()).position(|(known, _)| known.as_bytes() == name)?;
    let compile = || Headings::compile(LANGUAGES[at].1.iter().copied(), str::to_owned);
    COMPILED[at].get_or_init(compile).clone()
}
