//! The shortest tour so far, and the ways in which other tours shorten it.

use super::Answer;
use super::candidates::Candidates;
use super::graph::{Node, TourGraph};
use super::merge::merge;
use super::population::Population;
use crate::Stream;

/// The answers of several chains are crossed for at most this many generations for each of them.
const GENERATIONS_PER_ANSWER: u32 = 5;

pub(super) struct BestTour<'a> {
    graph: &'a TourGraph<'a>,
    pub cycle: Vec<Node>,
    pub answer: Answer,
}

impl<'a> BestTour<'a> {
    pub fn new(graph: &'a TourGraph<'a>, answer: Answer) -> Self {
        Self { graph, cycle: graph.cycle_of(&answer.order), answer }
    }

    pub fn merge_with(&mut self, cycle: &[Node]) {
        let cycle = merge(self.graph, &self.cycle, cycle);
        self.offer(cycle);
    }

    /// Keeps `cycle` if it is the shorter, and returns its length.
    pub fn offer(&mut self, cycle: Vec<Node>) -> f64 {
        let answer = self.graph.cities.answer(self.graph.order_of(&cycle));
        let length = answer.objective;
        if self.graph.cities.is_shorter(&answer, &self.answer) {
            (self.cycle, self.answer) = (cycle, answer);
        }
        length
    }
}

/// The shortest of `answers`, with the parts of the others that shorten it.
pub(super) fn merged(
    graph: &TourGraph<'_>,
    candidates: &Candidates,
    answers: &[&Answer],
    random: &mut Stream,
    is_over: &dyn Fn() -> bool,
) -> Answer {
    let mut best = BestTour::new(graph, graph.cities.shortest_of(answers.iter().copied().cloned()));
    let mut population = Population::new(graph, candidates);
    for answer in answers.iter().take_while(|_| !is_over()) {
        let cycle = graph.cycle_of(&answer.order);
        best.merge_with(&cycle);
        population.add(cycle);
    }
    let most_generations = GENERATIONS_PER_ANSWER * population.len() as u32;
    while !population.is_idle() && population.generations < most_generations && !is_over() {
        population.cross(0.0, random);
    }
    match population.best() {
        Some((cycle, _)) if is_over() => _ = best.offer(cycle.to_vec()),
        Some((cycle, _)) => best.merge_with(cycle),
        None => {}
    }
    best.answer
}
