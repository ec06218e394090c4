use serde_json::json;

use crate::{Running, TOKEN, request};

#[test]
fn bad_heads_are_refused_without_waiting_for_the_body() {
    let server = Running::start();
    let other_port = format!("http://127.0.0.1:{}", server.port ^ 1);
    let basic = format!("Basic {TOKEN}");
    for (header, status) in [
        (("Authorization", ""), 401),
        (("Authorization", "Bearer wrong"), 401),
        (("Authorization", &basic), 401),
        (("Host", ""), 403),
        (("Host", "example.com"), 403),
        (("Host", "localhost.example.com"), 403),
        (("Host", "example.com@localhost"), 403),
        (("Origin", "http://example.com"), 403),
        (("Origin", "null"), 403),
        (("Origin", &other_port), 403),
        (("Mcp-Session-Id", "unknown"), 404),
    ] {
        let reply = server.exchange("POST /mcp", &[header, ("Content-Length", "100")], "");
        assert_eq!(reply.status, status, "{header:?}");
    }
    let status = |target, length| {
        server
            .exchange(target, &[("Content-Length", length)], "")
            .status
    };
    assert_eq!(status("POST /other", "100"), 404);
    assert_eq!(status("POST /mcp", "99999999"), 413);
    assert_eq!(status("GET /mcp", "0"), 405);
}

#[test]
fn loopback_hosts_and_the_servers_own_origin_pass() {
    let server = Running::start();
    for name in ["127.0.0.1", "localhost", "[::1]"] {
        let host = format!("{name}:{}", server.port);
        let headers = [("Host", &*host), ("Origin", &format!("http://{host}"))];
        assert_eq!(
            server.post(&headers, &request("ping", json!({}))).status,
            200,
            "{name}"
        );
    }
}

#[test]
fn a_new_token_applies_at_once() {
    let server = Running::start();
    let ping = request("ping", json!({}));
    assert_eq!(server.post(&[], &ping).status, 200);
    *server.token.lock().unwrap() = "new";
    assert_eq!(server.post(&[], &ping).status, 401);
    assert_eq!(
        server
            .post(&[("Authorization", "bearer new")], &ping)
            .status,
        200
    );
}
