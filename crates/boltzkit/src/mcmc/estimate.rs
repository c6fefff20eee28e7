//! A logarithm with its standard error, and the sums that lead to one.

/// An estimate of a logarithm, with its standard error.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate, in nats.
    pub value: f64,
    /// Its standard error, from the spread of the chains.
    pub standard_error: f64,
}

/// `ln Σ exp(x)`; minus infinity for no terms.
pub(crate) fn log_sum(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let peak = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    peak + libm::log(terms.map(|term| libm::exp(term - peak)).sum())
}

pub(super) fn mean_and_variance(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0))
}

/// The standard error of a mean of `count` values with this sample variance. A variance from few
/// values is itself uncertain, so the error is widened until two of them span Student's 95% interval.
pub(super) fn error_of_mean(variance: f64, count: usize) -> f64 {
    (variance / count as f64).sqrt() * (1.0 + 1.3 / (count - 1) as f64)
}
