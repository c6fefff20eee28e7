//! Linear and quadratic expressions over a model's variables, written with Python's operators.

use boltzkit::constrained::{Expression as Polynomial, SquaredSum};
use pyo3::exceptions::{PyTypeError, PyValueError, PyZeroDivisionError};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyList, PyType};

use crate::sums::LazySum;

const MOST_SHOWN: usize = 6;

/// The constant, the linear terms and the products.
pub type Terms = (f64, Vec<(usize, f64)>, Vec<(usize, usize, f64)>);

/// A squared sum's factor, constant and terms.
type Square = (f64, f64, Vec<(usize, f64)>);

pub fn polynomial((constant, linear, quadratic): Terms) -> Polynomial {
    Polynomial { constant, linear, quadratic, ..Polynomial::default() }
}

/// Made from a `Model`'s variables with `+`, `-`, `*`, `/` and `** 2`.
///
/// Comparing it with `<=`, `>=` or `==` gives a constraint.
#[pyclass(frozen, module = "boltzkit")]
pub struct Expression {
    /// The model's list of names and bounds, which also tells one model from another.
    variables: Py<PyList>,
    pub sum: LazySum,
}

/// `low <= expression <= high`, for `Model.subject_to`.
#[pyclass(frozen, get_all, module = "boltzkit")]
pub struct Constraint {
    /// What is limited.
    expression: Py<Expression>,
    /// The least value allowed.
    low: f64,
    /// The greatest value allowed.
    high: f64,
}

/// Any other object leaves the operator to that object, as an array needs.
enum Operand<'py> {
    Expression(Bound<'py, Expression>),
    Number(f64),
}

impl<'py> FromPyObject<'_, 'py> for Operand<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        static REAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        if let Ok(expression) = object.cast::<Expression>() {
            return Ok(Self::Expression(expression.to_owned()));
        }
        let is_plain = object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>();
        if is_plain || object.is_instance(REAL.import(object.py(), "numbers", "Real")?)? {
            return object.extract().map(Self::Number);
        }
        Err(PyTypeError::new_err("an expression or a real number is needed"))
    }
}

impl Expression {
    pub fn of(variables: &Bound<'_, PyList>, polynomial: Polynomial) -> Self {
        Self { variables: variables.clone().unbind(), sum: LazySum::of(polynomial) }
    }

    fn with(&self, py: Python<'_>, sum: LazySum) -> Self {
        Self { variables: self.variables.clone_ref(py), sum }
    }

    fn check_model(&self, variables: &Bound<'_, PyList>) -> PyResult<()> {
        if self.variables.is(variables) {
            return Ok(());
        }
        Err(PyValueError::new_err("this uses another model's variables; use those of one model"))
    }

    /// `own · self + factor · other`.
    fn plus(&self, py: Python<'_>, own: f64, other: Operand<'_>, factor: f64) -> PyResult<Self> {
        let sum = match other {
            Operand::Number(number) => self.sum.affine(own, factor * number),
            Operand::Expression(other) => {
                other.get().check_model(self.variables.bind(py))?;
                self.sum.plus(own, &other.get().sum, factor)
            }
        };
        Ok(self.with(py, sum))
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.text_of(py, &self.sum.expanded())
    }

    fn text_of(&self, py: Python<'_>, polynomial: &Polynomial) -> PyResult<String> {
        let Polynomial { linear, quadratic, squares, .. } = polynomial;
        let name = |index: usize| self.variables.bind(py).get_item(index)?.get_item(0)?.extract::<String>();
        let squared = |square: &SquaredSum| {
            let sum = Polynomial::linear(square.linear.iter().copied()).plus_constants([square.constant]);
            (square.factor, vec![self.text_of(py, &sum).map(|text| format!("({text})**2"))])
        };
        let products = quadratic.iter().map(|&(i, j, factor)| (factor, vec![name(i), name(j)]));
        let terms = squares.iter().map(squared).chain(products);
        let terms = terms.chain(linear.iter().map(|&(i, factor)| (factor, vec![name(i)])));
        let terms = terms.chain(polynomial.constants().map(|constant| (constant, Vec::new())));
        let count = squares.len() + quadratic.len() + linear.len() + polynomial.constants().count();
        let mut text = String::new();
        for (factor, names) in terms.take(MOST_SHOWN) {
            let size = (factor.abs() != 1.0 || names.is_empty()).then(|| Ok(factor.abs().to_string()));
            let words = size.into_iter().chain(names).collect::<PyResult<Vec<_>>>()?;
            let signs = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
            text = text + signs[usize::from(factor < 0.0)] + &words.join("*");
        }
        Ok(match count.saturating_sub(MOST_SHOWN) {
            0 if text.is_empty() => "0".into(),
            0 => text,
            more => format!("{text} + {more} more"),
        })
    }
}

#[pymethods]
impl Expression {
    #[new]
    #[pyo3(signature = (variables, terms, more_constants = Vec::new(), squares = Vec::new()))]
    fn new(
        variables: &Bound<'_, PyList>,
        terms: Terms,
        more_constants: Vec<f64>,
        squares: Vec<Square>,
    ) -> Self {
        let squares =
            squares.into_iter().map(|(factor, constant, linear)| SquaredSum { factor, constant, linear });
        Self::of(variables, Polynomial { more_constants, squares: squares.collect(), ..polynomial(terms) })
    }

    #[staticmethod]
    fn _variable(variables: Py<PyList>, index: usize) -> Self {
        Self { variables, sum: LazySum::variable(index) }
    }

    /// The same terms written out, without the parts that they were added from.
    fn _written_out(&self, variables: &Bound<'_, PyList>) -> PyResult<Self> {
        self.check_model(variables).map(|()| Self::of(variables, self.sum.expanded()))
    }

    /// The constraint `low <= self <= high`.
    fn between(this: Py<Self>, low: f64, high: f64) -> Constraint {
        Constraint { expression: this, low, high }
    }

    fn __add__(&self, py: Python<'_>, other: Operand<'_>) -> PyResult<Self> {
        self.plus(py, 1.0, other, 1.0)
    }

    fn __radd__(&self, py: Python<'_>, other: Operand<'_>) -> PyResult<Self> {
        self.__add__(py, other)
    }

    fn __sub__(&self, py: Python<'_>, other: Operand<'_>) -> PyResult<Self> {
        self.plus(py, 1.0, other, -1.0)
    }

    fn __rsub__(&self, py: Python<'_>, other: Operand<'_>) -> PyResult<Self> {
        self.plus(py, -1.0, other, 1.0)
    }

    fn __neg__(&self, py: Python<'_>) -> Self {
        self.with(py, self.sum.affine(-1.0, 0.0))
    }

    fn __pos__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __mul__(&self, py: Python<'_>, other: Operand<'_>) -> PyResult<Self> {
        let other = match other {
            Operand::Number(number) => return Ok(self.with(py, self.sum.affine(number, 0.0))),
            Operand::Expression(other) => other,
        };
        other.get().check_model(self.variables.bind(py))?;
        let problem = "a product has at most two variables; give one of its parts a variable of its own";
        Ok(self.with(py, self.sum.times(&other.get().sum).ok_or_else(|| PyValueError::new_err(problem))?))
    }

    fn __rmul__(&self, py: Python<'_>, other: Operand<'_>) -> PyResult<Self> {
        self.__mul__(py, other)
    }

    fn __truediv__(&self, py: Python<'_>, other: Operand<'_>) -> PyResult<Self> {
        match other {
            Operand::Number(0.0) => Err(PyZeroDivisionError::new_err("division by zero")),
            Operand::Number(number) => self.__mul__(py, Operand::Number(1.0 / number)),
            Operand::Expression(_) => {
                Err(PyTypeError::new_err("only a number can divide; multiply both sides by the divisor"))
            }
        }
    }

    fn __pow__(this: &Bound<'_, Self>, power: f64, _modulus: Option<f64>) -> PyResult<Self> {
        match power {
            1.0 => this.get().__mul__(this.py(), Operand::Number(1.0)),
            2.0 => this.get().__mul__(this.py(), Operand::Expression(this.clone())),
            _ => Err(PyValueError::new_err(format!("the power must be 1 or 2, not {power}"))),
        }
    }

    fn __richcmp__(this: Bound<'_, Self>, other: Operand<'_>, relation: CompareOp) -> PyResult<Constraint> {
        let py = this.py();
        let (expression, limit) = match other {
            Operand::Number(limit) => (this.unbind(), limit),
            other => (Py::new(py, this.get().__sub__(py, other)?)?, 0.0),
        };
        let (low, high) = match relation {
            CompareOp::Le => (f64::NEG_INFINITY, limit),
            CompareOp::Ge => (limit, f64::INFINITY),
            CompareOp::Eq => (limit, limit),
            _ => {
                return Err(PyTypeError::new_err(
                    "a constraint takes `<=`, `>=` or `==`; for whole numbers, `x < 3` is `x <= 2`",
                ));
            }
        };
        Ok(Constraint { expression, low, high })
    }

    fn __hash__(this: &Bound<'_, Self>) -> usize {
        this.as_ptr() as usize / size_of::<Self>()
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Py<PyList>, Terms, Vec<f64>, Vec<Square>) {
        let Polynomial { constant, more_constants, linear, quadratic, squares } = self.sum.expanded();
        let squares = squares.into_iter().map(|square| (square.factor, square.constant, square.linear));
        (self.variables.clone_ref(py), (constant, linear, quadratic), more_constants, squares.collect())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<Expression: {}>", self.text(py)?))
    }
}

#[pymethods]
impl Constraint {
    #[new]
    fn new(expression: Py<Expression>, low: f64, high: f64) -> Self {
        Self { expression, low, high }
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Py<Expression>, f64, f64) {
        (self.expression.clone_ref(py), self.low, self.high)
    }

    // Python would otherwise drop the first half of `1 <= x <= 2` without a word.
    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err(
            "a constraint is neither true nor false; for `low <= x <= high`, write `x.between(low, high)`",
        ))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (low, high, text) = (self.low, self.high, self.expression.get().text(py)?);
        Ok(match () {
            () if low == high => format!("<Constraint: {text} == {low}>"),
            () if low == f64::NEG_INFINITY => format!("<Constraint: {text} <= {high}>"),
            () if high == f64::INFINITY => format!("<Constraint: {text} >= {low}>"),
            () => format!("<Constraint: {low} <= {text} <= {high}>"),
        })
    }
}
