//! The words of a text in which line breaks mean nothing.

use crate::error::{Fault, Parsed, quoted};
use crate::lines::{Lines, commas_separate, is_gap};

pub(crate) struct Words<'a> {
    pub lines: Lines<'a>,
    /// What is left of the current line.
    rest: &'a str,
    commas_separate: bool,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lines: Lines::new(text), rest: "", commas_separate: false }
    }

    fn gap(&self) -> impl Fn(char) -> bool + Copy + use<> {
        let commas_separate = self.commas_separate;
        move |c| is_gap(c, commas_separate)
    }

    /// The rest of the current line, or else the next line, without moving past it.
    pub fn peek_line(&mut self) -> Parsed<Option<&'a str>> {
        loop {
            self.rest = self.rest.trim_start_matches(self.gap());
            if !self.rest.is_empty() {
                return Ok(Some(self.rest));
            }
            let Some(line) = self.lines.line()? else { return Ok(None) };
            (self.rest, self.commas_separate) = (line, commas_separate(line));
        }
    }

    pub fn line(&mut self) -> Parsed<Option<&'a str>> {
        Ok(self.peek_line()?.map(|_| std::mem::take(&mut self.rest)))
    }

    /// Whether more follows before the next keyword or the end.
    pub fn has_data(&mut self) -> Parsed<bool> {
        let is_keyword = |line: &str| line.bytes().take_while(u8::is_ascii_alphabetic).count() >= 3;
        let is_not_finite = |line: &str| {
            line.split(|c| is_gap(c, true)).next().is_some_and(|word| word.parse::<f64>().is_ok())
        };
        Ok(self.peek_line()?.is_some_and(|line| !is_keyword(line) || is_not_finite(line)))
    }

    pub fn word(&mut self) -> Parsed<Option<&'a str>> {
        let Some(line) = self.peek_line()? else { return Ok(None) };
        let word;
        (word, self.rest) = line.split_once(self.gap()).unwrap_or((line, ""));
        Ok(Some(word))
    }

    pub fn number(&mut self) -> Parsed<Option<f64>> {
        self.word()?.map(|word| self.lines.real(word)).transpose()
    }

    pub fn unexpected(&self, found: &str, remedy: &str) -> Fault {
        self.lines.fault(format!("{} is not expected here; {remedy}", quoted(found)))
    }
}
