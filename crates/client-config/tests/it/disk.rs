//! Modes, symlinks and writers at the same moment.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use gitward_client_config::{Client, Entry};

use crate::{Rig, http, stdio};

#[test]
fn only_a_secret_changes_the_mode() {
    let rig = Rig::with(Client::Claude, "{}");
    let set_mode =
        |mode| fs::set_permissions(rig.file.path(), Permissions::from_mode(mode)).unwrap();
    let metadata = || fs::metadata(rig.file.path()).unwrap();
    set_mode(0o664);
    rig.put(&stdio(&[]));
    assert_eq!(metadata().mode() & 0o777, 0o664);
    rig.put(&http("token"));
    assert_eq!(metadata().mode() & 0o777, 0o600);

    let written = metadata().ino();
    rig.put(&http("token"));
    assert_eq!(metadata().ino(), written);

    set_mode(0o644);
    rig.put(&http("token"));
    assert_eq!(metadata().mode() & 0o777, 0o600);
}

#[test]
fn a_symlink_stays_one_even_if_it_dangles() {
    let rig = Rig::new(Client::Codex);
    symlink("../../elsewhere/new/codex.toml", rig.file.path()).unwrap();
    rig.put(&http("token"));
    let target = rig.sandbox.home().join("../elsewhere/new/codex.toml");
    assert!(
        fs::read_to_string(&target)
            .unwrap()
            .contains("Bearer token")
    );
    rig.remove();
    assert!(rig.file.path().is_symlink());
    assert_eq!(fs::read_to_string(target).unwrap(), "");
}

#[test]
fn a_symlink_loop_or_a_folder_is_an_error() {
    let rig = Rig::new(Client::Cursor);
    symlink("mcp.json", rig.file.path()).unwrap();
    assert_eq!(
        rig.clients.put(&rig.file, &stdio(&[])).unwrap_err().code(),
        "io"
    );
    fs::remove_file(rig.file.path()).unwrap();
    fs::create_dir(rig.file.path()).unwrap();
    assert_eq!(
        rig.clients.put(&rig.file, &stdio(&[])).unwrap_err().code(),
        "io"
    );
}

#[test]
fn servers_that_connect_at_once_all_get_in() {
    let rig = Rig::new(Client::Gemini);
    let entries = Vec::from_iter((0..8).map(|n| Entry {
        name: format!("server-{n}"),
        ..stdio(&[])
    }));
    std::thread::scope(|scope| {
        for entry in &entries {
            scope.spawn(|| rig.put(entry));
        }
    });
    assert!(
        entries
            .iter()
            .all(|entry| rig.file.is_current(entry).unwrap())
    );
}
