//! Systematic resampling (Kitagawa, 1996), as population annealing uses it (Hukushima and Iba, 2003).

use std::iter::repeat_n;

use rand::RngExt;

use crate::Stream;

/// How many of `total` places each weight gets. One random offset serves all, so each count is
/// within 1 of its share, and few lines of descent end by chance.
pub(crate) fn offspring(weights: &[f64], total: usize, stream: &mut Stream) -> Vec<usize> {
    let (per_weight, mut mark) = (total as f64 / weights.iter().sum::<f64>(), stream.random::<f64>());
    let count = |weight: &f64| {
        let before = mark as usize;
        mark += weight * per_weight;
        mark as usize - before
    };
    weights.iter().map(count).collect()
}

/// For each lane, the lane whose replica it takes, so that each replica has a share of the lanes in
/// proportion to exp(−`cooling`·energy).
pub(crate) fn sources(energies: &[f64], cooling: f64, stream: &mut Stream) -> Vec<usize> {
    let lowest = energies.iter().copied().fold(f64::INFINITY, f64::min);
    let weights: Vec<f64> = energies.iter().map(|energy| libm::exp(cooling * (lowest - energy))).collect();
    let counts = offspring(&weights, weights.len(), stream);
    let copies = counts.iter().enumerate().map(|(lane, count)| repeat_n(lane, count.saturating_sub(1)));
    let mut copies = copies.flatten();
    let source = |(lane, &count)| if count > 0 { lane } else { copies.next().unwrap_or(lane) };
    counts.iter().enumerate().map(source).collect()
}

/// Moves the replicas of a packed plane as [`sources`] says. A lane that is copied keeps its own.
pub(crate) fn copy_lanes(packed: &mut [u64], sources: &[usize]) {
    for (to, &from) in sources.iter().enumerate().filter(|(to, from)| to != *from) {
        packed.iter_mut().for_each(|word| *word = *word & !(1 << to) | (*word >> from & 1) << to);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn each_replica_gets_its_share_of_the_lanes() {
        // The weights are 3, 1, 0 and 0.
        let sources = sources(&[0.0, 3f64.ln(), 900.0, 900.0], 1.0, &mut Seed::new(1).stream());
        let mut packed = [0b0001, 0b1110];
        copy_lanes(&mut packed, &sources);
        assert_eq!((sources, packed), (vec![0, 1, 0, 0], [0b1101, 0b0010]));
    }
}
