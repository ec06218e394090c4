//! What an earlier release stored still opens. A fixture never changes: a new format gets a new one.

use std::collections::BTreeSet;
use std::fs;

use gitward_testkit::TestRepo;
use rusqlite::Connection;
use serde_json::Value;

use crate::fixture::{DATABASES, Site, versions};

const KEPT_TIP: &str = "51158301197e677b217147009e4902e1821225cf";

fn sites(name: &str, beside: &[&str]) -> Vec<Site> {
    let site = |fixture: &String| Site::with(&[beside, &[fixture]].concat());
    let sites: Vec<_> = versions(name).iter().map(site).collect();
    assert!(!sites.is_empty(), "{name} has no fixture");
    sites
}

/// A database's version, and the columns of its tables.
fn shape(site: &Site, name: &str) -> (u32, String) {
    let query = "SELECT user_version, group_concat(t.name || '.' || c.name || ' ' || c.type, ', '
            ORDER BY t.name, c.cid)
        FROM pragma_user_version, sqlite_schema t, pragma_table_info(t.name) c";
    let db = Connection::open(site.database(name)).unwrap();
    db.query_row(query, [], |row| row.try_into()).unwrap()
}

#[test]
fn each_version_of_each_database_has_a_fixture_that_upgrades_to_the_shape_of_a_new_one() {
    let new = Site::with(&["hooks"]);
    new.printed("workspace-mcp run local:greet");
    for (name, listing) in DATABASES {
        new.printed(listing);
        let current = shape(&new, name);
        let sites = sites(name, &[]);
        let advice = format!("add tests/fixtures/{name}-{}.txt", current.0);
        assert_eq!(sites.len(), current.0 as usize, "{advice}");
        for (site, version) in sites.iter().zip(1..) {
            assert_eq!(shape(site, name).0, version);
            site.printed(listing);
            assert_eq!(shape(site, name), current, "{name}-{version}");
        }
    }
}

#[test]
fn the_policy_and_the_history() {
    for site in sites("approval.db", &[]) {
        assert_eq!(site.printed("approval-mcp policy"), "off");
        let request = &site.listed("approval-mcp history --json")[0];
        assert_eq!(request["state"], "done");
        assert_eq!(request["preview"]["summary"], "Commit 2 files on main");
        assert_eq!(request["outcome"]["backup"], "0myeolk5000");
    }
}

#[test]
fn reports() {
    for site in sites("reports.db", &[]) {
        site.printed(
            r#"workspace-mcp call report_session_done {"worktreePath":".","summary":"New"}"#,
        );
        let reports = site.listed("workspace-mcp reports --json");
        assert_eq!(reports[0]["summary"], "New");
        assert_eq!(reports[1]["summary"], "Adds t");
        assert_eq!(reports[1]["branch"], "topic");
    }
}

#[test]
fn hooks_with_their_trust_and_their_runs() {
    for site in sites("hook-runs.db", &["hooks"]) {
        assert_eq!(site.printed("workspace-mcp run local:greet"), "hello");
        let runs = site.listed("workspace-mcp runs --json");
        assert_eq!(runs[1]["ranAt"], "2027-01-02T17:14:14.849Z");
        assert_eq!(runs[1]["stdoutSnippet"], "hello\n");
        site.printed(r#"workspace-mcp call create_worktree {"newBranch":"permitted"}"#);
    }
}

#[test]
fn a_registry_and_its_relay_give_back_a_kept_tip_and_go_on_syncing() {
    for site in sites("sync.db", &["relay"]) {
        assert_eq!(
            site.listed("sync-mcp list --json")[0]["lastStatus"],
            "success"
        );
        let first = &site.listed("sync-mcp logs --json")[2];
        assert_eq!(first["action"], "Registered the repository repo.");

        let mirror = TestRepo::init(site.repo.sandbox(), "mirror.git", &["--bare"]);
        site.repo.git(&["push", "--quiet", "../mirror.git", "main"]);
        let new = site.repo.commit_all("New");
        site.printed("sync-mcp sync");
        assert_eq!(mirror.git(&["rev-parse", "main"]), new);

        let kept = &site.listed("sync-mcp kept repo --json")[0];
        assert_eq!([&kept["id"], &kept["reason"]], [KEPT_TIP, "deleted"]);
        site.printed("sync-mcp restore repo gone --to .");
        assert_ne!(site.repo.git(&["branch", "--points-at", KEPT_TIP]), "");
        site.repo.git(&["fsck"]);
    }
}

#[test]
fn each_format_of_recovery_copy_has_a_fixture_that_restores() {
    let sites = sites("copy", &[]);
    for site in &sites {
        let repo = &site.repo;
        let copy = &site.listed("approval-mcp backups --json")[0];
        assert_eq!(copy["action"], "commit");
        site.printed(&format!(
            "approval-mcp restore --yes {}",
            copy["id"].as_str().unwrap()
        ));
        assert_eq!(repo.git(&["show", ":f"]), "staged");
        assert_eq!(repo.read("f"), b"edited\n");
        assert_eq!(repo.read("nötes"), b"idea\n");

        // The restore has taken a copy in today's format.
        let shelf = repo.path().join(".git/gitward/copies/0000000000000000");
        let formats = shelf.read_dir().unwrap().map(|file| {
            let manifest = fs::read(file.unwrap().path()).unwrap();
            serde_json::from_slice::<Value>(&manifest).unwrap()["format"].as_u64()
        });
        let newest = BTreeSet::from_iter(formats).pop_last().flatten();
        assert_eq!(newest, Some(sites.len() as u64), "add a fixture copy-N.txt");
    }
}

#[test]
fn a_trash_entry_restores() {
    let site = Site::with(&["trash"]);
    let entry = &site.listed("workspace-mcp trash --json")[0];
    let restore = format!("workspace-mcp restore {}", entry["id"].as_str().unwrap());
    let worktree = TestRepo::at(site.repo.sandbox(), site.printed(&restore));
    assert_eq!(
        worktree.git(&["log", "--format=%s", "main..topic"]),
        "On topic"
    );
    assert_eq!(
        worktree.git(&["status", "--short", "--branch"]),
        "## topic\nMM f"
    );
    assert_eq!(worktree.git(&["show", ":f"]), "staged");
    assert_eq!(worktree.read("f"), b"edited\n");
    assert_eq!(worktree.read(".env"), b"KEY=1\n");
    worktree.git(&["fsck"]);
}
