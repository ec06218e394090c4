use fastrand::Rng;
use gitward_mcp_protocol::{Paging, ToolError, ToolSet};
use gitward_testkit::{garbled, trials};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::{call, declare};

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "only the cursor depends on these")]
struct Question {
    a: Option<u32>,
    b: Option<u32>,
}

fn answering(paging: Paging, answer: &Value) -> ToolSet {
    let answer = answer.clone();
    let handler = move |_: Question, _: &_| Ok::<_, ToolError>(answer.clone());
    ToolSet::default().with(declare("read").paged(paging).handler(handler))
}

/// All the pages, each checked against its bound. Every one comes from a new tool set, as it would
/// from a new process.
fn pages(paging: &Paging, answer: &Value, mut size: impl FnMut() -> usize) -> Vec<Value> {
    let mut pages = Vec::new();
    let mut cursor = Value::Null;
    loop {
        let max_bytes = size();
        let arguments = json!({"cursor": cursor, "max_bytes": max_bytes});
        let text = call(&answering(paging.clone(), answer), arguments).unwrap();
        assert!(text.len() <= max_bytes, "{} > {max_bytes}", text.len());
        let mut page: Map<String, Value> = serde_json::from_str(&text).unwrap();
        let next = page.shift_remove("next_cursor");
        pages.push(page.into());
        match next {
            Some(next) if next == cursor => panic!("the cursor did not move"),
            Some(next) => cursor = next,
            None => return pages,
        }
    }
}

/// Joins as the manual tells a client to, given the names of the texts that run on.
fn join(pages: &[Value], texts: &[&str]) -> Value {
    let mut whole = json!({});
    pages
        .iter()
        .for_each(|page| append(&mut whole, page, texts));
    whole
}

fn append(whole: &mut Value, part: &Value, texts: &[&str]) {
    whole.as_object_mut().unwrap().shift_remove("continued");
    for (name, value) in part.as_object().unwrap() {
        match (&mut whole[name], value) {
            (Value::Array(list), Value::Array(more)) => {
                for item in more {
                    match list.last_mut().filter(|last| last["continued"] == true) {
                        Some(start) => append(start, item, texts),
                        None => list.push(item.clone()),
                    }
                }
            }
            (Value::String(text), Value::String(more)) if texts.contains(&&**name) => *text += more,
            (slot, _) => *slot = value.clone(),
        }
    }
}

/// Mostly short, sometimes several pages long, with every kind of escape, in lines or not.
fn random_text(rng: &mut Rng) -> String {
    let length = [0, 5, 5, 60, 60, 60, 700, 4000][rng.usize(..8)];
    let letters = [
        "a", "n", "\\", "\\n", "\\u", "\"", "\u{1}", "é", "語", "🦀", "\n",
    ];
    let choices = letters.len() - rng.usize(..2);
    (0..rng.usize(..=length))
        .map(|_| letters[rng.usize(..choices)])
        .collect()
}

fn random_list(rng: &mut Rng, most: usize, item: impl Fn(&mut Rng) -> Value) -> Value {
    (0..rng.usize(..=most)).map(|_| item(rng)).collect()
}

#[test]
fn pages_of_any_sizes_join_to_the_whole_answer() {
    let paging =
        Paging::over(["message", "files", "numbers", "patch"]).splitting(["ours", "theirs"]);
    let mut fragmented = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let block = |rng: &mut Rng| json!({"line": rng.u16(..), "ours": random_text(rng), "base": null, "theirs": random_text(rng)});
        let file = |rng: &mut Rng| json!({"blocks": random_list(rng, 8, block), "path": rng.u32(..).to_string()});
        let answer = json!({
            "patch": random_text(rng),
            "id": seed,
            "files": random_list(rng, 4, file),
            "numbers": random_list(rng, 300, |rng| rng.u32(..).into()),
            "message": random_text(rng),
            "operation": {"kind": "merge"},
        });
        let pages = pages(&paging, &answer, || {
            2000 + rng.usize(..3) * rng.usize(..3000)
        });
        for page in &pages {
            let keys = |value: &Value| {
                value
                    .as_object()
                    .unwrap()
                    .keys()
                    .cloned()
                    .collect::<Vec<_>>()
            };
            assert_eq!(keys(page), keys(&answer), "seed {seed}");
            assert_eq!(
                (&page["id"], &page["operation"]),
                (&answer["id"], &answer["operation"])
            );
            fragmented += usize::from(page["files"][0]["blocks"][0]["continued"] == true);
        }
        let whole = join(&pages, &["message", "patch", "ours", "theirs"]);
        assert!(whole == answer, "seed {seed}");
    }
    assert!(fragmented > 50);
}

#[test]
fn an_answer_of_exactly_the_bound_is_one_page() {
    let paging = Paging::over(["patch"]);
    let of_size = |bytes: usize| json!({"patch": "x".repeat(bytes - r#"{"patch":""}"#.len())});
    assert_eq!(pages(&paging, &of_size(2000), || 2000), [of_size(2000)]);
    assert_eq!(pages(&paging, &of_size(2001), || 2000).len(), 2);
}

#[test]
fn text_breaks_at_line_ends_and_fills_its_pages() {
    let answer = json!({"patch": (0..5000).map(|n| format!("+{n}\n")).collect::<String>()});
    let pages = pages(&Paging::over(["patch"]), &answer, || 2000);
    assert!(
        pages
            .iter()
            .all(|page| page["patch"].as_str().unwrap().ends_with('\n'))
    );
    assert!(pages.len() <= answer.to_string().len() / 1800 + 1);
}

#[test]
fn a_clipped_item_hides_nothing_after_it() {
    let hit = |line: u32, bytes| json!({"path": "f", "line": line, "text": "x".repeat(bytes)});
    let answer = json!({"matches": [hit(1, 5), hit(2, 5_000_000), hit(3, 30_000), hit(4, 5)]});
    let paging = Paging::over(["matches"]).clipping("matches");
    for (max_bytes, page_count) in [(24_000, 1), (2000, 4)] {
        let pages = pages(&paging, &answer, || max_bytes);
        assert_eq!(pages.len(), page_count);
        let whole = join(&pages, &[]);
        let matches = whole["matches"].as_array().unwrap().iter();
        let seen: Value = matches
            .map(|one| json!([one["line"], one["truncated"]]))
            .collect();
        assert_eq!(seen, json!([[1, null], [2, true], [3, true], [4, null]]));
    }
}

#[test]
fn fragments_have_their_own_line_numbers_and_pages_their_own_table_entries() {
    let mut next_line = 1;
    let mut hunk = |lines: u64, commit: Value| {
        let (start, end) = (next_line, next_line + lines - 1);
        next_line += lines;
        let text: String = (start..=end).map(|line| format!("{line}\n")).collect();
        json!({"start_line": start, "end_line": end, "commit": commit, "text": text})
    };
    let mut hunks = vec![hunk(1, json!(null)), hunk(1500, json!("c0"))];
    hunks.extend((0..120).map(|n| hunk(2, json!(format!("c{}", n % 40)))));
    let subject = |n| "s".repeat(if n == 7 { 50_000 } else { 60 });
    let commits: Value = (0..40)
        .map(|n| (format!("c{n}"), json!({"subject": subject(n)})))
        .collect();
    let paging = Paging::over(["hunks"])
        .numbering("text", "start_line", "end_line")
        .side_table("commits", "hunks", "commit");

    let mut lines_seen = Vec::new();
    for page in pages(
        &paging,
        &json!({"hunks": hunks, "commits": commits}),
        || 2000,
    ) {
        let hunks = page["hunks"].as_array().unwrap();
        let mut named: Vec<&str> = hunks
            .iter()
            .filter_map(|hunk| hunk["commit"].as_str())
            .collect();
        named.dedup();
        assert!(page["commits"].as_object().unwrap().keys().eq(&named));
        for hunk in hunks {
            let lines = hunk["start_line"].as_u64().unwrap()..=hunk["end_line"].as_u64().unwrap();
            assert_eq!(
                hunk["text"],
                lines
                    .clone()
                    .map(|line| format!("{line}\n"))
                    .collect::<String>()
            );
            lines_seen.extend(lines);
        }
    }
    assert!(lines_seen.into_iter().eq(1..next_line));
}

#[test]
fn fields_that_nobody_expected_to_be_huge_lose_nothing() {
    let long = "y".repeat(9000);
    let answer =
        json!({"id": 1, "author": long, "commits": [{"id": 2, "subject": long}, {"id": 3}]});
    let pages = pages(&Paging::over(["commits"]), &answer, || 2000);
    assert!(join(&pages, &["author", "subject"]) == answer);
}

#[test]
fn a_bare_text_longer_than_a_page_comes_in_parts() {
    let long = "p".repeat(4000);
    let pages = pages(
        &Paging::over(["paths"]),
        &json!({"paths": ["a", long, "b"]}),
        || 2000,
    );
    assert_eq!(
        join(&pages, &["part"]),
        json!({"paths": ["a", {"part": long}, "b"]})
    );
}

#[test]
fn a_smaller_later_page_leaves_out_what_it_cannot_repeat() {
    let answer = json!({"note": "n".repeat(3000), "numbers": (0..3000).collect::<Vec<_>>()});
    let mut sizes = [10_000].into_iter();
    let pages = pages(&Paging::over(["numbers"]), &answer, || {
        sizes.next().unwrap_or(2000)
    });
    assert!(pages[1].get("note").is_none());
    assert!(join(&pages, &[]) == answer);
}

#[test]
fn a_cursor_holds_only_for_the_same_question_and_answer() {
    let up_to = |last: u32| {
        answering(
            Paging::over(["numbers"]),
            &json!({"numbers": (0..last).collect::<Vec<_>>()}),
        )
    };
    let first = call(&up_to(9000), json!({"a": 1, "b": 2})).unwrap();
    let first: Value = serde_json::from_str(&first).unwrap();
    let cursor = first["next_cursor"].as_str().unwrap();
    let code = |last, b: u32, cursor: &str| {
        let outcome = call(&up_to(last), json!({"b": b, "cursor": cursor, "a": 1}));
        outcome.err().map(|error| error.code().to_owned())
    };
    assert_eq!(code(9000, 2, cursor), None);
    assert_eq!(code(9001, 2, cursor), Some("stale_cursor".into()));
    assert_eq!(code(3, 2, cursor), Some("stale_cursor".into()));
    assert_eq!(code(9000, 3, cursor), Some("stale_cursor".into()));
    for malformed in [
        "garbage",
        "..",
        "語.語",
        &cursor[1..],
        &cursor[..cursor.len() - 1],
    ] {
        assert_eq!(
            code(9000, 2, malformed),
            Some("invalid_argument".into()),
            "{malformed}"
        );
    }
}

/// Anyone can compute a cursor's check, so its numbers are input like any other.
#[test]
fn a_garbled_cursor_is_refused_and_a_made_up_one_keeps_the_bound() {
    let paging = Paging::over(["files", "patch"]).splitting(["text"]);
    let file = json!({"path": "f", "text": "語\\\n".repeat(900), "lines": [1, 2]});
    let answer = json!({"files": [file, "é".repeat(2000)], "patch": "🦀\"".repeat(900)});
    let tools = answering(paging, &answer);
    let page = |cursor: &str| call(&tools, json!({"cursor": cursor, "max_bytes": 2000}));
    let first: Value = serde_json::from_str(&page("").unwrap()).unwrap();
    let cursor = first["next_cursor"].as_str().unwrap();
    for (seed, mut rng) in trials(500) {
        let miscopied = garbled(cursor.as_bytes(), &mut rng);
        if miscopied != cursor.as_bytes() && !miscopied.is_empty() {
            let refusal = page(&String::from_utf8_lossy(&miscopied)).unwrap_err();
            assert_eq!(refusal.code(), "invalid_argument", "seed {seed}");
        }
        let mut body = cursor.split_once('.').unwrap().0.to_owned();
        for _ in 0..rng.usize(1..7) {
            let most = [1, 1, 3, 9000, usize::MAX][rng.usize(..5)];
            body += &format!(".{:x}", rng.usize(..=most));
        }
        if let Ok(text) = page(&format!("{body}.{:06x}", xxh3_64(body.as_bytes()) >> 40)) {
            assert!(text.len() <= 2000, "seed {seed}");
            serde_json::from_str::<Value>(&text).unwrap();
        }
    }
}
