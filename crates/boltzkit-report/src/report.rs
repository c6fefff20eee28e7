//! A report: what was asked, what came out, and the figures.

use std::fmt::Display;

use crate::Figure;

/// The facts and figures of one result. Each `of_…` function makes one for a kind of result.
#[derive(Debug, Clone)]
pub struct Report {
    pub(crate) title: String,
    pub(crate) facts: Vec<(Topic, String, String)>,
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

impl Report {
    pub(crate) fn new(title: &str) -> Self {
        Self {
            title: title.into(),
            facts: Vec::new(),
            notes: Vec::new(),
            command: None,
            slacks: Vec::new(),
            figures: Vec::new(),
        }
    }

    pub(crate) fn problem(&mut self, label: &str, value: impl Display) {
        self.facts.push((Topic::Problem, label.into(), value.to_string()));
    }

    pub(crate) fn answer(&mut self, label: &str, value: impl Display) {
        self.facts.push((Topic::Answer, label.into(), value.to_string()));
    }

    pub(crate) fn setting(&mut self, label: &str, value: impl Display) {
        self.facts.push((Topic::Settings, label.into(), value.to_string()));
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
