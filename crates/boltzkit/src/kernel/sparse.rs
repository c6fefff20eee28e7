//! Replicas in lanes: one vector holds a spin of every replica, and fields are summed afresh.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::hubs::{self, Hub, Hubs};
use super::lane::{Lane, MOST_LANES, SpinRow};
use super::layout::{Layout, Visitor};
use super::precision::{NumberType, Precision};
use super::rows::{NeighbourCounts, sum, weighted_sum};
use super::thresholds::{LONGEST_STRETCH, ThresholdReader, ThresholdTable, scale_of};
use super::{Kernel, Replicas, Rule};
use crate::vector::prefetch;
use crate::{Network, Stage, Stream, limits};

/// Sites are sorted by shape within blocks of this many, which keeps neighbours near in memory.
const SORTED_BLOCK: usize = 8192;
/// The processor learns the loops of so few units, so they are swept in the order that users expect.
const LARGEST_UNSORTED: usize = 64;
/// A row this many bytes away has probably left the core's own cache.
const FAR_BYTES: u32 = 1 << 20;
/// How many neighbours early a row is asked for.
const LOOK_AHEAD: usize = 384;
/// The cost of sweeping half rows, as a percentage of that of whole ones.
const HALF_ROW_PERCENT: u64 = 56;
const _: () = assert!(limits::VARIABLES * 64 <= u32::MAX as usize, "the offset of a row must fit");

pub(super) struct Sparse<R: SpinRow> {
    units: Vec<u32>,
    /// Consecutive sites of one shape, whose loops the processor therefore predicts.
    runs: Vec<(NeighbourCounts, usize)>,
    /// Each neighbour as the offset in bytes of its row of spins.
    neighbours: Vec<u32>,
    /// Whether so many of them are far that fetching them early pays.
    is_scattered: bool,
    weights: Vec<R::Lane>,
    biases: Vec<R::Lane>,
    pub(super) hubs: Hubs<R>,
    /// The temperature above which hubs are kept warmer.
    warms_above: f64,
    precision: Precision,
    rule: Rule,
    offset: f64,
    cost: u64,
}

pub(super) fn sweep_cost(network: &Network, precision: &Precision, lanes: usize) -> u64 {
    let per_link = match (precision.width, precision.whole_weights) {
        (NumberType::I8, Some(..=1.0)) => 3,
        (NumberType::I8 | NumberType::I16, _) => 4,
        _ => 6,
    };
    let cost = 12 * network.len() + per_link * network.link_count();
    // Past the caches, each neighbour is a wait for memory.
    let cost = (cost * (1 + (network.len() / 100_000).min(3))) as u64;
    if lanes < precision.width.lanes() { (cost * HALF_ROW_PERCENT).div_ceil(100) } else { cost }
}

impl<R: SpinRow> Sparse<R> {
    /// With `warms_above`, hubs are kept warmer than the other units down to that temperature.
    pub fn new(network: &Network, precision: &Precision, rule: Rule, warms_above: Option<f64>) -> Self {
        let per_step = 1.0 / precision.step;
        // Bytes have no vector multiply, so a small whole weight repeats its neighbour instead.
        let by_repeats = precision.width == NumberType::I8 || precision.whole_weights == Some(1.0);
        let repeats = |weight: f64| i32::from(i16::nearest(weight * per_step));
        let shape = |unit: usize| {
            let mut shape = NeighbourCounts::default();
            for (_, weight) in network.row(unit).iter() {
                if by_repeats {
                    shape.added += repeats(weight).max(0) as u32;
                    shape.subtracted += (-repeats(weight)).max(0) as u32;
                } else {
                    shape.weighted += 1;
                }
            }
            shape
        };
        let warmths = hubs::warmths(network, precision, warms_above.is_some());
        let (mut sites, mut hub_sites): (Vec<(NeighbourCounts, u32)>, Vec<_>) = (0..network.len())
            .map(|unit| (shape(unit), unit as u32))
            .partition(|site| warmths[site.1 as usize].is_none());
        if network.len() > LARGEST_UNSORTED {
            sites.chunks_mut(SORTED_BLOCK).for_each(<[_]>::sort_unstable);
            hub_sites.sort_unstable();
        }
        let ordinary = sites.len();
        sites.append(&mut hub_sites);
        let mut offset_of = vec![0; sites.len()];
        for (site, &(_, unit)) in sites.iter().enumerate() {
            offset_of[unit as usize] = (site * size_of::<R>()) as u32;
        }
        let (mut neighbours, mut weights) = (Vec::with_capacity(2 * network.link_count()), Vec::new());
        let mut far = 0;
        for &(shape, unit) in &sites {
            let (row, first) = (network.row(unit as usize).iter(), neighbours.len());
            if by_repeats {
                let mut ends = [first, first + shape.added as usize];
                neighbours.resize(ends[1] + shape.subtracted as usize, 0);
                for (other, weight) in row {
                    let end = &mut ends[usize::from(weight < 0.0)];
                    for _ in 0..repeats(weight).abs() {
                        neighbours[*end] = offset_of[other];
                        *end += 1;
                    }
                }
            } else {
                for (other, weight) in row {
                    neighbours.push(offset_of[other]);
                    weights.push(R::Lane::nearest(weight * per_step));
                }
            }
            let own = offset_of[unit as usize];
            far += neighbours[first..].iter().filter(|offset| offset.abs_diff(own) > FAR_BYTES).count();
        }
        let units = sites.iter().map(|site| site.1).collect();
        let (sites, hub_sites) = sites.split_at(ordinary);
        let runs = sites.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.chunks(LONGEST_STRETCH));
        let bias = |unit: u32| -network.thresholds()[unit as usize] * per_step;
        let hub = |&(shape, unit): &(NeighbourCounts, u32)| Hub {
            shape,
            bias: i16::nearest(bias(unit)).into(),
            warmth: warmths[unit as usize].unwrap_or(1.0),
        };
        let count = |of: fn(NeighbourCounts) -> u32| sites.iter().map(|site| of(site.0) as usize).sum();
        Self {
            units,
            hubs: Hubs {
                hubs: hub_sites.iter().map(hub).collect(),
                neighbours: neighbours.split_off(count(NeighbourCounts::total)),
                weights: weights.split_off(count(|shape| shape.weighted)),
            },
            warms_above: warms_above.unwrap_or(f64::INFINITY),
            runs: runs.map(|run| (run[0].0, run.len())).collect(),
            is_scattered: 4 * far > neighbours.len(),
            neighbours,
            weights,
            biases: sites.iter().map(|site| R::Lane::nearest(bias(site.1))).collect(),
            precision: *precision,
            rule,
            offset: network.offset(),
            cost: sweep_cost(network, precision, R::LANES),
        }
    }
}

impl<R: SpinRow> Layout<R> for Sparse<R> {
    fn units(&self) -> &[u32] {
        &self.units
    }

    fn energy(&self, total: f64) -> f64 {
        self.offset - total * self.precision.step / 2.0
    }

    #[inline(always)]
    fn visit<S: Simd, V: Visitor<R>>(&self, simd: S, spins: &mut [R], visitor: &mut V) {
        assert_eq!(spins.len(), self.units.len());
        let (mut neighbours, mut weights, mut first) = (&self.neighbours[..], &self.weights[..], 0);
        let mut early = self.neighbours.get(LOOK_AHEAD..).unwrap_or_default().iter();
        for &(shape, count) in &self.runs {
            let [added, subtracted, weighted] =
                [shape.added, shape.subtracted, shape.weighted].map(|n| n as usize);
            let (run_neighbours, run_weights);
            (run_neighbours, neighbours) = neighbours.split_at(count * (added + subtracted + weighted));
            (run_weights, weights) = weights.split_at(count * weighted);
            if self.is_scattered {
                let ahead = early.by_ref().take(run_neighbours.len());
                ahead.for_each(|&offset| prefetch(spins.as_ptr().wrapping_byte_add(offset as usize)));
            }
            let biases = &self.biases[first..first + count];
            let run = SiteRun { first, biases, neighbours: run_neighbours, weights: run_weights };
            first += count;
            visitor.prepare(count);
            // With the counts known when compiling, the loops over few neighbours disappear.
            macro_rules! unrolled {
                ($($shape:tt)*) => {
                    match (added, subtracted, weighted) {
                        $($shape => run.visit(simd, $shape, spins, visitor),)*
                        shape => run.visit(simd, shape, spins, visitor),
                    }
                };
            }
            if const { !V::IS_UNROLLED } {
                run.visit(simd, (added, subtracted, weighted), spins, visitor);
            } else if const { size_of::<R::Lane>() == 1 } {
                unrolled! {
                    (0, 1, 0) (0, 2, 0) (0, 3, 0) (0, 4, 0) (0, 5, 0) (0, 6, 0) (0, 7, 0) (0, 8, 0) (0, 9, 0)
                    (1, 3, 0) (2, 2, 0) (3, 1, 0) (4, 0, 0)
                    (1, 5, 0) (2, 4, 0) (3, 3, 0) (4, 2, 0) (5, 1, 0) (6, 0, 0)
                }
            } else {
                unrolled! { (0, 0, 2) (0, 0, 3) (0, 0, 4) (0, 0, 5) (0, 0, 6) (0, 0, 7) (0, 0, 8) }
            }
        }
    }
}

/// Consecutive sites of one shape.
struct SiteRun<'a, R: SpinRow> {
    first: usize,
    biases: &'a [R::Lane],
    neighbours: &'a [u32],
    weights: &'a [R::Lane],
}

impl<R: SpinRow> SiteRun<'_, R> {
    #[inline(always)]
    fn visit<S: Simd>(
        mut self,
        simd: S,
        (added, subtracted, weighted): (usize, usize, usize),
        spins: &mut [R],
        visitor: &mut impl Visitor<R>,
    ) {
        for (site, &bias) in (self.first..).zip(self.biases) {
            let (neighbours, weights);
            (neighbours, self.neighbours) = self.neighbours.split_at(added + subtracted + weighted);
            let mut field = R::splat(simd, bias);
            if size_of::<R::Lane>() == 1 || weighted == 0 {
                field += sum::<R, S>(simd, spins, &neighbours[..added]);
                field -= sum::<R, S>(simd, spins, &neighbours[added..]);
            } else {
                (weights, self.weights) = self.weights.split_at(weighted);
                field += weighted_sum(simd, spins, neighbours, weights);
            }
            visitor.take(simd, &mut spins[site], field, bias);
        }
    }
}

/// Flips the spins whose costs are below their thresholds.
impl<R: SpinRow> Visitor<R> for ThresholdReader<'_, R::Lane> {
    const IS_UNROLLED: bool = size_of::<R::Lane>() <= 2;

    #[inline(always)]
    fn prepare(&mut self, count: usize) {
        ThresholdReader::prepare(self, count);
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, row: &mut R, field: R::Vector<S>, _: R::Lane) {
        let [zero, up, down] = [0, 1, -1].map(R::Lane::from);
        let zero = R::splat(simd, zero);
        let is_up = R::load(simd, row.as_ref()).simd_gt(zero);
        let stays = is_up.select(field, zero - field).simd_gt(R::load(simd, self.next()));
        // Choosing between the old spins and their negatives would compile to a masked store, which
        // stalls the next site where that is a neighbour.
        (is_up ^ stays).select(R::splat(simd, down), R::splat(simd, up)).store_slice(row.as_mut());
    }
}

impl<R: SpinRow> Kernel for Sparse<R> {
    fn name(&self) -> String {
        format!("sparse {}", R::Lane::NAME)
    }

    fn lanes(&self) -> usize {
        R::LANES
    }

    fn sweep_cost(&self) -> u64 {
        self.cost
    }

    fn energy_error(&self) -> f64 {
        self.precision.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        Box::new(SparseReplicas {
            kernel: self,
            spins: self.import(start),
            noise: ThresholdTable::new(stream, self.rule),
        })
    }
}

struct SparseReplicas<'a, R: SpinRow> {
    kernel: &'a Sparse<R>,
    spins: Vec<R>,
    noise: ThresholdTable<R::Lane>,
}

impl<R: SpinRow> Replicas for SparseReplicas<'_, R> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        dispatch!(Level::new(), simd => advance(simd, self, stage.temperature, sweeps));
    }

    fn temper(&mut self, ratios: &[f64]) -> bool {
        self.noise.temper(ratios)
    }

    fn measure(&mut self, energies: &mut [f64]) {
        self.kernel.measure(&mut self.spins, energies);
        if !self.kernel.hubs.hubs.is_empty() {
            let totals = dispatch!(Level::new(), simd => hub_totals(simd, self));
            for (energy, total) in energies.iter_mut().zip(totals) {
                *energy -= total as f64 * self.kernel.precision.step / 2.0;
            }
        }
    }

    fn copy_lanes(&mut self, sources: &[usize]) -> bool {
        let width = size_of::<R::Lane>();
        let bytes: Vec<u8> =
            (0..size_of::<R>()).map(|byte| (sources[byte / width] * width + byte % width) as u8).collect();
        dispatch!(Level::new(), simd => swizzle::<_, R>(simd, &mut self.spins, &bytes));
        true
    }

    fn export(&mut self, packed: &mut [u64]) {
        self.kernel.export(&self.spins, packed);
    }
}

#[simd]
fn advance<S: Simd, R: SpinRow>(simd: S, batch: &mut SparseReplicas<'_, R>, temperature: f64, sweeps: u64) {
    let (kernel, step) = (batch.kernel, batch.kernel.precision.step);
    batch.noise.set_temperature(temperature, step);
    let scales = (scale_of(temperature, step), scale_of((temperature - kernel.warms_above).max(0.0), step));
    for _ in 0..sweeps {
        let mut draws = batch.noise.draws();
        kernel.visit(simd, &mut batch.spins, &mut draws);
        if const { size_of::<R::Lane>() <= 2 } {
            kernel.hubs.sweep(simd, &mut batch.spins, &mut draws, scales);
        }
    }
}

#[simd]
fn hub_totals<S: Simd, R: SpinRow>(simd: S, batch: &SparseReplicas<'_, R>) -> [i64; MOST_LANES] {
    batch.kernel.hubs.totals(simd, &batch.spins)
}

/// Gives each byte of every row the value of the byte that `sources` names.
#[simd]
fn swizzle<S: Simd, R: SpinRow>(simd: S, spins: &mut [R], sources: &[u8]) {
    let sources = <R::Vector<S> as Bytes>::Bytes::from_slice(simd, sources);
    for row in spins {
        R::load(simd, row.as_ref()).swizzle_dyn(sources).store_slice(row.as_mut());
    }
}
