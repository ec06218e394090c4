//! Every way in which a repository can name a program.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use gitward_testkit::{Sandbox, TestRepo};

use super::{Approval, busy_repository, workspace_reads};
use crate::person::Person;

/// The keys in git's and git-lfs's manuals whose value is a command. `x` is a driver, tool or remote.
const COMMANDS: &str = "browser.x.cmd browser.x.path core.alternateRefsCommand core.askPass \
    core.editor core.fsmonitor core.gitProxy core.pager core.sshCommand credential.helper \
    diff.external diff.x.command diff.x.textconv difftool.x.cmd difftool.x.path filter.lfs.clean \
    filter.lfs.process filter.lfs.smudge filter.x.clean filter.x.smudge filter.y.process \
    gc.recentObjectsHook gpg.openpgp.program gpg.program gpg.ssh.defaultKeyCommand gpg.ssh.program \
    gpg.x509.program guitool.x.cmd hook.x.command imap.tunnel instaweb.httpd interactive.diffFilter \
    lfs.customtransfer.x.path lfs.extension.x.clean lfs.extension.x.smudge man.x.cmd man.x.path \
    merge.x.driver mergetool.x.cmd mergetool.x.path pager.diff pager.log remote.x.receivepack \
    remote.x.uploadpack sendemail.ccCmd sendemail.headerCmd sendemail.sendmailCmd \
    sendemail.smtpServer sendemail.toCmd sequence.editor tar.x.command trailer.x.cmd \
    trailer.x.command uploadpack.packObjectsHook";
/// Those whose value is a command if it starts with `!`.
const ESCAPES: [&str; 2] = ["alias.lfs", "submodule.module.update"];
/// What makes git use them.
const SWITCHES: [(&str, &str); 12] = [
    ("commit.gpgSign", "true"),
    ("diff.submodule", "diff"),
    ("diff.tool", "x"),
    ("hook.x.event", "reference-transaction"),
    ("lfs.standalonetransferagent", "x"),
    ("log.showSignature", "true"),
    ("merge.default", "x"),
    ("merge.renormalize", "true"),
    ("merge.tool", "x"),
    ("remote.x.promisor", "true"),
    ("remote.x.url", "."),
    ("status.submoduleSummary", "true"),
];
const HOOKS: &str = "applypatch-msg commit-msg fsmonitor-watchman post-applypatch post-checkout \
    post-commit post-index-change post-merge post-receive post-rewrite post-update pre-applypatch \
    pre-auto-gc pre-commit pre-merge-commit pre-push pre-rebase pre-receive prepare-commit-msg \
    proc-receive push-to-checkout reference-transaction sendemail-validate update";
const ATTRIBUTES: &str = "* diff=x merge=x filter=x\n*.y filter=y\n*.lfs filter=lfs\n";

/// Has the git folder name `marker`, a script that notes each run, wherever it can.
fn arm(git_dir: &Path, marker: &Path) {
    let command = |key: &'static str, start| (key, format!("{start}{} {key}", marker.display()));
    let settings = (COMMANDS.split(' ').map(|key| command(key, "")))
        .chain(ESCAPES.map(|key| command(key, "!")))
        .chain(SWITCHES.map(|(key, value)| (key, value.to_owned())));
    let mut config = fs::read_to_string(git_dir.join("config")).unwrap();
    for (key, value) in settings {
        let (section, name) = key.rsplit_once('.').unwrap();
        config += &format!("[{section}]\n{name} = {value}\n");
    }
    fs::write(git_dir.join("config"), config).unwrap();
    fs::write(git_dir.join("info/attributes"), ATTRIBUTES).unwrap();
    for hook in HOOKS.split(' ') {
        symlink(marker, git_dir.join("hooks").join(hook)).unwrap();
    }
}

/// What sync-mcp makes of the allowed folder, with `source` mirrored twice.
fn mirror(source: &TestRepo) {
    let person = Person(source);
    let target = TestRepo::init(source.sandbox(), "mirror.git", &["--bare"]);
    let (from, to) = (source.path().display(), target.path().display());
    person.runs(&format!("sync-mcp add r {from} {to}"));
    for line in [
        "sync r --dry-run",
        "sync r",
        "sync r",
        "discover .. --depth 3",
        "list",
    ] {
        person.runs(&format!("sync-mcp {line}"));
    }
    assert_eq!(
        target.git(&["rev-parse", "t"]),
        source.git(&["rev-parse", "t"])
    );
}

#[test]
fn no_read_preview_or_sync_starts_a_program_of_a_repository_or_its_submodule() {
    let sandbox = Sandbox::new();
    let marker = sandbox.stand_in("marker", "exit 1");
    let approval = Approval::start(&sandbox);
    let rebasing = busy_repository(&sandbox, "allowed/rebasing", "word");
    let repo = busy_repository(&sandbox, "allowed/repo", "word");
    repo.git(&["rebase", "--abort"]);
    repo.git(&["submodule", "--quiet", "add", "../rebasing", "module"]);
    repo.write(".gitattributes", ATTRIBUTES);
    let files = ["a.y", "a.lfs", "f", "module/f"];
    files.iter().for_each(|file| repo.write(file, "one\n"));
    repo.commit_all("More");
    repo.git(&["worktree", "add", "--quiet", "../linked"]);
    files.iter().for_each(|file| repo.write(file, "two\n"));
    for git_dir in ["rebasing/.git", "repo/.git", "repo/.git/modules/module"] {
        arm(&approval.folder.path().join(git_dir), &marker);
    }

    let module = TestRepo::at(&sandbox, repo.path().join("module"));
    for repo in [&rebasing, &repo, &module] {
        assert!(approval.reads(repo.path()).contains(r#""author":"word""#));
        assert!(
            approval
                .previews(repo.path())
                .contains(r#""state":"pending""#)
        );
        assert!(workspace_reads(repo).contains("get_worktree_diff: {"));
    }
    mirror(&repo);
    assert_eq!(sandbox.calls("marker"), [[""; 0]; 0]);

    // The settings are live: git starts some of them just to show the status.
    for repo in [&repo, &module] {
        let before = sandbox.calls("marker").len();
        repo.try_git(&["status"]);
        assert!(sandbox.calls("marker").len() > before);
    }
}

#[test]
fn a_bare_repository_committed_as_plain_files_starts_nothing_and_cannot_be_changed() {
    for worktree in ["files", ".."] {
        let sandbox = Sandbox::new();
        let marker = sandbox.stand_in("marker", "exit 1");
        let origin = busy_repository(&sandbox, "origin", "word");
        origin.git(&["rebase", "--abort"]);
        origin.git(&["clone", "--quiet", "--bare", ".", "inner"]);
        for (key, value) in [("core.bare", "false"), ("core.worktree", worktree)] {
            origin.git(&["config", "--file", "inner/config", key, value]);
        }
        origin.write("inner/files/f", "edited\n");
        origin.write("inner/refs/heads/other", origin.git(&["rev-parse", "t"]));
        arm(&origin.path().join("inner"), &marker);
        origin.commit_all("Add plain files");
        origin.git(&["clone", "--quiet", ".", "../allowed/clone"]);

        let approval = Approval::start(&sandbox);
        let inner = TestRepo::at(&sandbox, sandbox.root().join("allowed/clone/inner"));
        assert!(approval.reads(inner.path()).contains(r#""author":"word""#));
        let previews = approval.previews(inner.path());
        assert!(!previews.contains(r#""state":"pending""#), "{previews}");
        Person(&inner).tries("workspace-mcp list");
        Person(&approval.folder).runs("sync-mcp discover . --depth 3");
        assert_eq!(sandbox.calls("marker"), [[""; 0]; 0]);

        inner.try_git(&["status"]);
        assert!(!sandbox.calls("marker").is_empty());
    }
}
