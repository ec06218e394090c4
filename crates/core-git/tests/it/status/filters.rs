//! Files that are converted on their way into the index.

use gitward_core_git::ChangeStatus;
use gitward_testkit::TestRepo;

use super::Live;

fn with_attributes(attributes: &str) -> Live {
    let live = Live::new(TestRepo::empty());
    live.write(".gitattributes", attributes);
    live
}

#[test]
fn touched_files_are_compared_after_conversion() {
    let live = with_attributes(
        "[attr]dos text eol=crlf\ncrlf dos\nid ident\nwide working-tree-encoding=UTF-16LE\nauto text=auto\nraw text binary\n",
    );
    let files = [
        ("auto", "a\r\n"),
        ("crlf", "a\r\n"),
        ("id", "$Id: 123 $\n"),
        ("raw", "a\r\n"),
        ("wide", "a\0\n\0"),
    ];
    for (path, content) in files {
        live.write(path, content);
    }
    live.commit_all("files");
    for (path, _) in files {
        live.set_modified(path, 0);
    }
    live.expect(&[]);
    live.write(
        ".git/info/attributes",
        "* -text -ident !working-tree-encoding\n",
    );
    live.expect(&[" M auto", " M crlf", " M id", " M wide"]);
}

#[test]
fn a_file_committed_with_crlf_keeps_it_under_autocrlf() {
    let live = with_attributes("");
    live.commit_file("dos", "a\r\n", "dos");
    live.run("config core.autocrlf true");
    live.set_modified("dos", 0);
    live.expect(&[]);
    live.write(".git/info/attributes", "dos text\n");
    live.expect(&[" M dos"]);
}

#[test]
fn an_lfs_file_is_compared_with_its_pointer() {
    let live = with_attributes("big filter=lfs -text\n");
    let oid = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 5\n");
    live.commit_file("big", &pointer, "pointer");
    live.set_modified("big", 0);
    live.expect(&[]);
    // A fresh entry records no size, as if LFS had not yet checked the file out.
    live.run("read-tree HEAD");
    live.write("big", "hello");
    assert_eq!(live.ours(), [""; 0]);
    live.write("big", "jello");
    assert_eq!(live.ours(), [" M big"]);
}

#[test]
fn another_filter_is_flagged_and_never_started() {
    let live = with_attributes("f filter=spy\nunset filter=nothing\n");
    live.write("unset", "text\n");
    live.commit_file("f", "text\n", "f");
    live.git(&["config", "filter.spy.clean", "touch started; cat"]);
    live.git(&["config", "core.fsmonitor", "touch started"]);
    assert_eq!(live.ours(), [""; 0]);
    live.set_modified("f", 0);
    live.set_modified("unset", 0);
    let unstaged = live.status().unstaged;
    let found: Vec<_> = (unstaged.iter().map(|c| (c.path.to_string(), c.status))).collect();
    assert_eq!(found, [("f".to_owned(), ChangeStatus::MaybeModified)]);
    assert!(!live.path().join("started").exists());
}
