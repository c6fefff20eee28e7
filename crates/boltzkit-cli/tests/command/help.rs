//! The help pages and the completion scripts.

use crate::{Folder, assert_has};

/// The indented lines below the heading that begins with `heading`.
fn section<'a>(page: &'a str, heading: &str) -> Vec<&'a str> {
    let below = page.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    below.map_while(|line| line.strip_prefix("  ")).collect()
}

fn subcommands() -> Vec<String> {
    let page = Folder::new().text("--help");
    let names = section(&page, "Commands:").into_iter().filter_map(|line| line.split(' ').next());
    let names: Vec<String> = names.filter(|name| !["", "help"].contains(name)).map(String::from).collect();
    assert!(names.len() > 10, "{names:?}");
    names
}

#[test]
fn each_page_has_examples_that_run_in_a_fresh_folder() {
    for name in subcommands().into_iter().chain([String::new()]) {
        let folder = Folder::with_examples();
        let page = folder.text(&format!("{name} --help"));
        let examples = section(&page, "Example");
        assert!(examples.iter().any(|line| line.starts_with(&format!("boltzkit {name}"))), "{name} has none");
        examples.into_iter().for_each(|line| drop(folder.shell(line)));
    }
}

#[test]
fn each_shell_gets_every_subcommand() {
    let (folder, names) = (Folder::new(), subcommands());
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = folder.text(&format!("completions {shell}"));
        names.iter().map(String::as_str).chain(["hot-rule"]).for_each(|word| assert_has(&script, word));
    }
    folder.refuses("completions dos", "powershell");
}

#[test]
fn bash_completes_subcommands_options_and_choices() {
    let folder = Folder::new();
    folder.write("script", &folder.text("completions bash"));
    for (typed, expected) in
        [("sol", "solve"), ("solve --swe", "--sweeps"), ("solve --method hop", "hopfield")]
    {
        let line = format!(
            "source ./script; COMP_WORDS=(boltzkit {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _boltzkit boltzkit ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        assert_eq!(folder.shell(&format!("bash -c '{line}'")).trim(), expected);
    }
}
