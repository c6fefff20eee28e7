//! Runs a search of any kind of model, and delivers its result.

mod steps;
mod summary;
mod trace;

use boltzkit::search::SearchOptions;
use boltzkit_report::{Kind, Record};
pub use summary::write_facts;

use crate::call::{Call, remark};
use crate::clamp::{self, Clamp};
use crate::ending::Ending;
use crate::failure::Result;
use crate::inputs::Inputs;
use crate::kinds::Solver;
use crate::output::{self, FileKind, OutputFile, OutputPlan, OutputWriter, Reproducibility, TracedOutputs};
use crate::watch::watched_saving;

/// Where a search's result and its trace are to go.
pub struct SearchOutputs<'a>(&'a Call, OutputPlan<'a>, Option<OutputFile>);

impl<'a> SearchOutputs<'a> {
    pub fn check<K: Kind>(outputs: TracedOutputs, call: &'a Call, inputs: Inputs) -> Result<Self> {
        let own = K::ENDINGS.iter().map(|&ending| FileKind::Answers(ending));
        let (plan, trace) =
            outputs.plan(call, inputs, &[FileKind::Json].into_iter().chain(own).collect::<Vec<_>>())?;
        Ok(Self(call, plan, trace))
    }
}

pub fn run<K: Kind>(
    model: &K,
    options: &K::Options,
    solver: Solver<K>,
    SearchOutputs(call, plan, trace): SearchOutputs<'_>,
    clamps: &[Clamp],
) -> Result<Ending> {
    let sense = model.sense(options);
    let (result, mut ending) = watched_saving(
        call,
        plan.result.as_ref(),
        |file, best| save(file, &Record::of_answer(model, sense, best)),
        |hooks| solver(model, options, hooks),
    );
    let result = result?;
    if let Some(failure) = &result.failure {
        remark("error", format_args!("{failure}; the result is the best until then"));
        ending = Ending::DeviceLost;
    }
    let record = Record::of_search(model, &result);

    let mut writer = OutputWriter::begin(plan);
    writer.result(
        |file| save(file, &record),
        |out| output::json(out, &record),
        |out, kept| summary::write(out, &record, &result, kept),
    );
    writer.save(trace, |out| trace::write_trace(out, &result.trace));
    let repeat = Reproducibility { seed: Some(result.seed), time: options.shared().budget.time, ending };
    let ending = writer.finish(repeat, || Ok(clamp::with_clamps(record.report(), clamps)));
    record.failure().iter().for_each(|failure| remark("infeasible", failure));
    Ok(ending.unless_infeasible(result.status.is_feasible()))
}

fn save<K: Kind>(file: &OutputFile, record: &Record<K>) -> Result<()> {
    file.save(|out| match file.kind {
        FileKind::Json => output::json(out, record),
        kind => std::io::Write::write_all(out, &record.file(kind.ending())),
    })
}
