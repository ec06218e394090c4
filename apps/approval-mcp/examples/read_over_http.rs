//! Embeds the read tools in a program of its own, and serves them over loopback HTTP.
//!
//! `cargo run --example read_over_http -- FOLDER` prints the endpoint and a new bearer token.

use std::error::Error;
use std::net::TcpListener;
use std::path::PathBuf;

use gitward_cli_kit::print_line;
use gitward_core_git::tools::read_tools;
use gitward_core_git::{Access, Engine, EngineOptions};
use gitward_mcp_protocol::Server;
use gitward_transport_http::{PATH, Shutdown, serve};
use subtle::ConstantTimeEq;

fn main() -> Result<(), Box<dyn Error>> {
    let folders: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if folders.is_empty() {
        return Err("name the folders whose repositories may be read".into());
    }
    let access = Access::new(Engine::new(EngineOptions::default()), &folders)?;
    let server = Server::new("reads", env!("CARGO_PKG_VERSION"), read_tools(&access));

    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| error.to_string())?;
    let token = hex::encode(secret);
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let line = format!("http://{}{PATH} {token}", listener.local_addr()?);
    print_line(line).map_err(|_| "cannot print the endpoint")?;

    let accepts = move |presented: &str| presented.as_bytes().ct_eq(token.as_bytes()).into();
    Ok(serve(server, listener, accepts, &Shutdown::default())?)
}
