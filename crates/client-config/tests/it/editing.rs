//! Only the entry's own text changes.

use std::fs;

use gitward_client_config::{Client, Error, LARGEST_FILE};
use gitward_testkit::{garbled, jumble, trials};

use crate::{Rig, http, stdio};

const JSON: [&str; 14] = [
    r#"{"mcpServers":{"other":{"command":"x"}}}"#,
    r#"{ "theme": "dark" }"#,
    "{\n  \"theme\": \"dark\"\n}\n",
    "{\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"x\"},\n\t},\n}\n",
    "{\n    \"mcpServers\": {},\n    \"größe\": 1e400\n}",
    "// top\n{\n  \"mcpServers\": {\n    \"other\": {} // why\n    // \"off\": {}\n  }\n}\n// end\n",
    "{\n  \"mcpServers\": {\n    // none yet\n  }\n}\n",
    "{\n  \"mcpServers\": {\n    \"other\": {} /* a, b */ ,  \n\n  }  \n}\n",
    "{\n  \"mcpServers\": {\n    \"other\": {} // why\n    , \"more\": {}}\n}\n",
    "{\n  \"mcpServers\": {\"first\": {}},\n  \"mcpServers\": {\"last\": {}}\n}\n",
    "{\n  \"projects\": {\"/p\": {\"mcpServers\": {\"ours\": {\"command\": \"}\"}}}}\n}\n",
    "{\n  \"a\": \"\\u00e9 // no comment\",\n  \"b\": 123456789012345678901234567890\n}\n",
    "{\"a\": 1,}",
    "{\n  \"a\": 1,\r\n  \"b\": 2\n}\n",
];

const TOML: [&str; 9] = [
    "model = \"o3\"\n",
    "model = 'o3' # no final line break",
    "# only a comment\n",
    "[mcp_servers.other]\ncommand = \"x\"\n\n# [mcp_servers.off]\n# command = \"y\"\n\n",
    "[mcp_servers]\nother = { command = \"x\" }\n\n[tui]\nnote = \"\"\"\none\ntwo\n\"\"\"\n",
    "a.x = 1\nb = 2\na.y = 3\n",
    "mcp_servers.other.command = \"x\"\n",
    "mcp_servers = {other = { command = \"x\" }}\nlast = 1\n",
    "a = 1\nb = 2\r\n[[list]]\nwhen = 2020-01-01\n",
];

/// Each sample as it is, with a byte order mark, and with CRLF.
fn samples() -> impl Iterator<Item = (Client, String)> {
    let json = JSON.map(|text| (Client::Cursor, text));
    let all = json
        .into_iter()
        .chain(TOML.map(|text| (Client::Codex, text)));
    all.flat_map(|(client, text)| {
        let crlf = text.replace("\r\n", "\n").replace('\n', "\r\n");
        [text.to_owned(), format!("\u{feff}{text}"), crlf].map(|text| (client, text))
    })
}

#[test]
fn connecting_only_adds_and_disconnecting_gives_back_every_byte() {
    for (client, original) in samples() {
        let rig = Rig::with(client, &original);
        for entry in [
            stdio(&["a \"b\"", r"C:\é", "it's\nhere"]),
            http("one"),
            http("two"),
            stdio(&[]),
        ] {
            assert!(rig.put(&entry), "{original}");
            let text = rig.text();
            assert_eq!(
                rig.file.read("ours").unwrap().as_ref(),
                Some(&entry),
                "{text}"
            );
            let mut rest = text.chars();
            assert!(
                original.chars().all(|kept| rest.any(|c| c == kept)),
                "{original}\n{text}"
            );
            if original.contains('\n') && !original.replace("\r\n", "").contains('\n') {
                assert!(!text.replace("\r\n", "").contains('\n'), "{text:?}");
            }
            assert!(!rig.put(&entry), "{text}");
        }
        assert!(rig.remove());
        assert_eq!(rig.text(), original);
        assert!(!rig.remove());
    }
}

#[test]
fn a_new_entry_follows_the_layout_around_it() {
    let rig = Rig::with(
        Client::Kiro,
        "{\n\t\"mcpServers\": {\n\t\t\"x\": {}, // x\n\t},\n}",
    );
    rig.put(&stdio(&[]));
    assert_eq!(
        rig.text(),
        "{\n\t\"mcpServers\": {\n\t\t\"x\": {}, // x\n\t\t\"ours\": {\n\t\t\t\"command\": \"/bin/ours\",\n\t\t\t\"args\": []\n\t\t},\n\t},\n}"
    );
}

#[test]
fn what_a_person_added_to_the_entry_stays() {
    let json = r#"{"mcpServers": {"ours": {
        "timeout": 9000, // slow
        "url": "http://127.0.0.1:45983/mcp",
        "headers": {"X-Mine": "1", "Authorization": /* rotated */ "Bearer OLD"},
        "autoApprove": ["log"]
    }}}"#;
    let toml = "# ours\n[mcp_servers.ours] # here\ntool_timeout_sec = 9.5\nurl = 'http://127.0.0.1:45983/mcp'\n\n\
        [tui]\n\n[mcp_servers.ours.http_headers]\nX-Mine = '1'\nAuthorization = \"Bearer OLD\" # rotated\n";
    for (client, original) in [(Client::Cursor, json), (Client::Codex, toml)] {
        let rig = Rig::with(client, original);
        assert!(!rig.file.is_current(&http("NEW")).unwrap());
        rig.put(&http("NEW"));
        assert_eq!(rig.text(), original.replace("OLD", "NEW"));
        assert!(rig.file.is_current(&http("NEW")).unwrap());
    }
}

#[test]
fn an_entry_is_removed_wherever_it_stands() {
    for (client, before, after) in [
        (
            Client::Kiro,
            "{\"mcpServers\": {\n // c\n \"ours\": {}, \"b\": {}\n}}",
            "{\"mcpServers\": {\n // c\n  \"b\": {}\n}}",
        ),
        (
            Client::Kiro,
            "{\"mcpServers\": {\"a\": {}, // c\n\"ours\": {}}}",
            "{\"mcpServers\": {\"a\": {} // c\n}}",
        ),
        (
            Client::Kiro,
            r#"{"mcpServers":{"ours":1,"a":{},"ours":{},"ours":2}}"#,
            r#"{"mcpServers":{"a":{}}}"#,
        ),
        (
            Client::Codex,
            "# c\n[mcp_servers.ours]\nargs = [\n 'a',\n]\n\n# d\n[tui]\n\n[mcp_servers.ours.env]\nA = '1'\n",
            "# c\n\n# d\n[tui]\n",
        ),
        (
            Client::Codex,
            "[mcp_servers]\nours.command = 'x'\nb.command = 'y'\nours.args = []\n",
            "[mcp_servers]\nb.command = 'y'\n",
        ),
    ] {
        let rig = Rig::with(client, before);
        assert!(rig.remove());
        assert_eq!(rig.text(), after);
    }
}

#[test]
fn a_file_with_nothing_in_it_is_fine() {
    for text in [
        "",
        "\n",
        "\u{feff}",
        "{}",
        "// later",
        r#"{"mcpServers": null}"#,
    ] {
        let rig = Rig::with(Client::Gemini, text);
        rig.put(&http("token"));
        assert_eq!(
            rig.file.read("ours").unwrap(),
            Some(http("token")),
            "{text}"
        );
    }
}

#[test]
fn a_file_that_held_only_the_entry_goes_with_it() {
    for client in Client::ALL {
        let rig = Rig::new(client);
        rig.put(&http("one"));
        rig.put(&http("two"));
        assert!(rig.remove());
        assert!(!rig.file.path().exists(), "{client}");
    }
}

#[test]
fn a_broken_file_is_untouched_and_its_line_is_named() {
    let deep = format!("{{\n\"a\": {}", "[".repeat(100_000));
    let cases: [(Client, &[u8], usize); 8] = [
        (Client::Claude, b"{\n  \"a\": 1,\n  \"b\": ?\n}", 3),
        (Client::Claude, b"\n[]", 2),
        (Client::Claude, b"{\n\n\"mcpServers\": []}", 3),
        (Client::Claude, b"{\r\n\"caf\xe9\": 1}", 2),
        (Client::Claude, deep.as_bytes(), 2),
        (Client::Codex, b"a = 1\n\nb = \n", 3),
        (Client::Codex, b"a = 1\na = 2\n", 2),
        (Client::Codex, b"a = 1\nmcp_servers = 'x'\n", 2),
    ];
    for (client, content, line) in cases {
        let rig = Rig::with(client, content);
        let error = rig.clients.put(&rig.file, &http("token")).unwrap_err();
        assert!(
            error.to_string().contains(&format!("line {line}:")),
            "{error}"
        );
        assert!(rig.clients.remove(&rig.file, "ours").is_err());
        assert_eq!(fs::read(rig.file.path()).unwrap(), content);
    }
}

#[test]
fn an_outsize_file_is_refused() {
    let rig = Rig::new(Client::Claude);
    fs::File::create(rig.file.path())
        .unwrap()
        .set_len(LARGEST_FILE + 1)
        .unwrap();
    assert!(matches!(
        rig.clients.put(&rig.file, &stdio(&[])),
        Err(Error::TooLarge(_))
    ));
}

#[test]
fn a_garbled_file_is_either_left_alone_or_only_added_to() {
    let samples: Vec<_> = samples().collect();
    let mut edited = 0;
    for (seed, mut rng) in trials(300) {
        let (client, sound) = &samples[rng.usize(..samples.len())];
        let before = garbled(sound.as_bytes(), &mut rng);
        let rig = Rig::with(*client, &before);
        let odd = [
            "\"", "'''", "\\", "\n", "\r", "\u{1}", "\u{7f}", "#", "//", "語",
        ];
        let entry = stdio(&[&jumble(&odd, 5, &mut rng)]);
        if rig.clients.put(&rig.file, &entry).is_err() {
            assert_eq!(fs::read(rig.file.path()).unwrap(), before, "seed {seed}");
            continue;
        }
        edited += 1;
        assert_eq!(rig.file.read("ours").unwrap(), Some(entry), "seed {seed}");
        let text = rig.text();
        let mut rest = text.bytes();
        let is_kept = (before.trim_ascii().iter()).all(|kept| rest.any(|byte| byte == *kept));
        assert!(
            is_kept,
            "seed {seed}: {} became {text}",
            before.escape_ascii()
        );
        assert!(rig.remove(), "seed {seed}");
        assert_eq!(rig.file.read("ours").unwrap(), None, "seed {seed}");
    }
    assert!(edited > 0);
}
