//! A Python object as the state of an anneal.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::types::PyBytes;

pub type AnnealOptions = boltzkit::AnnealOptions<State>;

/// A state is copied only when it is about to change while the library keeps it too.
#[derive(Clone)]
pub struct State {
    pub object: Arc<Py<PyAny>>,
    pub cost: OnceLock<f64>,
}

/// A state travels between processes as its pickle.
impl serde::Serialize for State {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pickle =
            Python::attach(|py| py.import("pickle")?.call_method1("dumps", (&*self.object,))?.extract());
        pickle.map_err(serde::ser::Error::custom).and_then(|pickle: Vec<u8>| pickle.serialize(serializer))
    }
}

impl<'de> serde::Deserialize<'de> for State {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pickle = Vec::<u8>::deserialize(deserializer)?;
        let load = |py: Python<'_>| {
            Ok(py.import("pickle")?.call_method1("loads", (PyBytes::new(py, &pickle),))?.unbind())
        };
        Python::attach(load).map(Self::from).map_err(|error: PyErr| serde::de::Error::custom(error))
    }
}

impl From<Py<PyAny>> for State {
    fn from(object: Py<PyAny>) -> Self {
        Self { object: Arc::new(object), cost: OnceLock::new() }
    }
}
