//! Runs that are disturbed from outside.

use crate::Folder;

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for arguments in [
        "solve triangle",
        "sample triangle -o -",
        "completions zsh",
        "convert large -o - --to coo",
        "solve large --reads 500 --sweeps 1 --json",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.process(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
    }
}

/// These learn from `/proc` when the run has begun, where a sleep would be a guess.
#[cfg(target_os = "linux")]
mod interrupts {
    use std::process::{Child, Command, Output, Stdio};
    use std::time::Duration;

    use serde_json::Value;

    use crate::{Folder, assert_has, checked_cut};

    const SIGINT_BIT: u64 = 1 << 1;

    fn begin(folder: &Folder, options: &str) -> Child {
        let mut process = folder.process(&format!("solve large --method anneal --time 100 {options}"));
        process.env("TMPDIR", folder.path(""));
        let mut child = process.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while !catches_interrupts(&child) {
            assert_eq!(child.try_wait().unwrap(), None, "the command ended before its run began");
            std::thread::sleep(Duration::from_millis(5));
        }
        child
    }

    fn catches_interrupts(child: &Child) -> bool {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & SIGINT_BIT != 0
    }

    fn signal(child: &Child, name: &str) {
        let sent = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
        assert!(sent.unwrap().success());
    }

    fn interrupt(child: Child) -> Output {
        signal(&child, "INT");
        child.wait_with_output().unwrap()
    }

    #[test]
    fn ctrl_c_prints_and_saves_the_best_so_far() {
        let folder = Folder::new();
        let output = interrupt(begin(&folder, "--json -o best.json"));
        assert_eq!(output.status.code(), Some(130));
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(result["stop"], "interrupted");
        checked_cut(&result);
        assert_eq!(folder.read("best.json").as_bytes(), output.stdout);
    }

    /// The run is paused for the minute, so it costs no processor time.
    #[test]
    #[ignore = "takes a minute"]
    fn a_killed_run_has_saved_its_best_and_that_is_no_worse_than_its_start() {
        let folder = Folder::new();
        let start = checked_cut(&folder.json("solve large --sweeps 1000 -o best.json"));
        let mut child = begin(&folder, "--temperatures 100 --start best.json -o best.json");
        std::thread::sleep(Duration::from_secs(1));
        signal(&child, "STOP");
        std::thread::sleep(Duration::from_secs(60));
        signal(&child, "CONT");
        // Only a run that has ended has a stop reason.
        while folder.read("best.json").contains("stop") {
            assert_eq!(child.try_wait().unwrap(), None, "the run ended with no save on its way");
            std::thread::sleep(Duration::from_millis(20));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(checked_cut(&serde_json::from_str(&folder.read("best.json")).unwrap()) >= start);
    }

    #[test]
    fn a_failed_save_still_prints_the_whole_solution() {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("results")).unwrap();
        let child = begin(&folder, "-o results/best.json");
        std::fs::remove_dir(folder.path("results")).unwrap();
        let output = interrupt(child);
        assert_eq!(output.status.code(), Some(2));
        assert_has(&String::from_utf8_lossy(&output.stderr), "best.json");
        let summary = String::from_utf8(output.stdout).unwrap();
        let values = summary.lines().find_map(|line| line.strip_prefix("solution")).unwrap();
        assert_eq!(values.split_whitespace().count(), crate::LARGE_NODES);
    }
}
