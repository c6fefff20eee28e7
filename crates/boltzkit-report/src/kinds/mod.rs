//! What differs between the kinds of model when a result is shown, saved or read back.

mod constrained;
mod function;
mod network;
mod order;
mod polynomial;
mod space;
mod vehicles;

use std::borrow::Cow;

use boltzkit::constrained::Slack;
use boltzkit::search::{Model, ResultOf};
use boltzkit::{Names, Sense, UnitUpdate};
use boltzkit_io::Source;
use serde::Serialize;

use crate::words::goal;
use crate::{Fact, Figure};

/// A kind of model in words and figures. The defaults suit a [`Problem`](boltzkit::Problem) of your own.
pub trait Describe: Model {
    /// The title of the page of a search.
    const TITLE: &str = "The best solution found";
    /// Whose value the trace follows.
    const TRACED: &str = "that of the first chain";

    /// The model in one line, which shows at once if a file was misread.
    fn describe(&self, _sense: Sense) -> String {
        "A problem of your own, minimising".into()
    }

    /// An answer on one line, with up to `most` of its values.
    fn show(&self, _answer: &Self::Answer, _most: usize) -> Option<String> {
        None
    }

    /// How an answer stands with each constraint. `details` are those of the search that found it.
    fn slacks_of(&self, _answer: &Self::Answer, _details: Option<&Self::Details>) -> Vec<Slack> {
        Vec::new()
    }

    /// Why no answer can be feasible, if the model itself shows that.
    fn why_infeasible(&self) -> Option<String> {
        None
    }

    /// What a person is told beyond the facts that every kind has.
    fn facts(&self, _best: &Self::Answer, _search: Option<&ResultOf<Self>>) -> Vec<Fact> {
        Vec::new()
    }

    /// What a program is told of an answer, beyond the fields that every kind has.
    fn answer_fields(&self, _answer: &Self::Answer) -> impl Serialize {}

    /// The figures of the answer, and those of the search that other kinds do not have.
    fn figures(&self, _best: &Self::Answer, _search: Option<&ResultOf<Self>>) -> Vec<Figure> {
        Vec::new()
    }
}

/// A kind of model whose answers are saved in files, and read back from them.
pub trait Kind: Describe + Sync {
    /// What messages call it, such as "a tour".
    const NOUN: &str;
    /// The endings of the files that [`file`](Self::file) writes. JSON is written for every kind.
    const ENDINGS: &[&str] = &["csv"];

    /// What the variables are called.
    fn variable_names(&self) -> Cow<'_, Names>;

    /// The model with its objective turned this way, if the kind allows that.
    fn with_objective_sense(self, sense: Sense) -> Option<Self> {
        (sense == Sense::Minimize).then_some(self)
    }

    /// What holds a column of the model's table at `text`, if it has such a column.
    fn held_cell(&self, _column: &str, _text: &str) -> Option<boltzkit::Result<boltzkit::HeldCell>> {
        None
    }

    /// Reads a state from a file that a search saved, or that another program or a person wrote.
    fn read_state(&self, file: Source) -> boltzkit_io::Result<Self::State>;

    /// How many values [`show`](Describe::show) has to show of an answer.
    fn shown_values(&self, _answer: &Self::Answer) -> usize {
        self.variable_names().len()
    }

    /// A state as the JSON field `solution`.
    fn listed<'a>(&'a self, state: &'a Self::State) -> impl Serialize;

    /// The JSON fields for the details of a search.
    fn detail_fields(_details: &Self::Details) -> impl Serialize {
        serde_json::json!({ "kernel": null })
    }

    /// The updates of single variables that a search was asked to list.
    fn listed_updates(_details: &Self::Details) -> &[UnitUpdate] {
        &[]
    }

    /// The bytes of a file with one of the [`ENDINGS`](Self::ENDINGS). The best answer is the first.
    fn file(&self, ending: &str, answers: &[(f64, &Self::State)]) -> Vec<u8>;
}

/// Up to `most` of the variables that are not 0, which are those that `values` has.
fn not_zero(
    names: &Names,
    values: impl Iterator<Item = Option<impl std::fmt::Display>>,
    most: usize,
) -> String {
    let mut used = names.iter().zip(values).filter_map(|(name, value)| Some((name, value?)));
    let pairs: Vec<_> = used.by_ref().take(most).map(|(name, value)| format!("{name}={value}")).collect();
    match used.count() {
        _ if pairs.is_empty() => "every variable is 0".into(),
        0 if pairs.len() == names.len() => pairs.join(" "),
        0 => pairs.join(" ") + "; the others are 0",
        more => format!("{} … and {more} more that are not 0", pairs.join(" ")),
    }
}

/// Answers in the form that the writers of `boltzkit_io` take.
fn sliced<'a, Value>(answers: &[(f64, &'a Vec<Value>)]) -> Vec<(f64, &'a [Value])> {
    answers.iter().map(|&(objective, state)| (objective, &state[..])).collect()
}
