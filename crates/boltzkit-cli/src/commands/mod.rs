//! One module for each subcommand, with its `Arguments` and its `run`.

pub mod analyze;
pub mod convert;
#[cfg(feature = "gpu")]
pub mod devices;
pub mod evaluate;
pub mod learn;
pub mod minimize;
pub mod sample;
pub mod solve;

use boltzkit::Stop;
use boltzkit::constrained::Slack;

/// How a command that gave a result came to its end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finished,
    Interrupted,
    /// The answer breaks a constraint.
    Infeasible,
    /// The GPU stopped working.
    Failed,
}

impl Ending {
    /// The ending of a search whose answer has these `slacks`. A broken one is remarked on.
    fn after_search(self, slacks: &[Slack], stop: Stop) -> Self {
        let Some(failure) = boltzkit_report::words::describe_failure(slacks, stop) else { return self };
        crate::output::remark("infeasible", failure);
        if self == Self::Finished { Self::Infeasible } else { self }
    }
}
