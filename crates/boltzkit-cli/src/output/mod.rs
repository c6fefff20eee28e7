//! What every command's output shares. Results go to standard output, and all else to standard error.

mod arguments;
mod file;
pub mod grid;
mod page;
mod plan;
mod print;
mod writer;

pub use arguments::{Outputs, PageArgument};
pub use boltzkit_report::words::{Number, State, count, describe};
pub use file::{FileKind, OutputFile};
pub use page::Reproducibility;
pub use plan::OutputPlan;
pub use print::{json, print, row};
pub use writer::{OutputWriter, SavedResult};
