//! A report: what was asked, what came out, and the figures.

use std::fmt::Display;

use crate::Figure;

/// The facts and figures of one result. Each `of_…` function makes one for a kind of result.
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub(crate) title: String,
    pub(crate) facts: Vec<Fact>,
    pub(crate) notes: Vec<String>,
    /// The command, and why it may not give the same result.
    pub(crate) command: Option<(String, Vec<String>)>,
    pub(crate) slacks: Vec<boltzkit::constrained::Slack>,
    figures: Vec<Figure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Problem,
    Answer,
    Settings,
}

/// One labelled line of a page or of a summary.
#[derive(Debug, Clone)]
pub struct Fact {
    /// Its heading on a page, if it is on one.
    pub(crate) topic: Option<Topic>,
    /// What it is of, in a word or two.
    pub label: String,
    /// What it says.
    pub text: String,
    /// Whether the command's summary has it.
    pub is_in_summary: bool,
}

impl Fact {
    fn new(topic: Option<Topic>, label: &str, text: impl Display) -> Self {
        Self { topic, label: label.into(), text: text.to_string(), is_in_summary: topic.is_none() }
    }

    /// A fact of the problem.
    pub fn problem(label: &str, text: impl Display) -> Self {
        Self::new(Some(Topic::Problem), label, text)
    }

    /// A fact of the answer.
    pub fn answer(label: &str, text: impl Display) -> Self {
        Self::new(Some(Topic::Answer), label, text)
    }

    /// A fact of how the run was made.
    pub fn setting(label: &str, text: impl Display) -> Self {
        Self::new(Some(Topic::Settings), label, text)
    }

    pub(crate) fn summary_only(label: &str, text: impl Display) -> Self {
        Self::new(None, label, text)
    }

    /// The same fact, in the summary as well as on the page.
    pub fn in_summary(self) -> Self {
        Self { is_in_summary: true, ..self }
    }
}

impl Report {
    pub(crate) fn new(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub(crate) fn problem(&mut self, label: &str, value: impl Display) {
        self.facts.push(Fact::problem(label, value));
    }

    pub(crate) fn answer(&mut self, label: &str, value: impl Display) {
        self.facts.push(Fact::answer(label, value));
    }

    pub(crate) fn setting(&mut self, label: &str, value: impl Display) {
        self.facts.push(Fact::setting(label, value));
    }

    pub(crate) fn add(&mut self, figures: impl IntoIterator<Item = Figure>) {
        self.figures.extend(figures);
    }

    /// States a further part of the problem, such as its file.
    pub fn with_input(mut self, label: &str, value: impl Display) -> Self {
        self.problem(label, value);
        self
    }

    /// States a further setting.
    pub fn with_setting(mut self, label: &str, value: impl Display) -> Self {
        self.setting(label, value);
        self
    }

    /// States the command that repeats the run, and each reason why it may not do so exactly.
    pub fn with_command(self, command: impl Display, doubts: Vec<String>) -> Self {
        Self { command: Some((command.to_string(), doubts)), ..self }
    }

    /// The figures, in the order of the page.
    pub fn figures(&self) -> &[Figure] {
        &self.figures
    }

    /// The figure with this [`name`](Figure::name).
    pub fn figure(&self, name: &str) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.name() == name)
    }
}
