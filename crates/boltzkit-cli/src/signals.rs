//! Ctrl-C, SIGTERM and SIGHUP, which cancel a run so that its best answer can be saved.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use boltzkit::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::invocation::remark;

/// A shell reports a process that a signal ended as this plus the signal's number.
const SIGNAL_EXIT_BASE: c_int = 128;

/// The exit code for the latest signal, or 0 if none has come.
static EXIT_CODE: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Whether SIGTERM and SIGHUP end the process at once.
static EXITS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on these signals cancel the run. Until now they ended the process, with nothing to lose.
///
/// A second signal does no more than the first: `timeout` and a closing terminal each send two.
pub fn cancel_on_signals() -> Cancel {
    let is_cancelled = Arc::new(AtomicBool::new(false));
    let catch = |signal| -> io::Result<()> {
        let code = SIGNAL_EXIT_BASE + signal;
        if signal != SIGINT {
            flag::register_conditional_shutdown(signal, code, Arc::clone(&EXITS_AT_ONCE))?;
        }
        flag::register_usize(signal, Arc::clone(&EXIT_CODE), code as usize)?;
        flag::register(signal, Arc::clone(&is_cancelled)).map(drop)
    };
    if let Err(error) = hangup().into_iter().chain([SIGTERM, SIGINT]).try_for_each(catch) {
        remark("warning", format_args!("an interrupted run will not keep its best answer: {error}"));
    }
    is_cancelled.into()
}

/// SIGHUP, unless it is ignored, as it is under `nohup`.
#[cfg(unix)]
#[expect(unsafe_code, reason = "neither std nor signal-hook can read a signal's disposition")]
fn hangup() -> Option<c_int> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    let current = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut current);
        current
    };
    (current.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<c_int> {
    None
}

/// The exit code for the signal that has come, if one has.
pub fn exit_code() -> Option<u8> {
    Some(EXIT_CODE.load(Ordering::SeqCst) as u8).filter(|&code| code != 0)
}

/// Whether the run was ended by SIGTERM or SIGHUP. Its terminal or its reader may then be gone too.
pub fn is_terminated() -> bool {
    exit_code().is_some_and(|code| c_int::from(code) != SIGNAL_EXIT_BASE + SIGINT)
}

/// Runs `write`, which may wait for ever on its reader. There is no run left to cancel, so a first
/// SIGTERM or SIGHUP that comes meanwhile ends the process.
pub fn while_terminable<T>(write: impl FnOnce() -> T) -> T {
    EXITS_AT_ONCE.store(exit_code().is_none(), Ordering::SeqCst);
    let written = write();
    EXITS_AT_ONCE.store(false, Ordering::SeqCst);
    written
}
