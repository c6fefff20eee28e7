//! A mistake in a formula, and the message that points at it.

use unicode_width::UnicodeWidthStr;

use crate::limits;

/// The characters that are shown on each side of a mistake.
const CONTEXT: usize = 40;

pub(super) struct FormulaError {
    /// The byte of the text at which it is.
    at: usize,
    problem: String,
}

pub(super) type Parsed<T> = Result<T, FormulaError>;

pub(super) fn too_deep(at: usize) -> FormulaError {
    FormulaError::new(at, format_args!("this is nested more than {} deep; flatten it", limits::FORMULA_DEPTH))
}

impl FormulaError {
    pub fn new(at: usize, problem: impl ToString) -> Self {
        Self { at, problem: problem.to_string() }
    }

    /// The same fault, moved to `fallback` if its place is not in `text`.
    pub fn within(self, text: &str, fallback: usize) -> Self {
        Self { at: if text.is_char_boundary(self.at) { self.at } else { fallback }, ..self }
    }

    /// The problem, then its line of `text`, then a caret under its place.
    pub fn show(&self, text: &str) -> String {
        let (before, after) = text.split_at(self.at);
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let left: Vec<char> = before.rsplit('\n').next().unwrap_or("").chars().map(visible).collect();
        let cut = left.len().saturating_sub(CONTEXT);
        let lead = String::from(if cut > 0 { "..." } else { "" }) + &String::from_iter(&left[cut..]);
        let rest: String = after.lines().next().unwrap_or("").chars().map(visible).take(CONTEXT).collect();
        let line = match text.trim_end().contains('\n') {
            true => format!("line {}, ", before.matches('\n').count() + 1),
            false => String::new(),
        };
        let (column, gap) = (left.len() + 1, " ".repeat(lead.width()));
        format!("at {line}column {column}: {}\n  {lead}{rest}\n  {gap}^", self.problem)
    }
}
