//! Marks the tests on published instances as ignored unless `BOLTZKIT_DATA` names their folder.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_data)");
    println!("cargo::rerun-if-env-changed=BOLTZKIT_DATA");
    if std::env::var_os("BOLTZKIT_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=has_data");
    }
}
