use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gitward_repo_sync::{Language, catalogue};

fn between<'a>(text: &'a str, open: &str, close: char) -> BTreeSet<&'a str> {
    text.split(open)
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(close)?.0))
        .collect()
}

fn sources(folder: &Path) -> String {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                fs::read_to_string(path).unwrap()
            }
        })
        .collect()
}

#[test]
fn the_catalogue_has_exactly_the_messages_that_are_used() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let users = ["src", "../console/src/sync", "../../apps/sync-mcp/src"];
    let code = users.map(|folder| sources(&here.join(folder))).concat();
    let keys = catalogue(Language::English)
        .keys()
        .map(|key| key.trim_end_matches(".hint"));
    assert_eq!(between(&code, "say(\"", '"'), keys.collect());
}

#[cfg(feature = "mcp")]
#[test]
fn every_message_and_description_is_translated_with_the_same_values() {
    let mut english = catalogue(Language::English).clone();
    english.extend(gitward_repo_sync::tools::tools(&crate::Rig::new().mirrors).phrases());
    let chinese = catalogue(Language::Chinese);
    assert_eq!(
        Vec::from_iter(english.keys()),
        Vec::from_iter(chinese.keys())
    );
    for (key, text) in chinese {
        assert!(
            text.contains(|c| ('\u{4e00}'..='\u{9fff}').contains(&c)),
            "{key}"
        );
        assert_eq!(
            between(text, "{", '}'),
            between(&english[key], "{", '}'),
            "{key}"
        );
    }
}
