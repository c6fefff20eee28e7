//! How a command came to its end, and the exit code that says so.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finished = 0,
    /// The GPU stopped working, and the answer is the best until then.
    DeviceLost = 1,
    /// Bad input or options, or an output that could not be written.
    Failed = 2,
    /// The answer breaks a constraint.
    Infeasible = 3,
    /// What a shell reports for a process that SIGINT ended.
    Interrupted = 130,
}

impl Ending {
    /// The ending of a command whose answer may break a constraint. A worse one stands.
    pub fn unless_infeasible(self, is_feasible: bool) -> Self {
        if self == Self::Finished && !is_feasible { Self::Infeasible } else { self }
    }
}
