//! A point with its running sums. Steps are applied one after another, and are pending until
//! they are kept or undone together.

use super::penalty::ConstraintPenalty;
use super::working_model::WorkingModel;

/// A change of one variable.
#[derive(Clone, Copy)]
pub(super) struct VariableStep {
    pub variable: usize,
    pub by: f64,
}

pub(super) struct WalkState<'a> {
    pub working: &'a WorkingModel<'a>,
    pub values: Vec<f64>,
    pub penalties: Vec<ConstraintPenalty>,
    /// The objective with the sign that is minimised, and the rows that are broken, before the pending steps.
    pub energy: f64,
    pub broken: usize,
    is_broken: Vec<bool>,
    /// The energy's slope in each variable before the pending steps, leaving out the variable's own square.
    fields: Vec<f64>,
    /// The sums within the squares, after the pending steps.
    sums: Vec<f64>,
    /// The pending steps, each with its change in the energy.
    pub pending: Vec<(VariableStep, f64)>,
    /// The rows that they touched, each with its activity and cost before that.
    pub touched: Vec<(u32, f64, f64)>,
    /// The rows' entries, with those whose variable is above its lower bound first in each row.
    sorted: Vec<u32>,
    places: Vec<u32>,
    raised: Vec<u32>,
    /// The terms read so far, which is the measure of effort.
    pub work: u64,
}

impl<'a> WalkState<'a> {
    pub fn new(working: &'a WorkingModel<'a>, values: &[i64], typical_cost: f64) -> Self {
        let sorted = working.members.items.clone();
        let mut places = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|(&entry, place)| places[entry as usize] = place);
        let mut state = Self {
            working,
            values: values.iter().map(|&value| value as f64).collect(),
            penalties: working.rows.iter().map(|row| ConstraintPenalty::new(row, typical_cost)).collect(),
            energy: 0.0,
            broken: 0,
            is_broken: Vec::new(),
            fields: vec![0.0; values.len()],
            sums: Vec::new(),
            pending: Vec::new(),
            touched: Vec::new(),
            sorted,
            places,
            raised: vec![0; working.rows.len()],
            work: 0,
        };
        let raised =
            (0..values.len()).filter(|&variable| values[variable] as f64 > working.bounds[variable].0);
        raised.for_each(|variable| state.sort(variable, true));
        state.refresh();
        state
    }

    pub fn point(&self) -> Vec<i64> {
        self.values.iter().map(|&value| value as i64).collect()
    }

    /// Computes the running sums afresh, since they drift.
    pub fn refresh(&mut self) {
        let (WorkingModel { rows, couplings, costs, .. }, point) = (self.working, self.point());
        (self.energy, self.sums) = (self.working.energy(&point), self.working.sums(&point));
        self.penalties
            .iter_mut()
            .zip(rows)
            .for_each(|(penalty, row)| penalty.set(row.expression.sum_of_terms(&point)));
        self.is_broken = self.penalties.iter().map(ConstraintPenalty::is_broken).collect();
        self.broken = self.is_broken.iter().filter(|&&is_broken| is_broken).count();
        for (variable, field) in self.fields.iter_mut().enumerate() {
            let coupled =
                couplings.of(variable).iter().map(|&(other, factor)| factor * self.values[other as usize]);
            *field = costs[variable].0 + coupled.sum::<f64>();
        }
    }

    /// The entries of `row`: those whose variable is above its lower bound, and the others.
    #[inline]
    pub fn members(&self, row: usize) -> (&[u32], &[u32]) {
        self.sorted[self.working.members.span(row)].split_at(self.raised[row] as usize)
    }

    /// The change in its row's activity for each unit of a step `by` of the entry's variable.
    #[inline(always)]
    pub fn slope(&self, index: usize, by: f64) -> f64 {
        let WorkingModel { columns, products, .. } = self.working;
        let entry = columns.items[index];
        if !self.working.has_curved_rows {
            return entry.factor;
        }
        let term = |&(other, factor): &(u32, f64)| {
            let value = self.values[other as usize];
            factor * if other == entry.variable { 2.0 * value + by } else { value }
        };
        let squares = self.working.square_slope(Some(entry.row), entry.variable as usize, by, &self.sums);
        entry.factor + products.of(index).iter().map(term).sum::<f64>() + squares
    }

    /// The change in the energy if `step` follows the pending ones.
    #[inline(always)]
    pub fn energy_change(&self, VariableStep { variable, by }: VariableStep) -> f64 {
        let mut slope =
            self.fields[variable] + self.working.costs[variable].1 * (2.0 * self.values[variable] + by);
        if !self.working.couplings.items.is_empty() {
            for (earlier, _) in &self.pending {
                slope += earlier.by * self.working.coupling(earlier.variable, variable as u32);
            }
        }
        if !self.sums.is_empty() {
            slope += self.working.square_slope(None, variable, by, &self.sums);
        }
        by * slope
    }

    /// The change in the energy and the penalties together.
    #[inline(always)]
    pub fn delta(&self, step: VariableStep) -> f64 {
        let (columns, mut change) = (&self.working.columns, self.energy_change(step));
        let rise = |row: u32, slope: f64| {
            let penalty = &self.penalties[row as usize];
            penalty.cost_at(penalty.activity + step.by * slope) - penalty.cost
        };
        if !self.working.has_curved_rows {
            columns.of(step.variable).iter().for_each(|entry| change += rise(entry.row, entry.factor));
        } else {
            columns
                .span(step.variable)
                .for_each(|at| change += rise(columns.items[at].row, self.slope(at, step.by)));
        }
        change
    }

    /// The terms that costing a step of `variable` reads.
    #[inline(always)]
    pub fn work_of(&self, variable: usize) -> u64 {
        let (span, products) = (self.working.columns.span(variable), &self.working.products);
        let in_products =
            if products.items.is_empty() { 0 } else { span.clone().map(|at| products.span(at).len()).sum() };
        (4 + span.len() + in_products) as u64
    }

    /// Applies `step`, which is then pending. Its variable must have no pending step.
    #[inline]
    pub fn apply(&mut self, step: VariableStep) {
        for index in self.working.columns.span(step.variable) {
            let (row, slope) = (self.working.columns.items[index].row, self.slope(index, step.by));
            let penalty = &mut self.penalties[row as usize];
            self.touched.push((row, penalty.activity, penalty.cost));
            penalty.set(penalty.activity + step.by * slope);
        }
        self.pending.push((step, self.energy_change(step)));
        self.shift(step.variable, step.by);
        self.work += 2 * self.work_of(step.variable);
    }

    #[inline(always)]
    fn shift(&mut self, variable: usize, by: f64) {
        self.values[variable] += by;
        for entry in self.working.squares_of(variable) {
            self.sums[entry.sum as usize] += by * entry.coefficient;
        }
    }

    #[inline]
    pub fn undo(&mut self) {
        for (row, activity, cost) in self.touched.drain(..).rev() {
            let penalty = &mut self.penalties[row as usize];
            (penalty.activity, penalty.cost) = (activity, cost);
        }
        while let Some((step, _)) = self.pending.pop() {
            self.shift(step.variable, -step.by);
        }
    }

    /// Keeps the pending steps, and tells `moved` of each variable.
    pub fn keep(&mut self, mut moved: impl FnMut(usize)) {
        for (row, ..) in self.touched.drain(..) {
            let is_broken = self.penalties[row as usize].is_broken();
            let was_broken = std::mem::replace(&mut self.is_broken[row as usize], is_broken);
            self.broken = self.broken + usize::from(is_broken) - usize::from(was_broken);
        }
        while let Some((VariableStep { variable, by }, change)) = self.pending.pop() {
            self.energy += change;
            let couplings = self.working.couplings.of(variable);
            couplings.iter().for_each(|&(other, factor)| self.fields[other as usize] += by * factor);
            self.work += couplings.len() as u64 / 2;
            let (value, low) = (self.values[variable], self.working.bounds[variable].0);
            if value == low || value - by == low {
                self.sort(variable, value > low);
            }
            moved(variable);
        }
    }

    /// Moves a variable's entries into the raised part of their rows, or out of it.
    fn sort(&mut self, variable: usize, is_raised: bool) {
        for index in self.working.columns.span(variable) {
            let row = self.working.columns.items[index].row as usize;
            self.raised[row] -= u32::from(!is_raised);
            let border = self.working.members.span(row).start + self.raised[row] as usize;
            self.raised[row] += u32::from(is_raised);
            let other = self.sorted[border] as usize;
            self.sorted.swap(border, self.places[index] as usize);
            self.places.swap(index, other);
        }
    }
}
