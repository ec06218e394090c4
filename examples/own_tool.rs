//! Serves a tool of one's own beside the read tools, until stdin ends.
//!
//! With `stdio` it speaks MCP there. With `http` it prints a URL and a bearer token.

#![allow(clippy::print_stdout, reason = "over HTTP, stdout is free")]

use std::net::TcpListener;
use std::path::Path;
use std::{env, io};

use gitward_core_git::tools::{on_repo, read_tools};
use gitward_core_git::{Access, GrepRequest, Repo};
use gitward_examples::{Result, Scratch};
use gitward_mcp_protocol::{Annotations, CallContext, Server, Tool};
use gitward_store::StateDir;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Deserialize, JsonSchema)]
struct Where {
    /// A file or folder. Default: everywhere.
    path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Todos {
    /// How many lines have one.
    count: usize,
}

fn count_todos(repo: &Repo, Where { path }: Where) -> gitward_core_git::Result<Todos> {
    let found = repo.grep(&GrepRequest {
        text: "TODO".into(),
        path,
        ..GrepRequest::default()
    })?;
    let count = found.matches.len();
    Ok(Todos { count })
}

fn main() -> Result {
    let scratch = Scratch::new()?;
    scratch.commit("plan.txt", "TODO: test\nTODO: ship\n", "Add a plan")?;

    // `on_repo` adds the argument `repo_path`, and confines it to the allowed folders.
    let access = Access::new(scratch.engine(), &[scratch.repo()])?;
    let about = "Count the TODO lines in tracked files.";
    let own = Tool::declare("count_todos", "Count TODOs", about, Annotations::READ)
        .handler_with(on_repo(&access, count_todos));
    let tools = read_tools(&access).with(own);

    // A tool can be tried with no transport.
    let answer = tools.call("count_todos", json!({}), &CallContext::default())?;
    assert_eq!(answer, r#"{"count":2}"#);

    let server = Server::new("todos", "1.0.0", tools);
    match env::args().nth(1).as_deref() {
        Some("stdio") => Ok(gitward_transport_stdio::serve(server)?),
        Some("http") => serve_http(server, &scratch.path("state")),
        _ => Err("name a transport: stdio or http".into()),
    }
}

fn serve_http(server: Server, state: &Path) -> Result {
    let token = StateDir::at(state)?.secret("token", "", 32)?;
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (address, path) = (listener.local_addr()?, gitward_transport_http::PATH);
    println!("http://{address}{path} {}", token.reveal()?);

    let accepts = move |presented: &str| token.matches(presented);
    let _until_dropped = gitward_transport_http::spawn(server, listener, accepts)?;
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
