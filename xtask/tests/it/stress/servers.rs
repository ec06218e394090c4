//! The servers, started for one repository.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Stdio};
use std::thread;

use gitward_testkit::{McpClient, Opening, Sandbox, TestRepo, binary};

/// `approval-mcp` on stdio, allowed the whole sandbox.
pub fn reader(repo: &TestRepo) -> McpClient {
    let mut server = repo.sandbox().command(binary("approval-mcp"));
    server.arg("--allow").arg(repo.sandbox().root());
    server.current_dir(repo.path());
    McpClient::stdio(server, Opening::Handshake)
}

/// `workspace-mcp serve`, ended on drop.
pub struct Served {
    child: Child,
    url: String,
    token: String,
}

impl Served {
    pub fn start(repo: &TestRepo) -> Self {
        let command = |arguments: &[&str]| {
            let mut command = repo.sandbox().command(binary("workspace-mcp"));
            command.args(arguments).current_dir(repo.path());
            command
        };
        let token = String::from_utf8(command(&["token"]).output().unwrap().stdout).unwrap();
        let mut serve = command(&["serve", "--port", "0"]);
        serve.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = serve.spawn().unwrap();
        let (mut printed, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        printed.read_line(&mut line).unwrap();
        thread::spawn(move || io::copy(&mut printed, &mut io::sink()));
        Self {
            child,
            url: line.strip_prefix("Endpoint: ").unwrap().trim().to_owned(),
            token: token.trim().to_owned(),
        }
    }

    pub fn client(&self, opening: Opening) -> McpClient {
        McpClient::http(&self.url, &self.token, opening)
    }

    pub fn process_id(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// `workspace-mcp` on stdio, with every permission.
pub fn workspace(repo: &TestRepo) -> McpClient {
    let mut server = repo.sandbox().command(binary("workspace-mcp"));
    server.args(["stdio", "--permit", "worktrees,edit-hooks,run-hooks"]);
    server.current_dir(repo.path());
    McpClient::stdio(server, Opening::Handshake)
}

/// `sync-mcp` on stdio.
pub fn mirrorer(sandbox: &Sandbox) -> McpClient {
    let command = || sandbox.command(binary("sync-mcp"));
    let key = String::from_utf8(command().arg("key").output().unwrap().stdout).unwrap();
    let mut server = command();
    server.arg("mcp").env("GIT_REPO_SYNC_API_KEY", key.trim());
    McpClient::stdio(server, Opening::Handshake)
}
