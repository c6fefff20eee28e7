//! The comments in which a list of entries says what it means.

use boltzkit::{Network, Sense, View};

use crate::error::quoted;
use crate::format::{meaning_name, meaning_named};

/// What a file's comments say about the model.
#[derive(Debug, Clone, Default)]
pub(crate) struct Directives {
    pub meaning: Option<View>,
    pub sense: Option<Sense>,
    pub offset: f64,
}

impl Directives {
    /// Takes in dimod's `vartype=…` and our own `boltzkit: key=value …`. Other comments say nothing.
    pub fn read(&mut self, comment: &str) -> Result<(), String> {
        let Some((label, rest)) = comment.split_once([':', '=']) else { return Ok(()) };
        if label.trim().eq_ignore_ascii_case("vartype") {
            self.meaning = Some(match rest.trim().to_lowercase().as_str() {
                "spin" => View::Ising,
                "binary" => View::Qubo,
                _ => return Err(format!("the vartype is {}; write SPIN or BINARY", quoted(rest.trim()))),
            });
        } else if label.trim().eq_ignore_ascii_case("boltzkit") {
            for setting in rest.split_whitespace() {
                self.set(&setting.to_lowercase()).ok_or_else(|| {
                    let choices = "model=maxcut|qubo|ising, sense=min|max or offset=NUMBER";
                    format!("{} is not a setting; write {choices}", quoted(setting))
                })?;
            }
        }
        Ok(())
    }

    fn set(&mut self, setting: &str) -> Option<()> {
        match setting.split_once('=')? {
            ("model", name) => self.meaning = Some(meaning_named(name)?),
            ("sense", "min") => self.sense = Some(Sense::Minimize),
            ("sense", "max") => self.sense = Some(Sense::Maximize),
            ("offset", number) => self.offset = number.parse().ok().filter(|x: &f64| x.is_finite())?,
            _ => return None,
        }
        Some(())
    }

    /// The comment, without its mark, from which [`read`](Self::read) restores these facts.
    pub fn comment(network: &Network) -> String {
        let sense = if network.sense() == Sense::Maximize { "max" } else { "min" };
        format!(
            "boltzkit: model={} sense={sense} offset={}",
            meaning_name(network.view()),
            network.constant()
        )
    }
}
