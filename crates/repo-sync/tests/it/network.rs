use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use gitward_repo_sync::Status;
use gitward_testkit::{GitDaemon, TestRepo};

use crate::Rig;

/// A server that gives every request this status and echoes the password, or never answers. It
/// reports each line that it receives.
fn server(status: Option<u16>) -> (SocketAddr, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, lines)) = (listener.local_addr().unwrap(), mpsc::channel());
    thread::spawn(move || {
        let mut unanswered = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let request = BufReader::new(&stream).lines().map_while(Result::ok);
            request
                .take_while(|line| !line.is_empty())
                .for_each(|line| drop(sender.send(line)));
            let Some(status) = status else {
                unanswered.push(stream);
                continue;
            };
            let headers =
                "WWW-Authenticate: Basic\r\nContent-Type: text/plain\r\nConnection: close";
            let _ = write!(
                stream,
                "HTTP/1.1 {status} No\r\n{headers}\r\n\r\nbad SECRET"
            );
        }
    });
    (address, lines)
}

fn with_http_target(rig: &Rig, login: &str, address: SocketAddr) {
    rig.add(
        "r",
        rig.source.path(),
        format!("http://{login}@{address}/me/t"),
    )
    .unwrap();
}

fn allow(rig: &Rig, address: SocketAddr) {
    rig.mirrors
        .allow_target(&format!("{address}/me").parse().unwrap(), "test")
        .unwrap();
}

#[test]
fn a_network_target_is_not_contacted_until_it_is_allowed() {
    let (rig, (address, lines)) = (Rig::new(), server(Some(500)));
    with_http_target(&rig, "u:SECRET", address);
    rig.sync_fails_saying(&[&format!("`sync-mcp allow-target {address}/me`")]);
    assert!(lines.try_recv().is_err());
    allow(&rig, address);
    let repo = rig.sync_fails_saying(&["500"]);
    assert_eq!(repo.targets[0].last.status, Status::Success);
    assert!(!format!("{repo:?}").contains("SECRET"));
}

#[test]
fn credentials_reach_the_server_and_nothing_else() {
    for (login, base64) in [("u:SECR%45T", "dTpTRUNSRVQ="), ("SECRET", "U0VDUkVUOg==")] {
        let (rig, (address, lines)) = (Rig::new(), server(Some(401)));
        with_http_target(&rig, login, address);
        allow(&rig, address);
        let repo = rig.sync_fails_saying(&["Authentication failed"]);
        assert!(
            lines
                .try_iter()
                .any(|line| line == format!("Authorization: Basic {base64}"))
        );
        let config = String::from_utf8(rig.at("base/r").read("config")).unwrap();
        assert!(!format!("{repo:?}{config}").contains("SECR"));
    }
}

#[test]
fn a_silent_server_times_out() {
    let rig = Rig::with(TestRepo::base(), |options| {
        options.remotes.timeouts.listing = Duration::from_millis(300)
    });
    let (address, _lines) = server(None);
    with_http_target(&rig, "u:SECRET", address);
    allow(&rig, address);
    rig.sync_fails_saying(&["timed out"]);
}

#[test]
fn a_repository_goes_from_one_daemon_url_to_another() {
    let rig = Rig::new();
    let remote = TestRepo::init(rig.source.sandbox(), "remote.git", &["--bare"]);
    let daemon = GitDaemon::start(rig.source.sandbox());
    let address = daemon.address();
    rig.add("r", daemon.url("repo"), daemon.url("remote.git"))
        .unwrap();
    rig.mirrors
        .allow_target(&address.to_string().parse().unwrap(), "test")
        .unwrap();
    for round in ["one", "two"] {
        rig.source.commit_file("f", round, round);
        rig.source
            .git(&["tag", "--annotate", "--message=tag", round]);
        rig.sync_succeeds();
        assert_eq!(crate::refs(&remote), crate::refs(&rig.source));
    }
}
