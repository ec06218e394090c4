//! A workspace's endpoint, switched and moved while it serves.

use std::net::{TcpListener, TcpStream};

use gitward_console::workspace::EndpointSwitch;
use gitward_core_git::Engine;
use gitward_mcp_protocol::{Server, ToolSet};
use gitward_store::StateDir;
use gitward_testkit::{McpClient, Opening, TestRepo};
use gitward_worktree_hooks::{ServerState, Workspace, endpoint_url};

fn switch(workspace: &Workspace) -> gitward_worktree_hooks::Result<EndpointSwitch> {
    EndpointSwitch::new(workspace, || Server::new("test", "1", ToolSet::default()))
}

fn workspace(repo: &TestRepo) -> Workspace {
    let state = StateDir::at(repo.sandbox().state()).unwrap();
    Workspace::discover(Engine::default(), state, repo.path()).unwrap()
}

#[track_caller]
fn assert_serves_on(workspace: &Workspace, port: u16) {
    let ServerState::Listening { url, token } = workspace.server_state().unwrap() else {
        panic!("it is not listening");
    };
    assert_eq!(url, endpoint_url(port));
    let client = McpClient::http(&url, &token, Opening::Handshake);
    assert!(client.tools().is_empty());
}

#[test]
fn it_goes_off_and_on_again_and_stays_the_only_server() {
    let repo = TestRepo::base();
    let workspace = workspace(&repo);
    let only = switch(&workspace).unwrap();
    let port = only.turn_on_at(0).unwrap().port;
    assert_serves_on(&workspace, port);

    only.turn_off();
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
    assert_eq!(workspace.server_state().unwrap(), ServerState::SwitchedOff);
    assert_eq!(switch(&workspace).err().unwrap().code(), "already_serving");
    let port = only.set_port(0).unwrap();
    assert_eq!((only.listening(), workspace.port().unwrap()), (None, port));

    assert_serves_on(&workspace, only.turn_on().unwrap().port);
    drop(only);
    assert_eq!(workspace.server_state().unwrap(), ServerState::Stopped);
}

#[test]
fn a_busy_port_leaves_the_old_one_serving() {
    let repo = TestRepo::base();
    let workspace = workspace(&repo);
    let switch = switch(&workspace).unwrap();
    let old = switch.turn_on_at(0).unwrap().port;
    let other_program = TcpListener::bind("127.0.0.1:0").unwrap();
    let refused = switch.set_port(other_program.local_addr().unwrap().port());
    assert_eq!(refused.unwrap_err().code(), "port_unavailable");
    assert_eq!(switch.set_port(old).unwrap(), old);
    assert_serves_on(&workspace, old);

    assert_serves_on(&workspace, switch.set_port(0).unwrap());
    assert!(TcpStream::connect(("127.0.0.1", old)).is_err());
}

#[test]
fn onlookers_never_take_each_other_for_the_server() {
    let repo = TestRepo::base();
    let workspace = workspace(&repo);
    switch(&workspace).unwrap().turn_on_at(0).unwrap();
    let look = || (0..200).all(|_| workspace.server_state().unwrap() == ServerState::Stopped);
    std::thread::scope(|scope| {
        for onlooker in [(); 4].map(|()| scope.spawn(look)) {
            assert!(onlooker.join().unwrap());
        }
    });
}
