//! Results as figures and as a page.

use std::path::PathBuf;

use boltzkit::minimize::Variable;
use boltzkit::{Names, Network as Energy};
use boltzkit_io::Model;
use boltzkit_report::Report;
use pyo3::prelude::*;

use crate::constrained::{Parts, model_of};
use crate::failure::{Result, refusal};
use crate::minimize::Compiled;
use crate::network::Network;
use crate::outcome::{Kind, Outcome};
use crate::permutation::Problem;

/// A whole page, its content for a notebook, and each figure's name, title, caption, SVG and CSV.
type Drawn = (String, String, Vec<[String; 5]>);

fn rendered(report: &Report) -> Drawn {
    let figures = report.figures().iter().map(|figure| {
        [figure.name().into(), figure.title().into(), figure.caption().into(), figure.svg(), figure.csv()]
    });
    (report.html(), report.html_fragment(), figures.collect())
}

/// What an outcome is the result of.
#[derive(FromPyObject)]
pub enum Subject {
    Network(Py<Network>),
    Problem(Py<Problem>),
    Constrained(Parts),
    Formula(Py<Compiled>, String),
    /// A function's variables. The function is not called again, since it may be dear.
    Function(Vec<(f64, f64, bool)>),
}

/// Draws an outcome, or with none, a network.
#[pyfunction]
pub fn draw(py: Python<'_>, outcome: Option<&Outcome>, subject: Option<Subject>) -> Result<Drawn> {
    let drawn = py.detach(|| {
        report(outcome.map(|outcome| &outcome.0), subject.as_ref()).map(|report| rendered(&report))
    });
    drawn.ok_or_else(|| refusal("this result is not of that model"))
}

fn report(kind: Option<&Kind>, subject: Option<&Subject>) -> Option<Report> {
    Some(match (kind, subject) {
        (kind, Some(Subject::Network(network))) => of_network(&network.get().0, kind)?,
        (Some(Kind::Order(solution)), Some(Subject::Problem(problem))) => match &problem.get().0 {
            Model::Tour(cities) => Report::of_tour(cities, solution),
            Model::Assignment(layout) => Report::of_assignment(layout, solution),
            Model::Network(_) | Model::Constrained(_) => return None,
        },
        (Some(Kind::Minimum(minimum)), Some(Subject::Formula(compiled, text))) => {
            Report::of_formula(&compiled.get().formula, minimum).with_formula(text)
        }
        (Some(Kind::Minimum(minimum)), Some(Subject::Function(bounds))) => {
            let variables = bounds.iter().map(|&(low, high, is_integer)| Variable { low, high, is_integer });
            let names = Names::listed((0..bounds.len()).map(|index| format!("x[{index}]"))).ok()?;
            Report::of_minimum(&names, &variables.collect::<Vec<_>>(), minimum)
        }
        (Some(Kind::Constrained(solution, _)), Some(Subject::Constrained(parts))) => {
            Report::of_constrained(&model_of(parts).ok()?, solution).ok()?
        }
        (Some(Kind::Annealed(annealed)), None) => Report::of_annealed(annealed),
        _ => return None,
    })
}

fn of_network(network: &Energy, kind: Option<&Kind>) -> Option<Report> {
    Some(match kind {
        None => Report::of_network(network),
        Some(Kind::Solution(solution)) => Report::of_solution(network, solution),
        Some(Kind::Samples(samples, _)) => Report::of_samples(network, samples),
        Some(Kind::Analysis(analysis)) => Report::of_analysis(network, analysis),
        Some(_) => return None,
    })
}

/// A report that is made when it is first wanted. It holds the user's data, and so is never pickled.
#[pyclass(frozen, module = "boltzkit._lib")]
pub struct Sketch(Box<dyn Fn() -> Report + Send + Sync>);

impl Sketch {
    pub fn new(report: impl Fn() -> Report + Send + Sync + 'static) -> Self {
        Self(Box::new(report))
    }
}

#[pymethods]
impl Sketch {
    fn draw(&self, py: Python<'_>) -> Drawn {
        py.detach(|| rendered(&self.0()))
    }
}

#[pyfunction]
pub fn write_atomic(path: PathBuf, text: &str) -> Result<()> {
    Ok(boltzkit_io::write_atomic(&path, text.as_bytes())?)
}
