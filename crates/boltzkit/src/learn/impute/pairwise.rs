//! The imputer's fully visible machine. It is fitted by pseudolikelihood, with its unknown cells drawn
//! afresh every few steps, as in stochastic EM (Celeux and Diebolt, 1985).

use super::Predictor;
use super::fit::Table;
use super::hidden_cells::HiddenCells;
use crate::Seed;
use crate::learn::train::Penalty;
use crate::learn::train::completed::{CompletedRows, WholeMachine};
use crate::learn::train::descent::{History, Loss, PenalizedDescent, history};
use crate::learn::train::level_loss::LevelLoss;
use crate::numeric::{add_scaled, dot};

/// The L2 penalties that are tried in turn, against the loss of all rows.
const RIDGES: [f64; 7] = [81.0, 27.0, 9.0, 3.0, 1.0, 0.33, 0.11];
/// The one that is taken where there are too few cells to hide.
const UNTRIED_RIDGE: f64 = 1.0;
/// A penalty that takes away less than this share of the squared error is the last.
const LEAST_GAIN: f64 = 0.002;
/// The rows are repeated until there are about this many, so that the draws average out.
const DRAWN_ROWS: usize = 500;
const MOST_COPIES: usize = 8;
/// A round makes so many sweeps of the unknown cells, and then so many steps at most.
const SWEEPS: usize = 3;
const STEPS: usize = 12;
/// The rounds for each penalty, and those whose mean is the result.
const ROUNDS: usize = 2;
const AVERAGED_ROUNDS: usize = 4;
/// Columns that follow each other closely need more of the curvature than one round can find.
const REMEMBERED_STEPS: usize = 30;

pub(super) struct PairwiseFit<'a> {
    table: &'a Table<'a>,
    ridge: f64,
    parameters: Vec<f64>,
    history: History,
}

impl<'a> PairwiseFit<'a> {
    pub fn new(table: &'a Table<'a>, seed: Seed) -> Self {
        let parameters = table.statistics.start(table.graph, 0.0, seed);
        Self { table, ridge: UNTRIED_RIDGE, history: history(parameters.len(), REMEMBERED_STEPS), parameters }
    }

    /// Keeps the penalty whose fit to `rows` best fills their `hidden` cells, and returns its errors.
    pub fn choose_ridge(&mut self, rows: &CompletedRows, hidden: &HiddenCells, seed: Seed) -> Vec<f64> {
        let (Table { graph, layout, halted, .. }, mut loss) = (self.table, self.loss(rows, seed));
        let (mut lowest, mut best) = (f64::INFINITY, (self.ridge, self.parameters.clone(), Vec::new()));
        for ridge in RIDGES {
            self.ridge = ridge;
            (0..ROUNDS).for_each(|_| self.round(&mut loss));
            let machine = WholeMachine::new(graph, layout, &self.parameters);
            let errors = hidden.errors(Predictor::Pairwise(&machine, layout, rows));
            let (error, before) = (dot::<4>(&errors, &errors), lowest);
            if error < lowest {
                (lowest, best) = (error, (ridge, self.parameters.clone(), errors));
            }
            if error >= (1.0 - LEAST_GAIN) * before || halted() {
                break;
            }
        }
        (self.ridge, self.parameters) = (best.0, best.1);
        best.2
    }

    /// The mean of the fits to several draws of the unknown cells, which has less of their noise than any one.
    pub fn finish(mut self, rows: &CompletedRows, seed: Seed) -> Vec<f64> {
        let (mut loss, mut mean) = (self.loss(rows, seed), vec![0.0; self.parameters.len()]);
        // The cells begin at their first levels, and need more sweeps than a round gives.
        loss.redraw_unknown(&self.parameters);
        self.round(&mut loss);
        for _ in 0..AVERAGED_ROUNDS {
            self.round(&mut loss);
            add_scaled(&mut mean, 1.0 / AVERAGED_ROUNDS as f64, &self.parameters);
        }
        mean
    }

    fn loss(&self, rows: &CompletedRows, seed: Seed) -> LevelLoss<'a> {
        let (Table { graph, layout, halted, .. }, copies) =
            (self.table, (DRAWN_ROWS / rows.len()).clamp(1, MOST_COPIES));
        let mut loss = LevelLoss::of_completed(graph, layout, rows.repeated(copies), seed, *halted);
        loss.sweeps = SWEEPS;
        loss
    }

    fn round(&mut self, loss: &mut LevelLoss) {
        let Table { graph, statistics, .. } = self.table;
        let penalty = Penalty { l1: 0.0, l2: self.ridge / statistics.observations };
        let tolerance = (1e-3 * graph.links.len() as f64 / statistics.observations).clamp(1e-5, 0.01);
        loss.redraw_unknown(&self.parameters);
        let descent = PenalizedDescent { graph, statistics, penalty, most_steps: STEPS, tolerance };
        descent.resume(&mut self.history, loss, &mut self.parameters, &mut |_, _| {});
    }
}
