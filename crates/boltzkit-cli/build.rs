//! Marks the browser test as ignored unless Chromium is installed, or `BOLTZKIT_BROWSER` names it.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_browser)");
    println!("cargo::rerun-if-env-changed=BOLTZKIT_BROWSER");
    let is_installed = || {
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .any(|folder| folder.join("chromium").is_file())
    };
    if env::var_os("BOLTZKIT_BROWSER").is_some() || is_installed() {
        println!("cargo::rustc-cfg=has_browser");
    }
}
