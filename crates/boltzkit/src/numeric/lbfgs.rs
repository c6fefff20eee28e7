//! Limited-memory BFGS (Nocedal, 1980): a descent direction from the latest steps.
//!
//! The line search is the caller's, since bounds and an L1 penalty each need their own.

use std::collections::VecDeque;

use super::linear::{add_scaled, dot};

/// A step, and the change in the gradient that it made.
struct Correction<T> {
    step: Vec<T>,
    change: Vec<T>,
    /// Their dot product. It is `None` until it is needed.
    curvature: Option<f64>,
}

/// The latest corrections, stored as `T`. Their dot products keep `SUMS` partial sums.
pub(crate) struct Lbfgs<T, const SUMS: usize> {
    /// The newest first.
    corrections: VecDeque<Correction<T>>,
    capacity: usize,
}

impl<T: Into<f64> + Copy + Default, const SUMS: usize> Lbfgs<T, SUMS> {
    pub fn new(capacity: usize) -> Self {
        Self { corrections: VecDeque::new(), capacity }
    }

    pub fn is_empty(&self) -> bool {
        self.corrections.is_empty()
    }

    pub fn push(&mut self, step: Vec<T>, change: Vec<T>) {
        self.corrections.truncate(self.capacity - 1);
        self.corrections.push_front(Correction { step, change, curvature: None });
    }

    /// Takes one variable out of every correction, as when it has come to rest at a bound.
    pub fn forget(&mut self, variable: usize) {
        for Correction { step, change, curvature } in &mut self.corrections {
            (step[variable], change[variable], *curvature) = (T::default(), T::default(), None);
        }
    }

    /// Multiplies `vector` by the estimate of the inverse Hessian, by the two-loop recursion.
    ///
    /// `initial` multiplies by the estimate that the corrections begin from. It gets the newest
    /// change in the gradient, with its curvature. Corrections whose curvature is not positive are left out.
    pub fn apply(&mut self, vector: &mut [f64], initial: impl FnOnce(&mut [f64], Option<(&[T], f64)>)) {
        let mut used = Vec::with_capacity(self.corrections.len());
        for Correction { step, change, curvature } in &mut self.corrections {
            let curvature = *curvature.get_or_insert_with(|| dot::<SUMS>(step, change));
            if curvature > 0.0 {
                let alpha = dot::<SUMS>(step, vector) / curvature;
                add_scaled(vector, -alpha, change);
                used.push((&step[..], &change[..], curvature, alpha));
            }
        }
        initial(vector, used.first().map(|&(_, change, curvature, _)| (change, curvature)));
        for &(step, change, curvature, alpha) in used.iter().rev() {
            add_scaled(vector, alpha - dot::<SUMS>(change, vector) / curvature, step);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conjugate_steps_give_the_inverse_of_a_quadratics_hessian() {
        // The Hessian is [[2, 1], [1, 3]].
        let mut memory = Lbfgs::<f64, 4>::new(5);
        memory.push(vec![1.0, 0.0], vec![2.0, 1.0]);
        memory.push(vec![1.0, 1.0], vec![-1.0, 0.0]);
        memory.push(vec![-1.0, 2.0], vec![0.0, 5.0]);
        let mut vector = [4.0, 7.0];
        memory.apply(&mut vector, |_, _| {});
        assert!((vector[0] - 1.0).abs() < 1e-12 && (vector[1] - 2.0).abs() < 1e-12, "{vector:?}");
    }
}
