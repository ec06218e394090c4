//! The tool reference in docs/tools.

use std::fs;
use std::process::Output;

use gitward_testkit::Sandbox;

fn docs(sandbox: &Sandbox, options: &[&str]) -> Output {
    let mut xtask = sandbox.command(env!("CARGO_BIN_EXE_xtask"));
    xtask.args(["docs", "--no-build"]).args(options);
    xtask.output().unwrap()
}

#[test]
fn the_tool_reference_is_current() {
    let checked = docs(&Sandbox::new(), &["--check"]);
    let complaint = String::from_utf8_lossy(&checked.stderr);
    assert!(checked.status.success(), "{complaint}");
}

#[test]
fn a_stale_page_is_named_with_the_command_that_mends_it() {
    let sandbox = Sandbox::new();
    let write = || assert!(docs(&sandbox, &["--folder=pages"]).status.success());
    let check = || docs(&sandbox, &["--folder=pages", "--check"]);
    write();
    let page = sandbox.root().join("pages/sync-mcp.md");
    fs::write(&page, "outdated").unwrap();

    let refused = check();
    assert!(!refused.status.success());
    let complaint = String::from_utf8_lossy(&refused.stderr);
    assert!(
        complaint.contains("(sync-mcp.md): run `cargo xtask docs`"),
        "{complaint}"
    );
    assert_eq!(fs::read_to_string(&page).unwrap(), "outdated");

    write();
    assert!(check().status.success());
}
