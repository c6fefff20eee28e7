//! Removes spins that have three terms, by the star–triangle transformation.
//!
//! Such a spin's best energy is −|a·s₁ + b·s₂ + c·s₃|. Where no term outweighs the other two, that
//! is a constant and three links among its neighbours. A field is a link to the constant +1.

use crate::network::LayeredNetwork;
use crate::sum::Sum;
use crate::{Network, Values, View};

/// The new links have half weights and slow the kernels, so a large network must lose one spin in this many.
const SPINS_PER_REMOVAL: usize = 6;
/// A network of up to this size may yet become small enough to prove, so any removal pays.
const LARGEST_HOPEFUL: usize = 300;
const CONSTANT: usize = usize::MAX;

type Terms = [(usize, f64); 3];

pub(super) struct Stars {
    /// Each removed spin with its terms. No two of them are neighbours.
    removed: Vec<(usize, Terms)>,
    kept: Vec<usize>,
}

fn terms(layered: &LayeredNetwork, unit: usize) -> Option<Terms> {
    let network = &layered.total;
    let field = Some((CONSTANT, -network.thresholds()[unit])).filter(|field| field.1 != 0.0);
    let mut terms = network.row(unit).iter().chain(field);
    let three = [terms.next()?, terms.next()?, terms.next()?];
    if terms.next().is_some() {
        return None;
    }
    if layered.layers().len() > 1 {
        // Rounded weights could mislead, and the signs suffice: the spin sides with any two of its terms.
        let is_balanced = three.iter().all(|term| layered.dominance(unit, term.0) <= 0.0);
        return is_balanced.then(|| three.map(|(other, weight)| (other, weight.signum())));
    }
    let [a, b, c] = three.map(|term| term.1.abs());
    (a <= b + c && b <= a + c && c <= a + b).then_some(three)
}

impl Stars {
    pub fn remove(network: &LayeredNetwork) -> Option<(LayeredNetwork, Self)> {
        let (mut removed, mut kept) = (Vec::new(), Vec::new());
        let mut places = vec![Some(0); network.len()];
        for unit in 0..network.len() {
            let is_apart = |terms: &Terms| terms.iter().all(|term| places.get(term.0) != Some(&None));
            let terms = terms(network, unit).filter(is_apart);
            places[unit] = terms.is_none().then_some(kept.len() as u32);
            terms.map_or_else(|| kept.push(unit), |terms| removed.push((unit, terms)));
        }
        let pays = network.len() <= LARGEST_HOPEFUL || removed.len() * SPINS_PER_REMOVAL >= network.len();
        if removed.is_empty() || !pays {
            return None;
        }
        let stars = Self { removed, kept };
        Some((network.map(|layer| stars.apply(layer, &places)), stars))
    }

    /// `places` has the new number of each spin that is kept.
    fn apply(&self, network: &Network, places: &[Option<u32>]) -> Network {
        let place = |unit: usize| places.get(unit).copied().flatten();
        let mut links: Vec<_> =
            network.links().filter_map(|(i, j, w)| Some((place(i)?, place(j)?, w))).collect();
        let mut thresholds: Vec<f64> = self.kept.iter().map(|&unit| network.thresholds()[unit]).collect();
        let mut offset = Sum::default();
        offset.add(network.offset());
        for &(unit, terms) in &self.removed {
            let [first, second, third] = terms
                .map(|(other, weight)| (other, weight.signum(), weight.signum() * network.pull(unit, other)));
            for [(i, i_sign, a), (j, j_sign, b), (_, _, c)] in
                [[first, second, third], [first, third, second], [second, third, first]]
            {
                offset.add(-c / 2.0);
                let weight = i_sign * j_sign * Sum::of([a, b, -c]) / 2.0;
                match (place(i), place(j)) {
                    (Some(i), Some(j)) => links.push((i, j, weight)),
                    (Some(spin), None) | (None, Some(spin)) => thresholds[spin as usize] -= weight,
                    (None, None) => unreachable!("a spin has only one field"),
                }
            }
        }
        Network::assemble(View::Ising, links, thresholds, offset.value())
    }

    pub fn expand(&self, remaining: &[i8]) -> Vec<i8> {
        let mut spins = vec![0; self.kept.len() + self.removed.len()];
        self.kept.iter().zip(remaining).for_each(|(&unit, &spin)| spins[unit] = spin);
        for (unit, terms) in &self.removed {
            let pulls =
                terms.map(|(other, weight)| weight * f64::from(spins.get(other).copied().unwrap_or(1)));
            spins[*unit] = Values::Spin.value(Sum::of(pulls) >= 0.0);
        }
        spins
    }

    pub fn project(&self, spins: &[i8]) -> Vec<i8> {
        self.kept.iter().map(|&unit| spins[unit]).collect()
    }
}
