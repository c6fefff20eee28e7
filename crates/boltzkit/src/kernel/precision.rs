//! Picks the narrowest number type in which a network can be annealed faithfully.

use super::Rule;
use super::lane::MOST_LANES;
use crate::Network;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberType {
    I8,
    I16,
    F32,
    F64,
}

impl NumberType {
    pub fn lanes(self) -> usize {
        MOST_LANES / self.bytes()
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 => 1,
            Self::I16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// The integer type that holds `magnitude`, if one does.
    fn holding(magnitude: f64) -> Option<Self> {
        [(Self::I8, 126.5), (Self::I16, 32_766.5)].into_iter().find(|fit| magnitude < fit.1).map(|fit| fit.0)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Precision {
    /// Holds any unit's field, in any state, unless the sparse kernel has [narrowed](Self::for_sparse) it.
    pub width: NumberType,
    /// The energy that 1 stands for.
    pub step: f64,
    /// The largest weight in steps, if the kernel's weights are whole numbers.
    pub whole_weights: Option<f64>,
    pub energy_error: f64,
}

/// A coefficient or a rounding error below this share of the coldest temperature has no effect.
pub(super) const NEGLIGIBLE: f64 = 1e-6;
/// Rounding weights may move a field by this share of the coldest temperature.
pub(super) const FIELD_TOLERANCE: f64 = 0.04;
/// Fields up to this many times the coldest temperature keep enough digits in an f32.
const F32_RANGE: f64 = 1e5;
/// A sampler's tolerances are this share of an optimiser's, and it never rounds to whole steps.
const SAMPLING_MARGIN: f64 = 1e-3;
/// Whole numbers up to this are exact in an f32.
const F32_WHOLE: f64 = 16e6;

/// In bytes a neighbour is read once for each step of its weight. Past this mean, wider lanes are quicker.
const MOST_REPEATS: f64 = 1.5;

pub(crate) struct FieldSizes {
    /// The largest field that a unit can have.
    pub largest_field: f64,
    pub largest_weight: f64,
    /// The most terms in a field.
    pub degree: f64,
    /// How many rounding errors' worth an energy gathers.
    pub spread: f64,
}

impl FieldSizes {
    pub fn of(network: &Network) -> Self {
        let (mut largest_field, mut largest_weight, mut degree) = (0.0f64, 0.0f64, 0.0f64);
        for (unit, threshold) in network.thresholds().iter().enumerate() {
            let row = network.row(unit);
            let (sum, peak) = row.magnitudes();
            largest_field = largest_field.max(sum + threshold.abs());
            largest_weight = largest_weight.max(peak);
            degree = degree.max(row.weights.len() as f64 + 1.0);
        }
        Self {
            largest_field,
            largest_weight,
            degree,
            spread: ((network.link_count() + network.len()) as f64).sqrt(),
        }
    }
}

impl Precision {
    pub fn fit(network: &Network, coldest: f64, rule: Rule) -> Self {
        let is_dense = network.couplings().is_dense();
        Self::fit_to(FieldSizes::of(network), coefficients(network), is_dense, coldest, rule)
    }

    /// The same for any model whose fields are sums of these `coefficients`.
    pub fn fit_to(
        sizes: FieldSizes,
        coefficients: impl Iterator<Item = f64>,
        is_dense: bool,
        coldest: f64,
        rule: Rule,
    ) -> Self {
        let coldest = if rule == Rule::Gibbs { coldest * SAMPLING_MARGIN } else { coldest };
        let FieldSizes { largest_field, largest_weight, degree, spread } = sizes;
        if largest_field == 0.0 {
            return Self {
                width: NumberType::I8,
                step: coldest.max(1e-300),
                whole_weights: Some(0.0),
                energy_error: 0.0,
            };
        }
        let tolerance = coldest.min(largest_field) * NEGLIGIBLE;
        let common = common_step(coefficients, largest_field / F32_WHOLE, tolerance);
        let whole = |width, step: f64, error: f64| {
            let whole_weights = Some((largest_weight / step).round());
            Self { width, step, whole_weights, energy_error: error * spread }
        };
        if let Some(step) = common
            && let Some(width) = NumberType::holding(largest_field.max(2.0 * largest_weight) / step)
        {
            return whole(width, step, tolerance);
        }
        // Each coefficient may round up by half a step, and the field must still fit. So must twice
        // a weight, which a flip adds to it.
        let step = largest_field.max(2.0 * largest_weight) / (32_766.0 - degree / 2.0);
        let may_round = rule == Rule::Metropolis && step > 0.0;
        let rounds_well = may_round && step * (degree / 12.0).sqrt() <= FIELD_TOLERANCE * coldest;
        match common {
            // A dense matrix of small whole numbers is less to read than a rounded one.
            Some(step) if !rounds_well || (is_dense && largest_weight / step < 126.5) => {
                whole(NumberType::F32, step, tolerance)
            }
            _ if rounds_well => whole(NumberType::I16, step, step),
            _ => {
                let (width, epsilon) = if largest_field <= coldest * F32_RANGE {
                    (NumberType::F32, 1e-6)
                } else {
                    (NumberType::F64, 1e-14)
                };
                let step = largest_field / 1024.0;
                Self { width, step, whole_weights: None, energy_error: largest_field * epsilon * spread }
            }
        }
    }

    /// Bytes for the sparse kernel, if the weights are small whole numbers and only the fields of some
    /// units outgrow them. Those units are then its hubs.
    pub fn for_sparse(self, network: &Network, rule: Rule) -> Self {
        let repeats =
            || network.couplings().weights().iter().map(|weight| weight.abs()).sum::<f64>() / self.step;
        let narrows = (self.width, rule) == (NumberType::I16, Rule::Metropolis)
            && self.weight_width() == NumberType::I8
            && repeats() <= MOST_REPEATS * 2.0 * network.link_count() as f64;
        if narrows { Self { width: NumberType::I8, ..self } } else { self }
    }

    /// The narrowest type that holds one weight.
    pub fn weight_width(&self) -> NumberType {
        self.whole_weights.and_then(NumberType::holding).unwrap_or(self.width)
    }
}

pub(super) fn coefficients(network: &Network) -> impl Iterator<Item = f64> {
    network.thresholds().iter().chain(network.couplings().weights()).copied()
}

/// The largest number of which every coefficient is a multiple, if it is at least `finest`.
pub(super) fn common_step(
    coefficients: impl Iterator<Item = f64>,
    finest: f64,
    tolerance: f64,
) -> Option<f64> {
    let mut step = 0.0;
    let mut per_step = 0.0;
    for value in coefficients {
        let value = value.abs();
        if (value - (value * per_step + 0.5) as u32 as f64 * step).abs() <= tolerance {
            continue;
        }
        // Euclid's algorithm, with a remainder within the tolerance taken as none.
        let mut rest = value;
        while rest > tolerance {
            (step, rest) = (rest, (step - (step / rest).round() * rest).abs());
        }
        // Dividing afresh drops the rounding errors that the remainders gathered.
        step = value / (value / step).round();
        per_step = 1.0 / step;
        if step < finest {
            return None;
        }
    }
    (step > 0.0).then_some(step)
}
