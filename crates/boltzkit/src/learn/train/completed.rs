//! Rows whose unknown cells and hidden variables are filled in by Gibbs chains of their own.

use crate::learn::engine::Halted;
use crate::learn::graph::Graph;
use crate::learn::rows::Rows;
use crate::potts::{Domains, GibbsChain, GibbsMachine, Layout, Machine};
use crate::run::Team;
use crate::{Seed, Stream};

/// The rows that are redrawn from one stream, whichever thread takes them.
const GROUP: usize = 256;

/// A level for each variable.
pub(super) type Levels = [u16];

#[derive(Clone)]
pub(in crate::learn) struct CompletedRows {
    pub width: usize,
    pub levels: Vec<u16>,
    pub is_known: Vec<bool>,
    /// Each row's share of the weight.
    pub shares: Vec<f64>,
}

impl CompletedRows {
    /// A row with unknown cells comes `copies` times. Those cells begin at their first levels.
    pub fn new(graph: &Graph, layout: &Layout, rows: &Rows, copies: usize) -> Self {
        let (width, total) = (layout.variables.len(), rows.total());
        let mut completed = Self { width, levels: Vec::new(), is_known: Vec::new(), shares: Vec::new() };
        for row in (0..rows.len()).filter(|&row| rows.weight(row) > 0.0) {
            let copies = if rows.is_complete(row) { 1 } else { copies };
            for variable in layout.variables.iter().cycle().take(copies * width) {
                let level = graph.level(variable, rows, row);
                completed.levels.push(level.unwrap_or(0) as u16);
                completed.is_known.push(level.is_some());
            }
            completed.shares.extend(std::iter::repeat_n(rows.weight(row) / total / copies as f64, copies));
        }
        completed
    }

    /// The same rows so many times, with their weight shared among the copies.
    pub fn repeated(&self, copies: usize) -> Self {
        let shares = Vec::from_iter(self.shares.iter().map(|share| share / copies as f64)).repeat(copies);
        Self {
            width: self.width,
            levels: self.levels.repeat(copies),
            is_known: self.is_known.repeat(copies),
            shares,
        }
    }

    pub fn len(&self) -> usize {
        self.shares.len()
    }

    pub fn row(&self, row: usize) -> &Levels {
        &self.levels[row * self.width..][..self.width]
    }

    pub fn known(&self, row: usize) -> &[bool] {
        &self.is_known[row * self.width..][..self.width]
    }

    /// Redraws what the rows leave unknown.
    pub fn redraw(&mut self, machine: &WholeMachine, sweeps: Sweeps, seed: Seed, halted: Halted) {
        let width = self.width;
        let groups = self.levels.chunks_mut(GROUP * width).zip(self.is_known.chunks(GROUP * width));
        Team::for_each(groups.zip(0..), |((levels, is_known), group)| {
            let (mut stream, count) = (seed.child(group).stream(), if halted() { 0 } else { GROUP });
            for (levels, is_known) in levels.chunks_mut(width).zip(is_known.chunks(width)).take(count) {
                machine.redraw(levels, |variable| !is_known[variable], sweeps, &mut stream);
            }
        });
    }
}

#[derive(Clone, Copy)]
pub(in crate::learn) enum Sweeps {
    Plain(usize),
    /// From random levels down to the machine's temperature.
    Annealed(usize),
}

/// A machine with nothing held, of which a chain may move any part.
pub(in crate::learn) struct WholeMachine {
    domains: Domains,
    pub gibbs: GibbsMachine,
    /// For each cell of the weights, its place among the parameters.
    places: Vec<u32>,
}

impl WholeMachine {
    pub fn new(graph: &Graph, layout: &Layout, parameters: &[f64]) -> Self {
        let domains = Domains::new(layout, |_| None).expect("every variable has a level");
        // A machine whose weights are their own places shows where each parameter belongs.
        let row = |slot: usize| graph.neighbours(slot).map(|(other, place)| (other, place as f64));
        let outline = Machine::new(layout, &domains, (|_| 0.0, &parameters[graph.level_places()]), row);
        let places = outline.weights.cells.iter().map(|&place| place as u32).collect();
        let mut whole = Self { domains, gibbs: GibbsMachine::new(&outline, None), places };
        whole.reweigh(graph, layout, parameters);
        whole
    }

    /// Takes new parameters, far sooner than a new machine is made.
    pub fn reweigh(&mut self, graph: &Graph, layout: &Layout, parameters: &[f64]) {
        let held = layout.variables.iter().zip(&self.domains.held);
        let held = Vec::from_iter(held.filter_map(|(variable, level)| Some(variable.term((*level)?).0)));
        let links_to_held = |slot: usize| {
            let places = held.iter().map(move |&other| (other, graph.places(slot)[other] as usize));
            places.filter(|own| own.1 > 0).map(|(other, place)| (other, parameters[place]))
        };
        let biases = (|slot: usize| parameters[slot], &parameters[graph.level_places()]);
        self.gibbs.reweigh(
            &Machine::new(layout, &self.domains, biases, links_to_held),
            &self.places,
            parameters,
        );
    }

    /// Each level's probability given the known cells of a row, by mean-field theory. It is right only
    /// for the variables that are unknown.
    pub fn mean_field(&self, layout: &Layout, levels: &Levels, is_known: &[bool]) -> Vec<f64> {
        let free = &self.domains.free;
        let parts = Vec::from_iter((0..free.len()).filter(|&part| !is_known[free[part].variable]));
        let mut shares = vec![0.0; layout.levels];
        self.gibbs.mean_field(&mut self.chain(levels), &parts, &mut shares);
        if free.len() == levels.len() { shares } else { self.domains.spread(layout, &shares) }
    }

    pub fn redraw(
        &self,
        levels: &mut Levels,
        is_free: impl Fn(usize) -> bool,
        sweeps: Sweeps,
        stream: &mut Stream,
    ) {
        let free = &self.domains.free;
        // The hidden variables come last, and go first, so that they suit the row before the row suits them.
        let parts: Vec<usize> = (0..free.len()).rev().filter(|&part| is_free(free[part].variable)).collect();
        if parts.is_empty() {
            return;
        }
        let mut chain = self.chain(levels);
        match sweeps {
            Sweeps::Plain(count) => {
                (0..count).for_each(|_| _ = self.gibbs.sweep(&mut chain, parts.iter().copied(), 1.0, stream));
            }
            Sweeps::Annealed(count) => self.gibbs.anneal(&mut chain, parts.iter().copied(), count, stream),
        }
        self.store(&chain, levels);
    }

    /// Sweeps every variable of each of the `chains`, which lie end to end.
    pub fn redraw_together(&self, chains: &mut Levels, sweeps: usize, streams: &mut [Stream]) {
        let width = self.domains.held.len();
        let mut own: Vec<GibbsChain> = chains.chunks(width).map(|levels| self.chain(levels)).collect();
        self.gibbs.sweep_together(&mut own, sweeps, streams);
        own.iter().zip(chains.chunks_mut(width)).for_each(|(chain, levels)| self.store(chain, levels));
    }

    pub fn chain(&self, levels: &Levels) -> GibbsChain {
        self.gibbs.chain(self.domains.free.iter().map(|free| levels[free.variable].into()).collect())
    }

    pub fn store(&self, chain: &GibbsChain, levels: &mut Levels) {
        self.domains
            .free
            .iter()
            .zip(&chain.choices)
            .for_each(|(free, &choice)| levels[free.variable] = choice as u16);
    }
}
