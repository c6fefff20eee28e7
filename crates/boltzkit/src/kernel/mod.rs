//! The vector sweeps, behind traits that another back end can implement.
//!
//! A kernel works on a network of ±1 spins. States cross its boundary packed, in planes of 64
//! replicas: one word for each unit, whose bit `k` is set where the plane's replica `k` has that unit
//! at +1. The CPU's kernels have one plane.

mod backend;
mod dense_bits;
mod gaussian;
mod hubs;
mod lane;
mod layout;
mod panels;
mod precision;
mod rounded;
mod rows;
#[cfg(test)]
mod sampling_tests;
mod single;
mod sparse;
#[cfg(test)]
mod tests;
mod thresholds;

pub use backend::{Backend, Kernels};
use dense_bits::DenseBits;
pub use gaussian::GaussianParameters;
pub(crate) use gaussian::{Gaussian, GradedUnits};
use lane::{HalfRowI8, RowF32, RowF64, RowI8, RowI16, SpinRow};
pub(crate) use lane::{Lane, load, splat};
pub(crate) use precision::{FieldSizes, NumberType, Precision};
pub use rounded::Rounded;
use single::{Single, Storage};
use sparse::Sparse;
pub use thresholds::threshold_quantiles;
pub(crate) use thresholds::{ThresholdReader, ThresholdTable};

use crate::{Network, Stage, Stream};

/// The replicas in one plane of a packed state. Planes lie one after another.
pub const PLANE_LANES: usize = u64::BITS as usize;

/// A network prepared for fast sweeps.
pub trait Kernel: Sync {
    /// A short description, such as `sparse i8`.
    fn name(&self) -> String;

    /// How many replicas advance together. More than one plane of them come in whole planes.
    fn lanes(&self) -> usize;

    /// Roughly the processor cycles that one sweep of all lanes takes. Budgets are counted in it,
    /// so it must not depend on the machine.
    fn sweep_cost(&self) -> u64;

    /// How far a measured energy may be from the exact one.
    fn energy_error(&self) -> f64;

    /// A batch of replicas in the packed state `start`, which draws on `stream`. It may have fewer
    /// planes than the lanes fill.
    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_>;

    /// The same, for the one batch whose course a run records.
    fn traced_replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        self.replicas(start, stream)
    }

    /// Why the device has stopped working, if it has. What its replicas write is then void.
    fn failure(&self) -> Option<String> {
        None
    }
}

/// A batch of independent replicas of one network.
pub trait Replicas: Send {
    /// Updates every unit of every replica `sweeps` times.
    fn advance(&mut self, stage: Stage, sweeps: u64);

    /// From now on runs each replica at its own multiple of the temperature, if the kernel can.
    /// Says whether it can.
    fn temper(&mut self, _ratios: &[f64]) -> bool {
        false
    }

    /// Gives each lane the state of the lane that `sources` names for it, if the kernel can. Says
    /// whether it can.
    fn copy_lanes(&mut self, _sources: &[usize]) -> bool {
        false
    }

    /// Writes each replica's energy.
    fn measure(&mut self, energies: &mut [f64]);

    /// Writes the packed state's first planes, as many as fit.
    fn export(&mut self, packed: &mut [u64]);

    /// The same from the plane numbered `first`, for a batch that has several.
    fn export_from(&mut self, _first: usize, packed: &mut [u64]) {
        self.export(packed);
    }
}

/// One replica's spins, from its plane.
pub(crate) fn unpack(packed: &[u64], lane: usize) -> Vec<i8> {
    packed.iter().map(|word| (word >> lane & 1) as i8 * 2 - 1).collect()
}

/// A plane whose replicas have `states` in turn.
pub(crate) fn pack(states: &[Vec<i8>]) -> Vec<u64> {
    let mut packed = vec![0; states.first().map_or(0, Vec::len)];
    for (first, state) in states.iter().enumerate().take(64) {
        let lanes: u64 = (first..64).step_by(states.len()).map(|lane| 1 << lane).sum();
        packed.iter_mut().zip(state).for_each(|(word, &spin)| *word |= lanes * u64::from(spin > 0));
    }
    packed
}

/// How a unit is updated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    /// For optimising: weights may be rounded, and thresholds come from a table.
    Metropolis,
    /// For sampling: the logistic rule, with fresh random numbers and the weights as they are.
    Gibbs,
}

/// What a kernel is wanted for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct KernelRequest {
    pub rule: Rule,
    /// The lowest temperature above 0.
    pub coldest: f64,
    /// Roughly the share of updates that flip a unit.
    pub acceptance: f64,
    /// The most replicas that are of use.
    pub replicas: usize,
    /// Whether units with very many links may be kept warmer than the rest, down to `coldest`.
    pub warms_hubs: bool,
}

/// The dense kernels hold a whole matrix, so a sparse network gets them only up to this size.
const LARGEST_FILLED_IN: usize = 6000;

/// The kernel that gives a spin network's replicas their sweeps soonest.
pub(crate) fn choose(network: &Network, request: KernelRequest) -> Box<dyn Kernel> {
    let KernelRequest { rule, coldest, acceptance, replicas, warms_hubs } = request;
    let precision = Precision::fit(network, coldest, rule);
    let each = |(cost, lanes): (u64, usize)| cost / lanes.min(replicas) as u64;
    let narrow = precision.for_sparse(network, rule);
    let takes_half_rows =
        (narrow.width, rule) == (NumberType::I8, Rule::Metropolis) && replicas <= HalfRowI8::LANES;
    let lanes = if takes_half_rows { HalfRowI8::LANES } else { narrow.width.lanes() };
    let sparse = each((sparse::sweep_cost(network, &narrow, lanes), lanes));
    let fits = network.couplings().is_dense() || network.len() <= LARGEST_FILLED_IN;
    let matrix = if fits { single::matrix_cost(network.len(), &precision, acceptance) } else { u64::MAX };
    let signs = dense_bits::sweep_cost(network.len(), &precision).filter(|_| fits).map_or(u64::MAX, each);
    // With lanes to fill, lists win only on paper: the estimate of the acceptance is too rough.
    let lists = if replicas < lanes { single::list_cost(network, acceptance) } else { u64::MAX };
    let warms_above = warms_hubs.then_some(coldest);
    match sparse.min(signs).min(matrix).min(lists) {
        least if least == sparse && takes_half_rows => {
            Box::new(Sparse::<HalfRowI8>::new(network, &narrow, rule, warms_above))
        }
        least if least == sparse => sparse_kernel(network, &narrow, rule, warms_above),
        least if least == signs => Box::new(DenseBits::new(network, &precision, rule)),
        least if least == matrix => single_kernel(network, &precision, rule, Storage::Matrix(matrix)),
        _ => single_kernel(network, &precision, rule, Storage::Lists(lists)),
    }
}

fn sparse_kernel(
    network: &Network,
    precision: &Precision,
    rule: Rule,
    warms_above: Option<f64>,
) -> Box<dyn Kernel> {
    match precision.width {
        NumberType::I8 => Box::new(Sparse::<RowI8>::new(network, precision, rule, warms_above)),
        NumberType::I16 => Box::new(Sparse::<RowI16>::new(network, precision, rule, warms_above)),
        NumberType::F32 => Box::new(Sparse::<RowF32>::new(network, precision, rule, warms_above)),
        NumberType::F64 => Box::new(Sparse::<RowF64>::new(network, precision, rule, warms_above)),
    }
}

fn single_kernel(network: &Network, precision: &Precision, rule: Rule, storage: Storage) -> Box<dyn Kernel> {
    match (precision.weight_width(), precision.width) {
        (NumberType::I8, NumberType::I8 | NumberType::I16) => {
            Box::new(Single::<i8, i16>::new(network, precision, rule, storage))
        }
        (_, NumberType::I8 | NumberType::I16) => {
            Box::new(Single::<i16, i16>::new(network, precision, rule, storage))
        }
        (NumberType::I8, NumberType::F32) => {
            Box::new(Single::<i8, f32>::new(network, precision, rule, storage))
        }
        (NumberType::I16, NumberType::F32) => {
            Box::new(Single::<i16, f32>::new(network, precision, rule, storage))
        }
        (_, NumberType::F32) => Box::new(Single::<f32, f32>::new(network, precision, rule, storage)),
        (_, NumberType::F64) => Box::new(Single::<f64, f64>::new(network, precision, rule, storage)),
    }
}
