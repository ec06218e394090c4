//! Clients' files, as people really keep them.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

#[cfg(unix)]
mod disk;
mod editing;
mod shapes;

use std::fs;
use std::path::Path;

use gitward_client_config::{Client, Clients, ConfigFile, Entry, Git, GitFault, Home, Launch};
use gitward_testkit::Sandbox;

/// The tests of `gitward-core-git` cover files inside repositories.
struct NoRepositories;

impl Git for NoRepositories {
    fn tracks(&self, _: &Path) -> Result<bool, GitFault> {
        Ok(false)
    }

    fn exclude(&self, _: &Path) -> Result<(), GitFault> {
        Ok(())
    }
}

/// One client's user-level file in a new home folder.
struct Rig {
    #[cfg_attr(not(unix), allow(dead_code))]
    sandbox: Sandbox,
    clients: Clients,
    file: ConfigFile,
}

impl Rig {
    fn new(client: Client) -> Self {
        let sandbox = Sandbox::new();
        let clients = Clients::new(Home::at(sandbox.home()), NoRepositories);
        let file = client.user_file(clients.home());
        fs::create_dir_all(file.path().parent().unwrap()).unwrap();
        Self {
            sandbox,
            clients,
            file,
        }
    }

    fn with(client: Client, content: impl AsRef<[u8]>) -> Self {
        let rig = Self::new(client);
        fs::write(rig.file.path(), content).unwrap();
        rig
    }

    fn put(&self, entry: &Entry) -> bool {
        self.clients.put(&self.file, entry).unwrap()
    }

    fn remove(&self) -> bool {
        self.clients.remove(&self.file, "ours").unwrap()
    }

    fn text(&self) -> String {
        fs::read_to_string(self.file.path()).unwrap()
    }
}

fn stdio(args: &[&str]) -> Entry {
    let args = args.iter().map(ToString::to_string).collect();
    Entry::stdio(
        "ours",
        Launch {
            command: "/bin/ours".into(),
            args,
            ..Launch::default()
        },
    )
}

fn http(token: &str) -> Entry {
    Entry::http("ours", "http://127.0.0.1:45983/mcp", token)
}
