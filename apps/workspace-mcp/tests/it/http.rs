//! `serve`: its port, its token, and whom it answers.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Stdio};

use gitward_testkit::{McpClient, Opening, TestRepo, sdk};
use gitward_worktree_hooks::default_port;
use serde_json::json;

use crate::{add_worktree, command, printed, refusal};

/// A running `serve`, ended on drop.
pub struct Served {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    pub url: String,
    #[cfg_attr(not(unix), allow(dead_code))]
    pub console: String,
    port: u16,
}

impl Served {
    pub fn start(repo: &TestRepo, options: &[&str]) -> Self {
        let mut serve = command(repo, &[&["serve"], options].concat());
        let mut child = (serve.stdout(Stdio::piped()).stderr(Stdio::piped()))
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let line = lines.next().unwrap().unwrap();
        let url = line.strip_prefix("Endpoint: ").unwrap().to_owned();
        let port = url.strip_prefix("http://127.0.0.1:").unwrap();
        let port = port.strip_suffix("/mcp").unwrap().parse().unwrap();
        let line = lines.next().unwrap().unwrap();
        Self {
            console: line.strip_prefix("Console: ").unwrap().to_owned(),
            child,
            lines,
            url,
            port,
        }
    }

    /// Waits for its next line on stdout.
    pub fn next_line(&mut self) -> String {
        self.lines.next().unwrap().unwrap()
    }

    /// Ends it, and returns what it wrote to stderr.
    fn stop(mut self) -> String {
        self.child.kill().unwrap();
        let mut notes = String::new();
        self.child
            .stderr
            .take()
            .unwrap()
            .read_to_string(&mut notes)
            .unwrap();
        notes
    }

    /// The HTTP status of a ping that has these header lines.
    fn status(&self, headers: &[&str]) -> u16 {
        let body = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
        let request = format!(
            "POST /mcp HTTP/1.1\r\n{}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
            headers.join("\r\n"),
            body.len(),
        );
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let line = BufReader::new(stream).lines().next().unwrap().unwrap();
        line.split(' ').nth(1).unwrap().parse().unwrap()
    }

    fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}", self.port)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn bearer(repo: &TestRepo, args: &[&str]) -> String {
    format!("Authorization: Bearer {}", printed(command(repo, args)))
}

#[test]
fn a_client_with_the_token_calls_tools() {
    let repo = TestRepo::base();
    let served = Served::start(&repo, &["--port", "0"]);
    let token = printed(command(&repo, &["token"]));
    assert!(token.len() == 64 && token.bytes().all(|digit| digit.is_ascii_hexdigit()));
    for opening in [Opening::Handshake, Opening::Stateless] {
        let client = McpClient::http(&served.url, &token, opening);
        let listed = client.call("list_worktrees", json!({})).unwrap();
        assert_eq!(listed[0]["path"], json!(repo.path()));
    }
}

#[test]
fn strangers_are_refused() {
    let repo = TestRepo::base();
    let served = Served::start(&repo, &["--port", "0"]);
    let host = served.host();
    assert_eq!(served.status(&[&host]), 401);
    assert_eq!(served.status(&[&host, "Authorization: Bearer "]), 401);

    let token = bearer(&repo, &["token"]);
    let other = TestRepo::init(repo.sandbox(), "other", &[]);
    assert_eq!(served.status(&[&host, &token]), 200);
    assert_eq!(served.status(&[&host, &bearer(&other, &["token"])]), 401);
    assert_eq!(served.status(&["Host: example.com", &token]), 403);
    assert_eq!(
        served.status(&[&host, &token, "Origin: http://example.com"]),
        403
    );
}

#[test]
fn a_rotated_token_applies_at_once() {
    let repo = TestRepo::base();
    let old = bearer(&repo, &["token"]);
    let served = Served::start(&repo, &["--port", "0"]);
    assert_eq!(served.status(&[&served.host(), &old]), 200);
    let new = bearer(&repo, &["token", "--rotate"]);
    assert_eq!(served.status(&[&served.host(), &old]), 401);
    assert_eq!(served.status(&[&served.host(), &new]), 200);
}

/// A repository whose default port is free, and a listener that holds that port.
fn with_default_port_held() -> (TestRepo, TcpListener, u16) {
    loop {
        let repo = TestRepo::empty();
        let port = default_port(repo.path());
        if let Ok(holder) = TcpListener::bind(("127.0.0.1", port)) {
            return (repo, holder, port);
        }
    }
}

#[test]
fn the_port_follows_from_the_path() {
    let (repo, holder, port) = with_default_port_held();
    drop(holder);
    assert_eq!(Served::start(&repo, &[]).port, port);
}

#[test]
fn a_taken_default_port_is_replaced_for_good() {
    let (repo, holder, usual) = with_default_port_held();
    let served = Served::start(&repo, &[]);
    let moved = served.port;
    assert!(moved > usual);
    assert!(served.stop().contains(&format!("Port {usual} is taken")));
    drop(holder);
    assert_eq!(Served::start(&repo, &[]).port, moved);
}

#[test]
fn a_chosen_port_must_be_free_and_stays_with_its_workspace() {
    let (repo, holder, port) = with_default_port_held();
    let other = TestRepo::init(repo.sandbox(), "other", &[]);
    let chosen = port.to_string();
    assert!(refusal(command(&other, &["serve", "--port", &chosen])).contains(&chosen));
    drop(holder);
    assert_eq!(Served::start(&other, &["--port", &chosen]).port, port);
    assert_ne!(Served::start(&repo, &[]).port, port);
    assert_eq!(Served::start(&other, &[]).port, port);
}

#[test]
fn a_second_server_points_to_the_first() {
    let repo = TestRepo::base();
    let served = Served::start(&repo, &["--port", "0"]);
    let complaint = refusal(command(&add_worktree(&repo, "../linked"), &["serve"]));
    assert!(complaint.contains(&format!("already being served at {}", served.url)));
}

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_official_client_lists_and_calls_over_http_and_stdio() {
    let repo = TestRepo::base();
    repo.write("f", "edited\n");
    let served = Served::start(&repo, &["--port", "0"]);
    let token = printed(command(&repo, &["token"]));
    for sdk in sdk::clients() {
        let over_http = sdk.http(&served.url, &token);
        let over_stdio = sdk.stdio(command(&repo, &["stdio"]));
        for client in [over_http, over_stdio] {
            assert!(client.tool_names().contains(&"list_worktrees".to_owned()));
            let listed = client.call("list_worktrees", json!({})).unwrap();
            let diff = client.call(
                "get_worktree_diff",
                json!({"worktreePath": listed[0]["path"]}),
            );
            assert_eq!(diff.unwrap()["diff"], repo.git(&["diff", "HEAD"]) + "\n");
            let elsewhere = json!({"worktreePath": repo.sandbox().home()});
            let refused = client.call("get_worktree_status", elsewhere);
            assert_eq!(refused.unwrap_err().code, "unknown_worktree");
            assert!(client.close().success(), "{}", client.stderr());
        }
    }
}
