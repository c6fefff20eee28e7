//! The powers of two that some numbers occupy.

/// How many exponents a double can have.
pub(crate) const EXPONENTS: usize = 2048;

/// The exponent as it is stored, which is 1023 for 1.
pub(crate) fn exponent(value: f64) -> usize {
    (value.abs().to_bits() >> 52) as usize
}

/// The gaps of more than `least` powers of two among the sizes of `values`, as the exponents on either side.
pub(crate) fn exponent_gaps(values: impl Iterator<Item = f64>, least: usize) -> Vec<[usize; 2]> {
    let mut occurs = [false; EXPONENTS];
    values.for_each(|value| occurs[exponent(value)] = true);
    let exponents: Vec<usize> = (0..EXPONENTS).filter(|&exponent| occurs[exponent]).collect();
    exponents.array_windows().copied().filter(|[low, high]| high - low > least).collect()
}
