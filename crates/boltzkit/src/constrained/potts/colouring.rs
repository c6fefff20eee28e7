//! Graph colouring by TabuCol (Hertz and de Werra, 1987). Two colourings are crossed class by class
//! between its runs, as in HEAD (Moalic and Gondran, 2018).

use super::model::{Labelling, Labels, PottsModel};
use super::recognition::NOISE;
use super::walk::{PottsWalk, Randomness, Strictness};
use crate::Stream;
use crate::constrained::moves::below;

/// The moves of a run for each item, at first. They double whenever the two colourings become alike.
const MOVES_PER_ITEM: u64 = 20;
/// A move may not be undone for a random number of moves below this, plus 0.6 for each item in conflict.
const TENURE: usize = 10;
/// After this many runs, the best colouring of the period before replaces one of the two.
const RUNS_PER_PERIOD: u64 = 20;
const FIRST_SWEEPS: u64 = 10;
const NONE: u32 = u32::MAX;

pub(super) struct Colouring<'a> {
    model: &'a PottsModel,
    parents: Vec<Labelling>,
    children: Vec<Labelling>,
    /// The best of this period, and of the one before.
    elites: [Option<Labelling>; 2],
    /// A clamp tells the colours apart, and then classes cannot be exchanged.
    may_cross: bool,
    moves: u64,
    /// A run also ends after this much work, as it does among many conflicts.
    most_work: u64,
    runs: u64,
}

impl<'a> Colouring<'a> {
    /// `None` unless the energy only counts the links whose ends share a label.
    pub fn new(model: &'a PottsModel, most_work: u64) -> Option<Self> {
        let first = model.links.items.first()?.1;
        let counts_conflicts = model.sums.is_empty()
            && model.links.items.iter().all(|link| (link.1 - first).abs() < 4.0 * NOISE * first)
            && model.fields.iter().all(|&field| field == 0.0 || field == f64::INFINITY);
        counts_conflicts.then(|| Self {
            model,
            parents: Vec::new(),
            children: Vec::new(),
            elites: [None, None],
            may_cross: !model.fields.contains(&f64::INFINITY),
            moves: MOVES_PER_ITEM * model.items() as u64,
            most_work,
            runs: 0,
        })
    }

    /// The colouring will join the others at the end of the period, if none is better.
    pub fn admit(&mut self, found: Labelling) {
        if self.elites[0].as_ref().is_none_or(|elite| found.is_better(elite)) {
            self.elites[0] = Some(found);
        }
    }

    /// Makes one run, and returns its answer and its work.
    pub fn step(
        &mut self,
        cold: f64,
        random: &mut Randomness,
        is_over: &dyn Fn() -> bool,
    ) -> (Labelling, u64) {
        let (model, turn) = (self.model, self.children.len());
        let (labels, work) = match &self.parents[..] {
            [] => {
                let mut walk = PottsWalk::new(model, random.labels(model), cold);
                (0..FIRST_SWEEPS).for_each(|_| _ = walk.sweep(cold, Strictness::new(0.0, 1), random));
                (walk.labels, walk.work)
            }
            both if self.may_cross => (self.crossed([&both[turn], &both[1 - turn]], &mut random.stream), 0),
            both => (both[turn].labels.clone(), 0),
        };
        let mut search = TabuCol::new(model, labels);
        let found = model.score(search.run(self.moves, self.most_work, &mut random.stream, is_over));
        self.admit(found.clone());
        self.children.push(found.clone());
        self.runs += 1;
        if self.children.len() == 2 {
            self.parents = std::mem::take(&mut self.children);
            if self.runs.is_multiple_of(RUNS_PER_PERIOD) {
                self.elites[1].take().into_iter().for_each(|elite| self.parents[0] = elite);
                self.elites.swap(0, 1);
            }
            if self.may_cross && self.are_alike() {
                (self.parents, self.elites) = (Vec::new(), [None, None]);
                self.moves = self.moves.saturating_mul(2);
            }
        }
        (found, work + search.work)
    }

    /// Whether the parents have the same classes, but for one item in a hundred.
    fn are_alike(&self) -> bool {
        let count = self.model.label_count;
        let mut shared = vec![0; count * count];
        for (&first, &second) in self.parents[0].labels.iter().zip(&self.parents[1].labels) {
            shared[first as usize * count + second as usize] += 1;
        }
        let kept: usize = shared.chunks_exact(count).filter_map(|class| class.iter().max()).sum();
        100 * kept >= 99 * self.model.items()
    }

    /// The parents take turns to hand on their largest class of the items that are left (Galinier and Hao, 1999).
    fn crossed(&self, parents: [&Labelling; 2], random: &mut Stream) -> Labels {
        let (count, mut child) = (self.model.label_count, vec![NONE; self.model.items()]);
        for label in 0..count {
            let (parent, mut sizes) = (&parents[label % 2].labels, vec![0; count]);
            parent
                .iter()
                .zip(&child)
                .for_each(|(&class, &own)| sizes[class as usize] += u32::from(own == NONE));
            let first = below(count, random);
            let largest =
                (first..count).chain(0..first).max_by_key(|&class| sizes[class]).unwrap_or(0) as u32;
            let taken =
                child.iter_mut().zip(parent).filter(|(own, class)| **own == NONE && **class == largest);
            taken.for_each(|(own, _)| *own = label as u32);
        }
        child.iter_mut().filter(|own| **own == NONE).for_each(|own| *own = below(count, random) as u32);
        child
    }
}

struct TabuCol<'a> {
    model: &'a PottsModel,
    labels: Labels,
    /// How many neighbours have each colour, item by item.
    clashes: Vec<i32>,
    /// The move from which an item may take each colour again.
    tabu_until: Vec<u64>,
    /// The items that are in conflict, and each item's place among them.
    conflicted: Vec<u32>,
    places: Vec<u32>,
    work: u64,
}

impl<'a> TabuCol<'a> {
    /// What a forbidden colour counts as, which is more than any item's neighbours.
    const FORBIDDEN: i32 = 1 << 29;

    fn new(model: &'a PottsModel, labels: Labels) -> Self {
        let forbidden = |&field: &f64| if field == 0.0 { 0 } else { Self::FORBIDDEN };
        let mut clashes: Vec<i32> = model.fields.iter().map(forbidden).collect();
        for (item, clashes) in clashes.chunks_exact_mut(model.label_count).enumerate() {
            model.links.of(item).iter().for_each(|link| clashes[labels[link.0 as usize] as usize] += 1);
        }
        let (tabu_until, places) = (vec![0; clashes.len()], vec![NONE; labels.len()]);
        let work = 3 * model.size();
        let mut search = Self { model, labels, clashes, tabu_until, conflicted: Vec::new(), places, work };
        (0..model.items()).for_each(|item| search.file(item));
        search
    }

    fn own_clashes(&self, item: usize) -> i32 {
        self.clashes[item * self.model.label_count + self.labels[item] as usize]
    }

    /// Puts `item` among the conflicted ones, or takes it out.
    #[inline]
    fn file(&mut self, item: usize) {
        match (self.own_clashes(item) > 0, self.places[item]) {
            (true, NONE) => {
                self.places[item] = self.conflicted.len() as u32;
                self.conflicted.push(item as u32);
            }
            (false, place) if place != NONE => {
                self.conflicted.swap_remove(place as usize);
                self.conflicted
                    .get(place as usize)
                    .into_iter()
                    .for_each(|&last| self.places[last as usize] = place);
                self.places[item] = NONE;
            }
            _ => {}
        }
    }

    fn conflicts(&self) -> i64 {
        self.conflicted.iter().map(|&item| i64::from(self.own_clashes(item as usize))).sum::<i64>() / 2
    }

    /// The last of the best colourings that `moves` moves pass through.
    fn run(&mut self, moves: u64, most_work: u64, random: &mut Stream, is_over: &dyn Fn() -> bool) -> Labels {
        let (count, mut conflicts) = (self.model.label_count, self.conflicts());
        let (mut best, mut fewest) = (self.labels.clone(), conflicts);
        let (mut ties, mut moved, mut next_check) = (Vec::new(), Vec::new(), 0);
        let until = self.work.saturating_add(most_work);
        for now in 0..moves {
            if self.work >= next_check {
                next_check = self.work + super::WORK_BETWEEN_STOP_CHECKS;
                if is_over() {
                    break;
                }
            }
            if conflicts == 0 || self.work >= until {
                break;
            }
            let mut least = Self::FORBIDDEN / 2;
            ties.clear();
            for item in self.conflicted.iter().map(|&item| item as usize) {
                let (own, from) = (self.own_clashes(item), self.labels[item] as usize);
                for (to, &clashes) in self.clashes[item * count..][..count].iter().enumerate() {
                    let delta = clashes - own;
                    if delta <= least
                        && to != from
                        && (self.tabu_until[item * count + to] <= now
                            || conflicts + i64::from(delta) < fewest)
                    {
                        if delta < least {
                            least = delta;
                            ties.clear();
                        }
                        ties.push((item, to));
                    }
                }
            }
            self.work += (8 + self.conflicted.len() * (count + 4)) as u64;
            let Some(&(item, to)) = ties.get(below(ties.len(), random)) else { continue };
            let tenure = 1 + below(TENURE, random) + self.conflicted.len() * 3 / 5;
            self.tabu_until[item * count + self.labels[item] as usize] = now + tenure as u64;
            self.recolour(item, to);
            conflicts += i64::from(least);
            if moved.len() < best.len() {
                moved.push(item);
            }
            if conflicts <= fewest {
                fewest = conflicts;
                if moved.len() == best.len() {
                    best.copy_from_slice(&self.labels);
                }
                moved.drain(..).for_each(|item| best[item] = self.labels[item]);
            }
        }
        debug_assert_eq!(conflicts, self.conflicts());
        best
    }

    fn recolour(&mut self, item: usize, to: usize) {
        let (count, links) = (self.model.label_count, self.model.links.of(item));
        let from = std::mem::replace(&mut self.labels[item], to as u32) as usize;
        for other in links.iter().map(|link| link.0 as usize) {
            self.clashes[other * count + from] -= 1;
            self.clashes[other * count + to] += 1;
            if [from, to].contains(&(self.labels[other] as usize)) {
                self.file(other);
            }
        }
        self.file(item);
        self.work += links.len() as u64;
    }
}
