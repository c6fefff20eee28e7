//! Sums over vectors, in double precision whatever their entries are stored in.

/// `SUMS` sums run side by side, since each addition to one waits for the last.
pub(crate) fn dot<const SUMS: usize>(a: &[impl Into<f64> + Copy], b: &[impl Into<f64> + Copy]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<SUMS>(), b.as_chunks::<SUMS>());
    let mut sums = [0.0; SUMS];
    for (a, b) in a.iter().zip(b) {
        (0..SUMS).for_each(|k| sums[k] += a[k].into() * b[k].into());
    }
    a_rest.iter().zip(b_rest).map(|(&a, &b)| a.into() * b.into()).chain(sums).sum()
}

pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, term: &[impl Into<f64> + Copy]) {
    sum.iter_mut().zip(term).for_each(|(sum, &term)| *sum += factor * term.into());
}
