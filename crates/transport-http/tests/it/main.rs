//! A server in a thread, over real loopback sockets.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod calls;
#[cfg(target_os = "linux")]
mod connections;
mod guard;
mod limits;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gitward_mcp_protocol::{Annotations, NoArguments, Server, Tool, ToolError, ToolSet};
use gitward_testkit::{McpClient, Opening};
use gitward_transport_http::{Shutdown, serve};
use serde_json::{Value, json};

const TOKEN: &str = "test-token";
const PATIENCE: Duration = Duration::from_secs(60);

fn tools(events: Sender<&'static str>) -> ToolSet {
    let read = |name| Tool::declare(name, "Title", "What it does.", Annotations::READ);
    let closings = events.clone();
    ToolSet::from_iter([
        read("who").handler(move |NoArguments {}, call| {
            let closings = closings.clone();
            call.connection().on_close(move || _ = closings.send("closed"));
            call.progress(1, Some(1), "");
            let connection = call.connection().id();
            let who = json!({"client": call.client_name(), "locale": call.locale(), "connection": connection});
            Ok::<_, ToolError>(who)
        }),
        read("endless").handler(move |NoArguments {}, call| {
            events.send("started").unwrap();
            while !call.cancel().is_cancelled() {
                thread::sleep(Duration::from_millis(5));
            }
            events.send("stopped").unwrap();
            Ok::<_, ToolError>(())
        }),
        read("crash").handler(|NoArguments {}, _| -> Result<(), ToolError> { panic!("as asked") }),
    ])
}

struct Running {
    port: u16,
    token: Arc<Mutex<&'static str>>,
    events: Receiver<&'static str>,
    shutdown: Shutdown,
    thread: Option<JoinHandle<()>>,
}

impl Running {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, events) = mpsc::channel();
        let (token, shutdown) = (Arc::new(Mutex::new(TOKEN)), Shutdown::default());
        let (current, stop) = (Arc::clone(&token), shutdown.clone());
        let thread = Some(thread::spawn(move || {
            let accepts = move |given: &str| given == *current.lock().unwrap();
            serve(
                Server::new("demo", "1.0.0", tools(sender)),
                listener,
                accepts,
                &stop,
            )
            .unwrap();
        }));
        Self {
            port,
            token,
            events,
            shutdown,
            thread,
        }
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port)
    }

    fn client(&self, opening: Opening) -> McpClient {
        McpClient::http(&self.url(), TOKEN, opening)
    }

    fn next_event(&self) -> &'static str {
        self.events.recv_timeout(PATIENCE).unwrap()
    }

    /// Sends a good request, except for `headers`. An empty value leaves that header out.
    fn send(&self, target: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let (bearer, length) = (format!("Bearer {TOKEN}"), body.len().to_string());
        let usual = [
            ("Host", "127.0.0.1"),
            ("Authorization", &bearer),
            ("Content-Type", "application/json"),
            ("Content-Length", &length),
            ("Accept", "application/json, text/event-stream"),
            ("Connection", "close"),
        ];
        let kept = usual
            .iter()
            .filter(|(name, _)| headers.iter().all(|(own, _)| own != name));
        let head: String = (kept.chain(headers))
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
            .write_all(format!("{target} HTTP/1.1\r\n{head}\r\n{body}").as_bytes())
            .unwrap();
        stream
    }

    fn exchange(&self, target: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let mut text = String::new();
        self.send(target, headers, body)
            .read_to_string(&mut text)
            .unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Reply {
            status,
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    fn post(&self, headers: &[(&str, &str)], message: &Value) -> Reply {
        self.exchange("POST /mcp", headers, &message.to_string())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.shutdown.request();
        self.thread.take().unwrap().join().unwrap();
    }
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn header(&self, name: &str) -> Option<&str> {
        (self.head.lines()).find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"));
        serde_json::from_str(&self.body).unwrap()
    }
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}
