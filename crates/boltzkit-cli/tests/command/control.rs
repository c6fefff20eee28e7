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
    use std::io::Read;
    use std::process::{Child, Command, Output, Stdio};
    use std::time::Duration;

    use serde_json::Value;

    use crate::{Folder, assert_has, checked_cut};

    const SIGNALS: [(&str, i32); 3] = [("INT", 130), ("TERM", 143), ("HUP", 129)];
    /// The command catches SIGINT last of the three.
    const SIGINT_BIT: u64 = 1 << 1;
    const SIGHUP_BIT: u64 = 1;
    const LONG_SOLVE: &str = "solve large --method anneal --time 100";

    fn begin(folder: &Folder, options: &str) -> Child {
        begin_process(folder, folder.process(&format!("{LONG_SOLVE} {options}")).stdout(Stdio::piped()))
    }

    fn begin_process(folder: &Folder, process: &mut Command) -> Child {
        let mut child = process.env("TMPDIR", folder.path("")).stderr(Stdio::piped()).spawn().unwrap();
        while signal_mask(&child, "SigCgt:") & SIGINT_BIT == 0 {
            assert_eq!(child.try_wait().unwrap(), None, "the command ended before its run began");
            std::thread::sleep(Duration::from_millis(5));
        }
        child
    }

    fn signal_mask(child: &Child, field: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap()
    }

    fn signal(child: &Child, name: &str) {
        let sent = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
        assert!(sent.unwrap().success());
    }

    fn end_with(child: Child, name: &str) -> Output {
        signal(&child, name);
        child.wait_with_output().unwrap()
    }

    #[test]
    fn each_signal_prints_and_saves_the_best_so_far() {
        for (name, code) in SIGNALS {
            let folder = Folder::new();
            let output = end_with(begin(&folder, "--json -o best.json"), name);
            assert_eq!(output.status.code(), Some(code));
            let result: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(result["stop"], "interrupted");
            checked_cut(&result);
            assert_eq!(folder.read("best.json").as_bytes(), output.stdout);
        }
    }

    #[test]
    fn minimize_saves_on_a_signal_too() {
        let folder = Folder::new();
        let mut process = folder.process("minimize sin(99*x) --var x=0..9 --time 100 -o best.json");
        let output = end_with(begin_process(&folder, process.stdout(Stdio::null())), "TERM");
        assert_eq!(output.status.code(), Some(143));
        assert_has(&folder.read("best.json"), "interrupted");
    }

    #[test]
    fn a_hangup_keeps_the_result_and_its_exit_code_when_printing_fails() {
        for options in ["-o best.json", ""] {
            let folder = Folder::new();
            let mut process = folder.process(&format!("{LONG_SOLVE} {options}"));
            let full = std::fs::File::create("/dev/full").unwrap();
            let output = end_with(begin_process(&folder, process.stdout(full)), "HUP");
            assert_eq!(output.status.code(), Some(129));
            let mut files = std::fs::read_dir(folder.path("")).unwrap().map(|file| file.unwrap().path());
            let saved = files.find(|path| path.extension().is_some_and(|ending| ending == "json")).unwrap();
            checked_cut(&serde_json::from_slice(&std::fs::read(saved).unwrap()).unwrap());
        }
    }

    #[test]
    fn a_hangup_stays_ignored_under_nohup() {
        let (folder, mut nohup) = (Folder::new(), Command::new("nohup"));
        nohup.arg(env!("CARGO_BIN_EXE_boltzkit")).args(LONG_SOLVE.split(' ')).current_dir(folder.path(""));
        let child = begin_process(&folder, nohup.stdout(Stdio::null()));
        let ignored = signal_mask(&child, "SigIgn:");
        assert_eq!(end_with(child, "TERM").status.code(), Some(143));
        assert_eq!(ignored & SIGHUP_BIT, SIGHUP_BIT);
    }

    #[test]
    fn sigterm_ends_a_command_that_waits_for_its_reader() {
        let folder = Folder::new();
        let mut process = folder.process("solve large --reads 2000 --sweeps 1 --json -o best.json");
        let mut child = process.stdout(Stdio::piped()).spawn().unwrap();
        // The rest is more than a pipe holds.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        signal(&child, "TERM");
        assert_eq!(child.wait().unwrap().code(), Some(143));
        checked_cut(&serde_json::from_str(&folder.read("best.json")).unwrap());
    }

    #[test]
    fn a_failed_save_still_prints_the_whole_solution() {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("results")).unwrap();
        let child = begin(&folder, "-o results/best.json");
        std::fs::remove_dir(folder.path("results")).unwrap();
        let output = end_with(child, "INT");
        assert_eq!(output.status.code(), Some(2));
        assert_has(&String::from_utf8_lossy(&output.stderr), "best.json");
        let summary = String::from_utf8(output.stdout).unwrap();
        let values = summary.lines().find_map(|line| line.strip_prefix("solution")).unwrap();
        assert_eq!(values.split_whitespace().count(), crate::LARGE_NODES);
    }
}
