//! The library's results, kept whole inside Python's, and their fields as Python values.

use std::any::Any;
use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::failure::{Result, refusal};
use crate::monitor::Ending;

/// A dict of the named fields of `source`, through serde, and then of further values.
macro_rules! record {
    ($py:expr, $source:expr; $($field:ident),*; $($name:ident = $value:expr),* $(,)?) => {{
        let record = pyo3::types::PyDict::new($py);
        $(record.set_item(stringify!($field), pythonize::pythonize($py, &$source.$field)?)?;)*
        $(record.set_item(stringify!($name), $value)?;)*
        record
    }};
}
pub(crate) use record;

pub type Record<'py> = Bound<'py, PyDict>;

/// Turns a run's result into the fields of the Python result.
pub fn recorded<'py, T>(
    (result, error): Ending<T>,
    fields: impl FnOnce(T) -> Result<Record<'py>>,
) -> Result<Ending<Record<'py>>> {
    Ok((result.map(fields).transpose()?, error))
}

/// A value that can be sent to another process.
pub trait Packable: Serialize + DeserializeOwned + Clone + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static> Packable for T {}

trait AnyPackable: Any + Send + Sync {
    fn pack(&self) -> Result<Vec<u8>>;
}

impl<T: Packable> AnyPackable for T {
    fn pack(&self) -> Result<Vec<u8>> {
        rmp_serde::to_vec_named(self).map_err(refusal)
    }
}

/// A result of any type, which can be pickled. The job that made it knows the type.
#[pyclass(frozen, module = "boltzkit._lib")]
pub struct Outcome {
    result: OnceLock<Box<dyn AnyPackable>>,
    /// What a pickle held. It is unpacked when the result is first wanted.
    packed: Vec<u8>,
    /// Whether it makes the later tasks of its run needless.
    #[pyo3(get)]
    conclusive: bool,
}

impl Outcome {
    pub fn of(result: impl Packable, conclusive: bool) -> Self {
        Self {
            result: OnceLock::from(Box::new(result) as Box<dyn AnyPackable>),
            packed: Vec::new(),
            conclusive,
        }
    }

    pub fn get<T: Packable>(&self) -> Result<&T> {
        if self.result.get().is_none() {
            let unreadable =
                |error| refusal(format_args!("this result is of another version of boltzkit: {error}"));
            let result: T = rmp_serde::from_slice(&self.packed).map_err(unreadable)?;
            self.result.get_or_init(|| Box::new(result));
        }
        let result = self.result.get().and_then(|result| (&**result as &dyn Any).downcast_ref());
        result.ok_or_else(|| refusal("this result is not of that model"))
    }
}

#[pymethods]
impl Outcome {
    #[new]
    #[pyo3(signature = (packed, conclusive = false))]
    fn new(packed: Vec<u8>, conclusive: bool) -> Self {
        Self { result: OnceLock::new(), packed, conclusive }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyBytes>, bool)> {
        let fresh = self.result.get().map(|result| result.pack()).transpose()?;
        Ok((PyBytes::new(py, fresh.as_ref().unwrap_or(&self.packed)), self.conclusive))
    }
}
