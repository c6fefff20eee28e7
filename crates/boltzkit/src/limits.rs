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
/// Worker threads.
pub const THREADS: usize = 1024;
/// A time budget in seconds: a year.
pub const SECONDS: f64 = 365.0 * 86_400.0;
/// Bytes in one input file, once unpacked.
pub const FILE_BYTES: usize = 4_000_000_000;
