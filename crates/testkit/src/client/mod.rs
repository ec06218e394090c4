//! A small blocking MCP client.

mod entry;
mod http;
mod pages;
pub mod sdk;
mod stdio;

use std::fmt;
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde_json::{Value, json};

use self::http::HttpLink;
pub use self::pages::join_pages;
use self::stdio::StdioLink;

const HANDSHAKE_REVISION: &str = "2025-11-25";
const STATELESS_REVISION: &str = "2026-07-28";

/// How long to wait before calling a server stuck.
const PATIENCE: Duration = Duration::from_secs(120);

/// How a client starts its conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// `initialize`, then plain requests.
    Handshake,
    /// No handshake: each request carries the revision and the client's name.
    Stateless,
    /// Nothing is sent or added, for a test that opens by itself.
    Manual,
}

/// A tool's result with `isError`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolFailure {
    /// The stable snake_case word.
    pub code: String,
    /// What went wrong.
    pub message: String,
    /// The next step.
    pub hint: String,
}

impl fmt::Display for ToolFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.code, self.message, self.hint)
    }
}

impl std::error::Error for ToolFailure {}

/// A JSON-RPC error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RpcError {
    /// The numeric code.
    pub code: i64,
    /// The server's words.
    pub message: String,
}

/// A reply, and the time from sending its request to its last byte.
type Arrival = (Value, Duration);

enum Link {
    Stdio(StdioLink),
    Http(HttpLink),
}

/// A connection to one MCP server. Threads may share it.
pub struct McpClient {
    link: Link,
    opening: Opening,
    next_id: AtomicU64,
    waited: Mutex<Duration>,
}

/// A request that has been sent and whose reply has not been read.
#[must_use]
pub struct Pending<'a> {
    client: &'a McpClient,
    id: u64,
    request: Value,
    reply: Receiver<Arrival>,
}

impl McpClient {
    /// Starts `server` and talks to it over its stdin and stdout. Dropping the client ends it.
    pub fn stdio(server: Command, opening: Opening) -> Self {
        Self::open(Link::Stdio(StdioLink::start(server)), opening)
    }

    /// Talks to the server at `url` with a bearer token, keeping connections alive.
    pub fn http(url: &str, token: &str, opening: Opening) -> Self {
        Self::open(Link::Http(HttpLink::new(url, token)), opening)
    }

    fn open(link: Link, opening: Opening) -> Self {
        let client = Self {
            link,
            opening,
            next_id: AtomicU64::new(1),
            waited: Mutex::default(),
        };
        if opening == Opening::Handshake {
            client.initialize(json!({})).unwrap();
        }
        client
    }

    /// Shakes hands after [`Opening::Manual`]. The keys of `params` replace the usual ones.
    pub fn initialize(&self, mut params: Value) -> Result<Value, RpcError> {
        let fields = params.as_object_mut().unwrap();
        for (name, usual) in [
            ("protocolVersion", json!(HANDSHAKE_REVISION)),
            ("capabilities", json!({})),
            ("clientInfo", client_info()),
        ] {
            fields.entry(name).or_insert(usual);
        }
        let result = self.request("initialize", params)?;
        self.notify("notifications/initialized", json!({}));
        Ok(result)
    }

    /// The entries of `tools/list`.
    pub fn tools(&self) -> Vec<Value> {
        let listing = self.request("tools/list", json!({})).unwrap();
        listing["tools"].as_array().unwrap().clone()
    }

    /// The names in `tools/list`.
    pub fn tool_names(&self) -> Vec<String> {
        let tools = self.tools();
        tools.iter().map(|tool| text_of(&tool["name"])).collect()
    }

    /// Calls a tool and parses its result: one page, if the tool is paged.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, ToolFailure> {
        self.start_call(tool, arguments).tool_result()
    }

    /// Calls a tool and follows `next_cursor` to the end.
    pub fn pages(&self, tool: &str, mut arguments: Value) -> Result<Vec<Value>, ToolFailure> {
        let mut pages = Vec::new();
        loop {
            let page = self.call(tool, arguments.clone())?;
            let cursor = page["next_cursor"].clone();
            pages.push(page);
            if cursor.is_null() {
                return Ok(pages);
            }
            assert_ne!(arguments["cursor"], cursor, "the cursor did not move");
            arguments["cursor"] = cursor;
        }
    }

    /// The complete answer: all [`pages`](Self::pages), [joined](join_pages).
    pub fn call_all(&self, tool: &str, arguments: Value) -> Result<Value, ToolFailure> {
        self.pages(tool, arguments).map(join_pages)
    }

    /// Sends a tool call without waiting, so that several can be in flight.
    pub fn start_call(&self, tool: &str, arguments: Value) -> Pending<'_> {
        self.start("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Sends any request and waits for its `result`.
    pub fn request(&self, method: &str, params: Value) -> Result<Value, RpcError> {
        self.start(method, params).result()
    }

    /// Sends any request without waiting.
    pub fn start(&self, method: &str, mut params: Value) -> Pending<'_> {
        if self.opening == Opening::Stateless {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = json!(STATELESS_REVISION);
            meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
            meta["io.modelcontextprotocol/clientInfo"] = client_info();
        }
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let reply = match &self.link {
            Link::Stdio(link) => link.request(id, &request),
            Link::Http(link) => link.request(request.clone()),
        };
        Pending {
            client: self,
            id,
            request,
            reply,
        }
    }

    /// Sends a notification.
    pub fn notify(&self, method: &str, params: Value) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        match &self.link {
            Link::Stdio(link) => link.write(format!("{message}\n").as_bytes()),
            Link::Http(link) => link.notify(&message),
        }
    }

    /// Writes `bytes` to the server's stdin as they are. Replies come from
    /// [`next_message`](Self::next_message).
    pub fn send_raw(&self, bytes: impl AsRef<[u8]>) {
        self.child().write(bytes.as_ref());
    }

    /// Waits for the next message on stdout that no [`Pending`] request claims.
    pub fn next_message(&self) -> Value {
        let message = self.child().next_unclaimed();
        message.unwrap_or_else(|| self.give_up("no message came"))
    }

    /// What the server has written to stderr so far. After [`close`](Self::close), all of it.
    pub fn stderr(&self) -> String {
        self.child().stderr()
    }

    /// The time from sending a request to the last byte of its reply, summed over all so far.
    pub fn waited(&self) -> Duration {
        *self.waited.lock().unwrap()
    }

    /// The server's process id.
    pub fn process_id(&self) -> u32 {
        self.child().process_id()
    }

    /// Closes the server's stdin and waits for it to exit.
    pub fn close(&self) -> ExitStatus {
        self.child().close()
    }

    fn child(&self) -> &StdioLink {
        match &self.link {
            Link::Stdio(link) => link,
            Link::Http(_) => panic!("only a stdio client has a child process"),
        }
    }

    fn give_up(&self, reason: &str) -> ! {
        let Link::Stdio(link) = &self.link else {
            panic!("{reason}");
        };
        let stderr = link.stderr();
        let lines: Vec<_> = stderr.lines().collect();
        let end = lines[lines.len().saturating_sub(20)..].join("\n");
        panic!("{reason}\nthe server's stderr ends:\n{end}");
    }
}

impl Pending<'_> {
    /// The request's JSON-RPC id.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Tells the server that the reply is no longer wanted.
    pub fn cancel(self) {
        let params = json!({"requestId": self.id});
        self.client.notify("notifications/cancelled", params);
    }

    /// Waits for the reply.
    pub fn result(self) -> Result<Value, RpcError> {
        self.wait()
    }

    fn wait(&self) -> Result<Value, RpcError> {
        let reply = self.reply.recv_timeout(PATIENCE);
        let (mut reply, took) = reply.unwrap_or_else(|error| self.give_up(&error.to_string()));
        *self.client.waited.lock().unwrap() += took;
        match reply.get("error") {
            None => Ok(reply["result"].take()),
            Some(error) => Err(RpcError {
                code: error["code"].as_i64().unwrap(),
                message: text_of(&error["message"]),
            }),
        }
    }

    /// Waits for a tool's one text item. A JSON-RPC error panics.
    pub fn tool_text(self) -> Result<String, ToolFailure> {
        let result = self
            .wait()
            .unwrap_or_else(|error| self.give_up(&error.message));
        let [item] = result["content"].as_array().unwrap().as_slice() else {
            panic!("a result should hold one item: {result}");
        };
        let text = text_of(&item["text"]);
        if result["isError"] != true {
            return Ok(text);
        }
        let error = &serde_json::from_str::<Value>(&text).unwrap()["error"];
        Err(ToolFailure {
            code: text_of(&error["code"]),
            message: text_of(&error["message"]),
            hint: text_of(&error["hint"]),
        })
    }

    /// Waits for a tool's result and parses it.
    pub fn tool_result(self) -> Result<Value, ToolFailure> {
        Ok(serde_json::from_str(&self.tool_text()?).unwrap())
    }

    fn give_up(&self, reason: &str) -> ! {
        self.client
            .give_up(&format!("{reason}, for {}", self.request))
    }
}

fn client_info() -> Value {
    json!({"name": "gitward-testkit", "version": env!("CARGO_PKG_VERSION")})
}

fn text_of(value: &Value) -> String {
    let text = value.as_str();
    text.unwrap_or_else(|| panic!("expected a string, found {value}"))
        .to_owned()
}
