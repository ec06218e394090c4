//! Starting a coding agent with servers that it has for that run only.

mod codex;
mod gemini;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gitward_client_config::{Client, Entry, json_of};
use gitward_host::{Access, FileLock, Program, find_program, write_atomic};
use gitward_store::StateDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::Failure;

/// A coding agent that is installed, and that runs in a terminal.
#[derive(Debug)]
pub struct Agent {
    client: Client,
    program: PathBuf,
}

impl Agent {
    /// Finds `claude`, `codex` or `gemini` on `PATH`.
    pub fn find(name: &str) -> Result<Self, Failure> {
        let launchable = [Client::Claude, Client::Codex, Client::Gemini];
        let Some(client) = launchable.into_iter().find(|it| it.name() == name) else {
            let hint = "Name claude, codex or gemini. For any other client, use `connect`.";
            return Err(Failure::usage(format!("cannot launch {name:?}")).hint(hint));
        };
        let program = find_program(name).ok_or_else(|| {
            let hint = format!("Install {}, or add its folder to PATH.", client.title());
            Failure::new(format!("the program `{name}` was not found")).hint(hint)
        })?;
        Ok(Self { client, program })
    }

    /// Which one it is.
    pub fn client(&self) -> Client {
        self.client
    }

    /// Gives it the terminal, `servers` and `args`, and ends this process with its exit code. `held`
    /// stays taken until then. No token goes in an argument, and no file of the user's is written.
    pub fn take_over(
        &self,
        state: &StateDir,
        servers: &[Entry],
        args: &[OsString],
        held: &FileLock,
    ) -> Result<(), Failure> {
        let folder = self.own_folder(state, servers)?;
        let turn = FileLock::acquire(&folder.join("preparing.lock"))
            .map_err(Failure::io("use the state folder"))?;
        let program = Program::new(&self.program);
        let program = match self.client {
            Client::Codex => codex::with_servers(program, servers),
            Client::Gemini => gemini::with_servers(program, servers, &folder)?,
            _ => {
                let file = folder.join("mcp.json");
                write_private(&file, &json_of(self.client, servers))?;
                // As two words, the option would also take a prompt that follows it.
                let mut option = OsString::from("--mcp-config=");
                option.push(file);
                program.arg(option)
            }
        };
        drop(turn);
        // Where this process stays, Ctrl-C is meant for the agent alone.
        #[cfg(not(unix))]
        crate::on_termination(|| {})?;
        let status = (program.args(args).hand_over(held))
            .map_err(|error| Failure::new(&error).hint(error.hint()))?;
        std::process::exit(status.code().unwrap_or(1))
    }

    /// A private folder, shared only by runs from the same place that may use the same repositories.
    fn own_folder(&self, state: &StateDir, servers: &[Entry]) -> Result<PathBuf, Failure> {
        let here = env::current_dir().map_err(Failure::io("find the current folder"))?;
        let launches = servers.iter().filter_map(Entry::launch);
        let words = launches
            .flat_map(|launch| &launch.args)
            .map(String::as_bytes);
        let words: Vec<_> = words.chain([here.as_os_str().as_encoded_bytes()]).collect();
        let name = format!("launched/{}-{:016x}", self.client, xxh3_64(&words.join(&0)));
        (state.folder(name)).map_err(|error| Failure::new(&error).hint(error.hint()))
    }
}

/// Writes a file that may hold a token.
fn write_private(file: &Path, text: &str) -> Result<(), Failure> {
    write_atomic(file, text.as_bytes(), Access::OwnerOnly)
        .map_err(Failure::io(format_args!("write {}", file.display())))
}
