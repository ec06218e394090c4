use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::limits::ping;
use crate::{PATIENCE, Running};

const CONNECTIONS: usize = 512;
const KEEP_ALIVE: [(&str, &str); 1] = [("Connection", "keep-alive")];

fn status_line(stream: &TcpStream) -> std::io::Result<String> {
    BufReader::new(stream).lines().next().unwrap()
}

/// Each end of a connection is a descriptor of this process, so all cases share one test, and it
/// needs more descriptors than some systems allow.
#[test]
fn strangers_make_room_and_clients_keep_their_places() {
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap();
    let open_files = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max open files"));
    let open_files: usize = open_files
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    if open_files < 4 * CONNECTIONS {
        return eprintln!("skipped: raise `ulimit -n` to {}", 4 * CONNECTIONS);
    }

    let server = Running::start();
    let stranger = |number: usize| {
        let mut stream = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
        let said = [
            "",
            "POST /mcp HT",
            "GET /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n",
        ];
        stream.write_all(said[number % 3].as_bytes()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    };
    let strangers: Vec<_> = (0..CONNECTIONS + 50).map(stranger).collect();
    let client = |_| {
        let stream = server.send("POST /mcp", &KEEP_ALIVE, &ping());
        assert_eq!(status_line(&stream).unwrap(), "HTTP/1.1 200 OK");
        stream
    };
    let mut clients: Vec<_> = (0..CONNECTIONS).map(client).collect();
    for mut stranger in strangers {
        stranger.read_to_end(&mut Vec::new()).unwrap();
    }

    let late = server.send("POST /mcp", &[], &ping());
    late.set_read_timeout(Some(Duration::from_millis(1500)))
        .unwrap();
    status_line(&late).unwrap_err();
    clients.pop();
    late.set_read_timeout(Some(PATIENCE)).unwrap();
    assert_eq!(status_line(&late).unwrap(), "HTTP/1.1 200 OK");
}
