use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use gitward_host::{Access, FileLock, resolve_folder, resolve_path, write_atomic};
use tempfile::tempdir;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_write_goes_through_a_symlink_even_a_dangling_one() {
    let dir = tempdir().unwrap();
    let link = dir.path().join("link");
    symlink("real", &link).unwrap();
    for content in ["first", "second"] {
        write_atomic(&link, content.as_bytes(), Access::Unchanged).unwrap();
        assert!(link.is_symlink());
        assert_eq!(
            fs::read_to_string(dir.path().join("real")).unwrap(),
            content
        );
    }
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
}

#[test]
fn a_write_keeps_or_narrows_permissions() {
    let dir = tempdir().unwrap();
    let file = dir.path().join("file");
    fs::write(&file, "").unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o750)).unwrap();
    write_atomic(&file, b"a", Access::Unchanged).unwrap();
    assert_eq!(mode(&file), 0o750);
    write_atomic(&file, b"b", Access::OwnerOnly).unwrap();
    assert_eq!(mode(&file), 0o600);
}

#[test]
fn a_lock_excludes_others_until_it_is_dropped() {
    let dir = tempdir().unwrap();
    let path = dir.path().join("lock");
    let lock = FileLock::acquire(&path).unwrap();
    assert!(FileLock::try_acquire(&path).unwrap().is_none());
    drop(lock);
    assert!(FileLock::try_acquire(&path).unwrap().is_some());
}

#[test]
fn every_spelling_of_a_folder_resolves_alike() {
    let dir = tempdir().unwrap();
    let root = resolve_folder(dir.path()).unwrap();
    let real = root.join("real");
    fs::create_dir(&real).unwrap();
    symlink(&real, root.join("link")).unwrap();
    assert_eq!(resolve_folder(&root.join("link/")).unwrap(), real);
    assert!(resolve_folder(&root.join("link/new")).is_err());
    let roundabout = root.join("missing/../link/new");
    assert_eq!(resolve_path(&roundabout).unwrap(), real.join("new"));
}
