//! Checks, in debug builds, that the walk's increments agree with sums that are made afresh.

use super::Expression;
use super::state::WalkState;

/// Rounding explains a difference of this share of the largest that the sum could be.
const ROUNDING: f64 = 1e-9;

impl WalkState<'_> {
    fn reach(&self, expression: &Expression) -> f64 {
        let bounds = &self.working.bounds;
        let terms = expression.terms().map(|(factor, indices)| factor.abs() * indices.reach(bounds));
        terms.sum::<f64>() + expression.reach_of_squares(bounds)
    }

    /// Panics unless the running energy and activities are those of the point.
    pub fn audit_sums(&self) {
        let point = self.point();
        let (fresh, reach) = (self.working.energy(&point), self.reach(&self.working.objective));
        assert!((self.energy - fresh).abs() <= ROUNDING * reach, "the energy {} is {fresh}", self.energy);
        for (penalty, row) in self.penalties.iter().zip(&self.working.rows) {
            let (running, fresh) = (penalty.activity, row.expression.sum_of_terms(&point));
            let is_close = (running - fresh).abs() <= ROUNDING * self.reach(&row.expression);
            assert!(is_close, "the activity {running} of `{}` is {fresh}", row.original.name);
        }
        assert_eq!(self.broken, self.penalties.iter().filter(|penalty| penalty.is_broken()).count());
    }

    /// Panics unless the pending steps change the energy and the penalties together by `predicted`.
    pub fn audit_move(&self, predicted: f64) {
        let (after, mut before) = (self.point(), self.point());
        self.pending.iter().for_each(|(step, _)| before[step.variable] -= step.by as i64);
        let mut change = self.working.energy(&after) - self.working.energy(&before);
        let mut reach = self.reach(&self.working.objective);
        for (penalty, row) in self.penalties.iter().zip(&self.working.rows) {
            let [old, new] =
                [&before, &after].map(|point| penalty.cost_at(row.expression.sum_of_terms(point)));
            change += new - old;
            reach += old.abs() + new.abs() + penalty.steepest_slope() * self.reach(&row.expression);
        }
        assert!((change - predicted).abs() <= ROUNDING * reach, "a move of {predicted} cost {change}");
    }
}

#[cfg(test)]
mod tests {
    use super::super::state::VariableStep;
    use super::super::working_model::WorkingModel;
    use super::super::{Expression, ModelBuilder};
    use super::WalkState;
    use crate::Sense;

    /// Runs `check` on a state that has a pending step, with the step's predicted cost.
    fn with_pending_step(check: impl FnOnce(&mut WalkState, f64)) {
        let mut builder = ModelBuilder::default();
        let [a, b] = ["a", "b"].map(|name| builder.integer(name, 0.0, 5.0));
        builder.objective(Sense::Maximize, Expression::sum([a]).plus_products([(a, b, 2.0)]));
        builder.at_most("", Expression::sum([a, b]), 3.0);
        let model = builder.build().unwrap();
        let working = WorkingModel::new(&model, &model.bounds);
        let (mut state, step) =
            (WalkState::new(&working, &[1, 2], 1.0), VariableStep { variable: a, by: 2.0 });
        let predicted = state.delta(step);
        state.apply(step);
        state.audit_move(predicted);
        check(&mut state, predicted);
    }

    #[test]
    #[should_panic(expected = "a move of")]
    fn a_wrong_prediction_is_caught() {
        with_pending_step(|state, predicted| state.audit_move(predicted + 1e-3));
    }

    #[test]
    #[should_panic(expected = "the energy")]
    fn a_wrong_increment_is_caught() {
        with_pending_step(|state, _| {
            state.pending[0].1 += 1e-3;
            state.keep(|_| ());
            state.audit_sums();
        });
    }
}
