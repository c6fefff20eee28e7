//! A search's result as a person reads it.

use std::io::{self, Write};

use boltzkit::search::{ResultOf, ScoredState};
use boltzkit_report::{Kind, Record};

use crate::output::{Number, SavedResult, row};

/// Past these a summary would scroll off the screen.
const MOST_VALUES: usize = 64;
const MOST_TOP_ANSWERS: usize = 20;

pub fn write_facts<K: Kind>(out: &mut impl Write, record: &Record<K>) -> io::Result<()> {
    record
        .facts()
        .iter()
        .filter(|fact| fact.is_in_summary)
        .try_for_each(|fact| row(out, &fact.label, &fact.text))
}

pub fn write<K: Kind>(
    out: &mut impl Write,
    record: &Record<K>,
    result: &ResultOf<K>,
    kept: SavedResult,
) -> io::Result<()> {
    let (model, names) = (record.model, record.model.variable_names());
    write_facts(out, record)?;
    if model.shown_values(&result.best) <= MOST_VALUES || matches!(kept, SavedResult::SaveFailed) {
        row(out, "solution", model.show(&result.best, usize::MAX).unwrap_or_default())?;
    } else if matches!(kept, SavedResult::Nowhere) {
        row(out, "solution", format_args!("{} values; -o FILE.json or --json gives them", names.len()))?;
    }
    write_top(out, model, &result.top)?;
    kept.write(out)?;
    match K::listed_updates(&result.details) {
        [] => Ok(()),
        steps => super::steps::write(out, &names, steps),
    }
}

fn write_top<K: Kind>(out: &mut impl Write, model: &K, top: &[K::Answer]) -> io::Result<()> {
    let objectives: Vec<_> =
        top.iter().take(MOST_TOP_ANSWERS).map(|answer| Number(answer.objective()).to_string()).collect();
    let width = objectives.iter().map(String::len).max().unwrap_or(0);
    for (number, (answer, objective)) in (1..).zip(top.iter().zip(&objectives)) {
        let values = model.show(answer, MOST_VALUES).filter(|_| model.shown_values(answer) <= MOST_VALUES);
        let values = values.map_or(String::new(), |values| format!("   {values}"));
        row(out, &format!("top {number}"), format_args!("{objective:>width$}{values}"))?;
    }
    if top.len() > MOST_TOP_ANSWERS {
        row(out, "", format_args!("and {} more", top.len() - MOST_TOP_ANSWERS))?;
    }
    Ok(())
}
