//! The sizes past which a request is refused at once.

/// Variables in one network.
pub const VARIABLES: usize = 20_000_000;
/// Terms given for one network, repeats included.
pub const TERMS: usize = 500_000_000;
/// The magnitude of one coefficient. Sums and squares of such numbers stay finite.
pub const COEFFICIENT: f64 = 1e100;
/// Answers returned by one run.
pub const ANSWERS: usize = 10_000_000;
/// Answers times variables: the bytes that the states of one run's answers take.
pub const ANSWER_VALUES: usize = 2_000_000_000;
/// Updates of single units that a solve lists.
pub const LISTED_UPDATES: usize = 100_000;
/// Worker threads.
pub const THREADS: usize = 1024;
/// A time budget in seconds: a year.
pub const SECONDS: f64 = 365.0 * 86_400.0;
/// Bytes in one input file, once unpacked.
pub const FILE_BYTES: usize = 4_000_000_000;

/// Refuses a `count` of answers, asked for by the option `name`, that is 0 or past the limits.
pub(crate) fn require_answers(
    name: &'static str,
    count: Option<usize>,
    variables: usize,
) -> crate::Result<()> {
    let most = ANSWERS.min(ANSWER_VALUES / variables.max(1));
    let problem = format_args!("must be from 1 to {most} for a model of this size");
    crate::error::require(count.is_none_or(|count| (1..=most).contains(&count)), name, problem)
}
/// Free units whose states are summed over, in constant memory.
pub const ENUMERATED_UNITS: usize = 32;
/// Free units for which a number is kept for each state: distributions, their course, and minima.
pub const CHAIN_UNITS: usize = 22;
/// Free units for which each state's activations and firing probabilities are listed.
pub const FIRING_UNITS: usize = 16;
/// Free units for which the transition matrix is written out.
pub const MATRIX_UNITS: usize = 10;
/// Steps over which a distribution is followed.
pub const STEPS: usize = 1_000_000;
/// Numbers in the tables of one analysis, and again in the rows of its distributions over time.
pub const KEPT_NUMBERS: usize = 1 << 26;
/// Variables of a function or a formula.
pub const DIMENSIONS: usize = 10_000;
/// Bytes in the text of a formula.
pub const FORMULA_BYTES: usize = 20_000_000;
/// Brackets, signs and powers inside one another in a formula.
pub const FORMULA_DEPTH: usize = 100;
/// Numbers, names and operations in a formula, once its sums and functions are written out.
pub const FORMULA_TERMS: usize = 5_000_000;
/// Cities with coordinates in one tour.
pub const CITIES: usize = 1_000_000;
/// Cities in a matrix of distances.
pub const MATRIX_CITIES: usize = 10_000;
/// The magnitude of a city's coordinate. Whole distances between such points stay exact.
pub const COORDINATE: f64 = 1e15;
/// Facilities in one assignment.
pub const FACILITIES: usize = 2_000;
/// Units in a network that is trained, scored or recalled from. Its weights are held as a matrix.
pub const LEARNING_UNITS: usize = 5000;
/// Patterns in one memory.
pub const PATTERNS: usize = 10_000;
/// The magnitude of an integer variable's bound in a constrained model.
pub const INTEGER: f64 = 1e15;
/// Comparisons that constrain one function or formula.
pub const FUNCTION_CONSTRAINTS: usize = 1_000;
