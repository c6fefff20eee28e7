//! What a summary says of constraints.

use std::io::{self, Write};

use boltzkit::Stop;
use boltzkit::constrained::Slack;
use boltzkit_report::words::{Number, describe_failure, describe_feasibility, describe_limits};

use super::print::row;
use crate::call::remark;
use crate::ending::Ending;

/// Past this a summary would scroll off the screen.
const MOST_BROKEN: usize = 20;

/// Says whether the constraints hold, if there are any, and names those that do not.
pub fn write_slacks(out: &mut impl Write, slacks: &[Slack]) -> io::Result<()> {
    if !slacks.is_empty() {
        row(out, "feasible", describe_feasibility(slacks))?;
    }
    let mut broken = slacks.iter().filter(|each| !each.holds);
    for each in broken.by_ref().take(MOST_BROKEN) {
        let (name, value, limits) = (&each.name, Number(each.value), describe_limits(each));
        row(out, "broken", format_args!("{name}: is {value}, and must be {limits}"))?;
    }
    match broken.count() {
        0 => Ok(()),
        more => row(out, "", format_args!("and {more} more; --json lists them all")),
    }
}

/// The ending of a search whose answer has these `slacks`. A broken one is remarked on.
pub fn after_search(ending: Ending, slacks: &[Slack], stop: Stop) -> Ending {
    let failure = describe_failure(slacks, stop);
    failure.iter().for_each(|failure| remark("infeasible", failure));
    ending.unless_infeasible(failure.is_none())
}
