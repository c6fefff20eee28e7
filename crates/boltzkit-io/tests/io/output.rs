//! Checking and replacing output files.

use std::fs;

use boltzkit_io::{check_output, write_atomic, write_network};

#[test]
fn bad_outputs_are_refused_and_nothing_is_left_behind() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("input"), "kept").unwrap();
    for (name, expected) in [
        ("./input", "also an input"),
        (".", "folder"),
        ("new/", "folder"),
        ("missing/a", "no folder"),
        ("input/a", "cannot write"),
    ] {
        let message = check_output(&path(name), &[&path("input")]).unwrap_err().to_string();
        assert!(message.contains(expected), "{name} gave: {message}");
    }
    check_output(&path("fine"), &[&path("input")]).unwrap();
    let network = boltzkit::Network::qubo(1, []).unwrap();
    let refusal = write_network(&path("a.doc"), &network, &crate::format("")).unwrap_err();
    assert!(refusal.to_string().contains(".qubo"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn writing_replaces_the_file_and_keeps_its_links_and_permissions() {
    use std::io::Read;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let mode = |name: &str| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    fs::write(path("plain"), "").unwrap();
    write_atomic(&path("file"), b"old").unwrap();
    assert_eq!(mode("file"), mode("plain"));

    fs::set_permissions(path("file"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink(path("file"), path("link")).unwrap();
    let (mut opened_before, mut old) = (fs::File::open(path("file")).unwrap(), String::new());
    write_atomic(&path("link"), b"new").unwrap();
    opened_before.read_to_string(&mut old).unwrap();
    assert_eq!(
        (old.as_str(), fs::read(path("file")).unwrap(), mode("file")),
        ("old", b"new".to_vec(), 0o640)
    );
    assert!(path("link").is_symlink());
    assert!(check_output(&path("link"), &[&path("file")]).is_err());
}
