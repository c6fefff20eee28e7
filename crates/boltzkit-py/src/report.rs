//! Results as figures and as a page.

use std::path::PathBuf;

use boltzkit_report::Report;
use pyo3::prelude::*;

use crate::failure::Result;

/// A whole page, its content for a notebook, and each figure's name, title, caption, SVG and CSV.
pub type RenderedReport = (String, String, Vec<[String; 5]>);

pub fn rendered(report: &Report) -> RenderedReport {
    let figures = report.figures().iter().map(|figure| {
        [figure.name().into(), figure.title().into(), figure.caption().into(), figure.svg(), figure.csv()]
    });
    (report.html(), report.html_fragment(), figures.collect())
}

/// A report that is made when it is first wanted. It holds the user's data, and so is never pickled.
#[pyclass(frozen, module = "boltzkit._lib")]
pub struct LazyReport(Box<dyn Fn() -> Report + Send + Sync>);

impl LazyReport {
    pub fn new(report: impl Fn() -> Report + Send + Sync + 'static) -> Self {
        Self(Box::new(report))
    }
}

#[pymethods]
impl LazyReport {
    fn draw(&self, py: Python<'_>) -> RenderedReport {
        py.detach(|| rendered(&self.0()))
    }
}

#[pyfunction]
pub fn write_atomic(path: PathBuf, text: &str) -> Result<()> {
    Ok(boltzkit_io::write_atomic(&path, text.as_bytes())?)
}
