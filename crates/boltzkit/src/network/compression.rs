//! Shrinks a model's huge terms to a size at which they still decide, and the small ones survive.
//!
//! Where the energy is `step·H + R`, with H a whole number and R far below the step, any smaller
//! step that stays above R puts the states in the same order. R may have such tiers of its own.
//! This is a simple case of the weight reduction of Frank and Tardos (1987).

use super::layers::{gap_at, rounded};
use super::{Clusters, Contraction, LayeredNetwork, Network, NetworkBuilder, Values, View};
use crate::numeric::exponent_gaps;
use crate::sum::ExactSum;
use crate::{Error, Result};

/// A compressed term is this many times what it must outweigh.
const MARGIN: f64 = 4.0;
/// A flip that costs this many times the temperature is never drawn...
const FORBIDDING_COST: f64 = 50.0;
/// ...and one that costs this many has a probability of 0 in a double, as has its root.
const VANISHING_COST: f64 = 1500.0;
/// A term is left alone unless it can shrink this many times.
const WORTHWHILE: f64 = 16.0;
/// How far from a multiple of the step a term may be, as shares of the largest term.
const TOLERANCES: [f64; 5] = [1e-14, 1e-11, 1e-8, 1e-5, 1e-3];
/// Terms with no common step are a tier if they lie this many powers of two above all the others.
const TIER_GAP: usize = 14;
/// A step this large is a penalty, whatever its terms look like.
const PENALTY_STEP: f64 = 1e4;
/// Rounding may move a term by this share of the temperature.
const TOLERATED_SHARE: f64 = 1e-3;

type Term = (usize, usize, f64);

/// What a compressed network must have in common with the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preserve {
    /// The best states, nearly always.
    Optimum,
    /// The order of all states, nearly always.
    Ranking,
    /// The Boltzmann distribution.
    Distribution,
    /// The probability of every flip in every state, and a way back to the energies.
    Dynamics,
}

/// A network that stands in for one with huge terms. It minimises, and has no offset.
pub(crate) struct Compressed {
    pub network: Network,
    /// The step of each tier in the model and in `network`, the smallest first.
    steps: Vec<(f64, f64)>,
}

impl Compressed {
    /// The model's energy, less its offset, or its activation, from the compressed one. This needs
    /// [`Preserve::Dynamics`].
    pub fn restore(&self, mut value: f64) -> ExactSum {
        let mut sum = ExactSum::default();
        for &(step, compressed) in self.steps.iter().rev() {
            let multiple = (value / compressed).round();
            sum.add_product(multiple, step);
            value -= multiple * compressed;
        }
        sum.add(value);
        sum
    }
}

impl Network {
    /// A network whose huge terms are no larger than they need be at temperatures up to `hottest`,
    /// if this one's are larger.
    pub(crate) fn compressed(
        &self,
        preserve: Preserve,
        hottest: f64,
        clamps: &[(usize, i8)],
    ) -> Option<Compressed> {
        if !self.is_wide() {
            return None;
        }
        let compressor = Compressor { preserve, hottest };
        let tiers = compressor.compress_tiers(self);
        let capped = compressor.cap_penalties(tiers.as_ref().map_or(self, |tiers| &tiers.network), clamps);
        capped.map(|network| Compressed { network, steps: Vec::new() }).or(tiers)
    }

    /// Spins with no offset that have, at `temperature`, the distribution of the units that
    /// `clamping` leaves free. `clamps` are the units that it holds.
    pub(crate) fn spins_to_sample(
        &self,
        clamps: &[(usize, i8)],
        clamping: &Contraction,
        temperature: f64,
    ) -> Result<Self> {
        let compressed = self.compressed(Preserve::Distribution, temperature, clamps);
        let network = compressed.as_ref().map_or(self, |compressed| &compressed.network);
        let spins = match network.is_wide() {
            true => LayeredNetwork::exact(network, clamping).total,
            false => clamping.apply(network),
        };
        let field = |unit: usize| spins.row(unit).magnitudes().0 + spins.thresholds[unit].abs();
        network.check_resolution((0..spins.len()).map(field).fold(0.0, f64::max), temperature)?;
        Ok(spins.without_offset())
    }

    /// Refuses a network whose terms are rounded too far in sums as large as `magnitude`.
    pub(crate) fn check_resolution(&self, magnitude: f64, temperature: f64) -> Result<()> {
        let step = gap_at(magnitude);
        if step <= TOLERATED_SHARE * temperature {
            return Ok(());
        }
        let is_blurred = |value: &f64| {
            (value - rounded(*value, step)).abs() > TOLERATED_SHARE * temperature.max(value.abs())
        };
        let terms = self.terms().chain(self.remainders());
        let Some(small) = terms.map(|term| term.2).find(is_blurred) else { return Ok(()) };
        Err(Error::Model(format!(
            "terms that add up to {magnitude:.1e} would round away the term {small}; make the huge terms \
             multiples of one number, or lower them: a penalty forbids once it passes the other terms by \
             50 times the temperature"
        )))
    }

    /// A network of the same variables with these terms of the energy.
    fn with_energy_terms(&self, terms: impl IntoIterator<Item = Term>) -> Self {
        NetworkBuilder::unchecked(self.view.without_weights(), self.len(), terms, []).build()
    }
}

/// A network split as `step` times the `multiples`, plus the `rest`.
struct Tier {
    step: f64,
    multiples: Vec<Term>,
    rest: Network,
}

impl Tier {
    /// `multiple` says how many steps a term has.
    fn split(network: &Network, step: f64, multiple: impl Fn(f64) -> f64) -> Self {
        let mut multiples = Vec::new();
        let rest = network.with_energy_terms(network.energy_terms().map(|(i, j, value)| {
            let multiple = multiple(value);
            multiples.extend((multiple != 0.0).then_some((i, j, multiple)));
            (i, j, libm::fma(-multiple, step, value))
        }));
        Self { step, multiples, rest }
    }

    /// Whether the tier is a constraint, and not an objective beside which the rest is noise.
    fn is_penalty(&self) -> bool {
        let repels = || self.multiples.iter().all(|&(i, j, multiple)| i == j || multiple > 0.0);
        self.step >= PENALTY_STEP || (self.rest.view == View::Qubo && repels())
    }
}

struct Compressor {
    preserve: Preserve,
    hottest: f64,
}

impl Compressor {
    fn is_searching(&self) -> bool {
        matches!(self.preserve, Preserve::Optimum | Preserve::Ranking)
    }

    /// Whether states that break a penalty may change places among the others.
    fn is_local(&self) -> bool {
        matches!(self.preserve, Preserve::Optimum | Preserve::Distribution)
    }

    fn compress_tiers(&self, network: &Network) -> Option<Compressed> {
        let on_grid = TOLERANCES.into_iter().filter_map(|tolerance| common_step(network, tolerance));
        let on_grid = on_grid.map(|step| Tier::split(network, step, |value| (value / step).round()));
        // Without a common step, two huge sums might differ by less than the small terms do.
        let off_grid = std::iter::once_with(|| {
            let least = least_above_gap(network).filter(|_| self.is_searching())?;
            let step = least / WORTHWHILE;
            Some(Tier::split(network, step, |value| if value.abs() < least { 0.0 } else { value / step }))
        });
        let tier = on_grid.chain(off_grid.flatten()).find(|tier| {
            let needed = self.deciding_step(&tier.multiples, &tier.rest);
            needed > 0.0 && tier.step >= WORTHWHILE * needed && (tier.is_penalty() || !self.is_searching())
        })?;
        let Compressed { network: rest, mut steps } =
            self.compress_tiers(&tier.rest).unwrap_or(Compressed { network: tier.rest, steps: Vec::new() });
        let step = self.deciding_step(&tier.multiples, &rest);
        steps.push((tier.step, step));
        let huge = tier.multiples.iter().map(|&(i, j, multiple)| (i, j, multiple * step));
        Some(Compressed { network: rest.with_energy_terms(huge.chain(rest.energy_terms())), steps })
    }

    /// A step that outweighs the `rest` and the temperature. It is a power of two, so that its multiples are exact.
    fn deciding_step(&self, multiples: &[Term], rest: &Network) -> f64 {
        // Each connected part of the tier can be put right by itself, against the terms that touch it.
        let mut parts = Clusters::new(rest.len());
        let mut touching = vec![0.0; rest.len()];
        multiples.iter().for_each(|&(i, j, _)| _ = parts.join(i, j));
        for (i, j, value) in rest.energy_terms() {
            let (first, second) = (parts.root(i), parts.root(j));
            touching[first] += value.abs();
            touching[second] += if first == second { 0.0 } else { value.abs() };
        }
        let local = multiples.iter().map(|term| touching[parts.root(term.0)]).fold(0.0, f64::max);
        let outweighed = if self.is_local() && local > 0.0 { local } else { rest.magnitude() };
        // The states that break a penalty may outnumber the others by 2 to the number of units.
        let cost = if self.preserve == Preserve::Dynamics { VANISHING_COST } else { FORBIDDING_COST };
        let needed = MARGIN * outweighed + (cost + rest.len() as f64) * self.hottest;
        if needed > 0.0 { libm::exp2(libm::log2(needed).ceil()) } else { 0.0 }
    }

    /// Lowers each positive term of 0/1 units that far outweighs all that one of its units can gain.
    /// Turning that unit off improves any state that has the term, before and after.
    fn cap_penalties(&self, network: &Network, clamps: &[(usize, i8)]) -> Option<Network> {
        if !self.is_local() || network.values() != Values::Binary || network.view == View::MaxCut {
            return None;
        }
        let mut gains = vec![0.0; network.len()];
        for (i, j, value) in network.nearest_energy_terms().filter(|term| term.2 < 0.0) {
            gains[i] -= value;
            gains[j] -= if i == j { 0.0 } else { value };
        }
        let typical = median(gains.iter().copied().filter(|&gain| gain > 0.0).collect())?;
        clamps.iter().for_each(|&(unit, _)| gains[unit] = f64::INFINITY);
        let cap = |(i, j, value): Term| {
            let cap = MARGIN * f64::min(gains[i], gains[j]).max(typical) + FORBIDDING_COST * self.hottest;
            (value > WORTHWHILE * cap).then_some((i, j, cap))
        };
        let capped = network.nearest_energy_terms().map(|term| cap(term).unwrap_or(term));
        let is_lowered = network.nearest_energy_terms().any(|term| cap(term).is_some());
        is_lowered.then(|| network.with_energy_terms(capped))
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// A step of which each term is a multiple, to within `tolerance` of the largest term.
fn common_step(network: &Network, tolerance: f64) -> Option<f64> {
    let sizes = || network.nearest_energy_terms().map(|term| term.2.abs());
    let largest = sizes().reduce(f64::max)?;
    // With more steps than this, any number would pass for a multiple.
    let (mut steps, most) = (1.0, 0.25 / tolerance.sqrt());
    for size in sizes() {
        steps *= denominator(size / largest * steps, tolerance * steps, most / steps)?;
    }
    // Small costs are folded into some of the huge terms, so the middle estimate is the purest.
    let estimates = sizes().map(|size| size / (size / largest * steps).round());
    median(estimates.filter(|step| step.is_finite()).collect())
}

/// The denominator, up to `most`, of the first convergent that is within `tolerance` of `value`.
fn denominator(value: f64, tolerance: f64, most: f64) -> Option<f64> {
    let (mut before, mut denominator, mut rest) = (0.0, 1.0, value.fract());
    while (value * denominator - (value * denominator).round()).abs() > tolerance * denominator {
        (before, denominator) = (denominator, rest.recip().floor() * denominator + before);
        rest = rest.recip().fract();
        if denominator > most {
            return None;
        }
    }
    Some(denominator)
}

/// The power of two just below the terms that lie above the highest wide gap in size.
fn least_above_gap(network: &Network) -> Option<f64> {
    let [_, above] = exponent_gaps(network.energy_terms().map(|term| term.2), TIER_GAP).pop()?;
    Some(f64::from_bits((above as u64) << (f64::MANTISSA_DIGITS - 1)))
}
