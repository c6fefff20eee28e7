//! Lets the tests that need an adapter show as ignored where none is named.

fn main() {
    println!("cargo::rerun-if-env-changed=BOLTZKIT_ADAPTER");
    println!("cargo::rustc-check-cfg=cfg(has_adapter)");
    if std::env::var_os("BOLTZKIT_ADAPTER").is_some_and(|number| !number.is_empty()) {
        println!("cargo::rustc-cfg=has_adapter");
    }
}
