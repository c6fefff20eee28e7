//! Measures the temperatures on a quick cooling: from where order sets in to where the labels freeze.

use super::model::PottsModel;
use super::walk::{PottsWalk, Randomness, Strictness};

/// The shares of the items that move uphill in a sweep at the first temperature and at the last.
const HOT_UPHILL: f64 = 0.15;
const COLD_UPHILL: f64 = 0.002;
const RATIO: f64 = 0.8;
const MOST_STEPS: usize = 100;
/// Each temperature gets this many visits, or two sweeps if that is more.
const VISITS: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Temperatures {
    pub hot: f64,
    pub cold: f64,
}

/// If `must_end` says so, the rest is guessed from what has been seen.
pub(super) fn measure(
    model: &PottsModel,
    random: &mut Randomness,
    must_end: impl Fn() -> bool,
) -> Temperatures {
    let mut temperature = model.cost_scale();
    let mut walk = PottsWalk::new(model, random.labels(model), temperature);
    let is_active = |&item: &usize| !model.links.of(item).is_empty() && !model.is_clamped(item);
    let active = (0..model.items()).filter(is_active).count().max(1);
    let (sweeps, mut hot) = ((VISITS / model.items()).max(2), None);
    for _ in 0..MOST_STEPS {
        if must_end() {
            return Temperatures { hot: hot.unwrap_or(temperature / 2.0), cold: temperature / 8.0 };
        }
        let counts = (0..sweeps).map(|_| walk.sweep(temperature, Strictness::new(2.0, 1), random));
        let (steep, uphill) = counts.fold((0, 0), |sums, each| (sums.0 + each.steep, sums.1 + each.uphill));
        let visits = (sweeps * active) as f64;
        // Costs far below the temperature must not hold the first one down, but the last has to reach them.
        if (steep as f64) < HOT_UPHILL * visits {
            hot.get_or_insert(temperature / RATIO);
        }
        if (uphill as f64) < COLD_UPHILL * visits {
            break;
        }
        temperature *= RATIO;
    }
    Temperatures { hot: hot.unwrap_or(model.cost_scale()), cold: temperature * RATIO }
}
