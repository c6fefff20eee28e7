//! What every command's output shares. Results go to standard output, and all else to standard error.

mod arguments;
mod delivery;
mod file;
pub mod grid;
mod page;
mod plan;
mod print;
mod scored;
mod slacks;
mod trace;

pub use arguments::{Outputs, PageArgument, TracedOutputs};
pub use boltzkit_report::words::{Number, State, count, describe};
pub use delivery::{Delivery, Kept};
pub use file::{FileKind, OutputFile};
pub use page::Repeat;
pub use plan::OutputPlan;
pub use print::{json, print, row};
pub use scored::ScoredState;
pub use slacks::{after_search, write_slacks};
pub use trace::write_trace;
