//! A point with its running sums. Steps are tried on it one after another, and then kept or undone.

use super::gauge::Gauge;
use super::tables::Tables;

/// A change of one variable.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub variable: usize,
    pub by: f64,
}

pub(super) struct State<'a> {
    pub tables: &'a Tables<'a>,
    pub values: Vec<f64>,
    pub gauges: Vec<Gauge>,
    /// The objective with the sign that is minimised, and the rows that are broken, before the trial.
    pub energy: f64,
    pub broken: usize,
    is_broken: Vec<bool>,
    /// The energy's slope in each variable before the trial, leaving out the variable's own square.
    fields: Vec<f64>,
    /// The steps on trial, each with its change in the energy.
    pub trial: Vec<(Step, f64)>,
    /// The rows that they touched, each with its activity and charge before that.
    pub touched: Vec<(u32, f64, f64)>,
    /// The rows' entries, with those whose variable is above its lower bound first in each row.
    sorted: Vec<u32>,
    places: Vec<u32>,
    raised: Vec<u32>,
    /// The terms read so far, which is the measure of effort.
    pub work: u64,
}

impl<'a> State<'a> {
    pub fn new(tables: &'a Tables<'a>, values: &[i64], typical_cost: f64) -> Self {
        let sorted = tables.members.items.clone();
        let mut places = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|(&entry, place)| places[entry as usize] = place);
        let mut state = Self {
            tables,
            values: values.iter().map(|&value| value as f64).collect(),
            gauges: tables.rows.iter().map(|row| Gauge::new(row, typical_cost)).collect(),
            energy: 0.0,
            broken: 0,
            is_broken: Vec::new(),
            fields: vec![0.0; values.len()],
            trial: Vec::new(),
            touched: Vec::new(),
            sorted,
            places,
            raised: vec![0; tables.rows.len()],
            work: 0,
        };
        let raised =
            (0..values.len()).filter(|&variable| values[variable] as f64 > tables.bounds[variable].0);
        raised.for_each(|variable| state.sort(variable, true));
        state.refresh();
        state
    }

    pub fn point(&self) -> Vec<i64> {
        self.values.iter().map(|&value| value as i64).collect()
    }

    /// Computes the running sums afresh, since they drift.
    pub fn refresh(&mut self) {
        let (Tables { rows, couplings, costs, .. }, point) = (self.tables, self.point());
        self.energy = self.tables.energy(&point);
        self.gauges
            .iter_mut()
            .zip(rows)
            .for_each(|(gauge, row)| gauge.set(row.expression.sum_of_terms(&point)));
        self.is_broken = self.gauges.iter().map(Gauge::is_broken).collect();
        self.broken = self.is_broken.iter().filter(|&&is_broken| is_broken).count();
        for (variable, field) in self.fields.iter_mut().enumerate() {
            let pulls =
                couplings.of(variable).iter().map(|&(other, factor)| factor * self.values[other as usize]);
            *field = costs[variable].0 + pulls.sum::<f64>();
        }
    }

    /// The entries of `row`: those whose variable is above its lower bound, and the others.
    #[inline]
    pub fn members(&self, row: usize) -> (&[u32], &[u32]) {
        self.sorted[self.tables.members.span(row)].split_at(self.raised[row] as usize)
    }

    /// The change in its row's activity for each unit of a step `by` of the entry's variable.
    #[inline(always)]
    pub fn slope(&self, index: usize, by: f64) -> f64 {
        let Tables { columns, products, .. } = self.tables;
        let entry = columns.items[index];
        if products.items.is_empty() {
            return entry.factor;
        }
        let term = |&(other, factor): &(u32, f64)| {
            let value = self.values[other as usize];
            factor * if other == entry.variable { 2.0 * value + by } else { value }
        };
        entry.factor + products.of(index).iter().map(term).sum::<f64>()
    }

    /// The change in the energy if `step` follows those on trial.
    #[inline(always)]
    pub fn energy_change(&self, Step { variable, by }: Step) -> f64 {
        let mut slope =
            self.fields[variable] + self.tables.costs[variable].1 * (2.0 * self.values[variable] + by);
        if !self.tables.couplings.items.is_empty() {
            for (earlier, _) in &self.trial {
                slope += earlier.by * self.tables.coupling(earlier.variable, variable as u32);
            }
        }
        by * slope
    }

    /// The change in the energy and the charges together.
    #[inline(always)]
    pub fn price(&self, step: Step) -> f64 {
        let (columns, mut change) = (&self.tables.columns, self.energy_change(step));
        let rise = |row: u32, slope: f64| {
            let gauge = &self.gauges[row as usize];
            gauge.price(gauge.activity + step.by * slope) - gauge.charge
        };
        if self.tables.products.items.is_empty() {
            columns.of(step.variable).iter().for_each(|entry| change += rise(entry.row, entry.factor));
        } else {
            columns
                .span(step.variable)
                .for_each(|at| change += rise(columns.items[at].row, self.slope(at, step.by)));
        }
        change
    }

    /// The terms that pricing a step of `variable` reads.
    #[inline(always)]
    pub fn work_of(&self, variable: usize) -> u64 {
        let (span, products) = (self.tables.columns.span(variable), &self.tables.products);
        let in_products =
            if products.items.is_empty() { 0 } else { span.clone().map(|at| products.span(at).len()).sum() };
        (4 + span.len() + in_products) as u64
    }

    /// Puts `step` on trial. Its variable must not be on trial already.
    #[inline]
    pub fn attempt(&mut self, step: Step) {
        for index in self.tables.columns.span(step.variable) {
            let (row, slope) = (self.tables.columns.items[index].row, self.slope(index, step.by));
            let gauge = &mut self.gauges[row as usize];
            self.touched.push((row, gauge.activity, gauge.charge));
            gauge.set(gauge.activity + step.by * slope);
        }
        self.trial.push((step, self.energy_change(step)));
        self.values[step.variable] += step.by;
        self.work += 2 * self.work_of(step.variable);
    }

    #[inline]
    pub fn undo(&mut self) {
        for (row, activity, charge) in self.touched.drain(..).rev() {
            let gauge = &mut self.gauges[row as usize];
            (gauge.activity, gauge.charge) = (activity, charge);
        }
        self.trial.drain(..).for_each(|(step, _)| self.values[step.variable] -= step.by);
    }

    /// Keeps the steps on trial, and tells `moved` of each variable.
    pub fn keep(&mut self, mut moved: impl FnMut(usize)) {
        for (row, ..) in self.touched.drain(..) {
            let is_broken = self.gauges[row as usize].is_broken();
            let was_broken = std::mem::replace(&mut self.is_broken[row as usize], is_broken);
            self.broken = self.broken + usize::from(is_broken) - usize::from(was_broken);
        }
        while let Some((Step { variable, by }, change)) = self.trial.pop() {
            self.energy += change;
            let couplings = self.tables.couplings.of(variable);
            couplings.iter().for_each(|&(other, factor)| self.fields[other as usize] += by * factor);
            self.work += couplings.len() as u64 / 2;
            let (value, low) = (self.values[variable], self.tables.bounds[variable].0);
            if value == low || value - by == low {
                self.sort(variable, value > low);
            }
            moved(variable);
        }
    }

    /// Moves a variable's entries into the raised part of their rows, or out of it.
    fn sort(&mut self, variable: usize, is_raised: bool) {
        for index in self.tables.columns.span(variable) {
            let row = self.tables.columns.items[index].row as usize;
            self.raised[row] -= u32::from(!is_raised);
            let border = self.tables.members.span(row).start + self.raised[row] as usize;
            self.raised[row] += u32::from(is_raised);
            let other = self.sorted[border] as usize;
            self.sorted.swap(border, self.places[index] as usize);
            self.places.swap(index, other);
        }
    }
}
