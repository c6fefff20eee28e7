//! Systematic resampling (Kitagawa, 1996), as population annealing uses it (Hukushima and Iba, 2003).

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

/// The copies, as from and to, that give each replica a share of the lanes in proportion to
/// exp(−`cooling`·energy).
pub(crate) fn copies(energies: &[f64], cooling: f64, stream: &mut Stream) -> Vec<(usize, usize)> {
    let lowest = energies.iter().copied().fold(f64::INFINITY, f64::min);
    let weights: Vec<f64> = energies.iter().map(|energy| libm::exp(cooling * (lowest - energy))).collect();
    let (mut parents, mut vacant) = (Vec::new(), Vec::new());
    for (lane, count) in offspring(&weights, weights.len(), stream).into_iter().enumerate() {
        match count {
            0 => vacant.push(lane),
            count => parents.extend(std::iter::repeat_n(lane, count - 1)),
        }
    }
    parents.into_iter().zip(vacant).collect()
}

pub(crate) fn copy_lanes(packed: &mut [u64], copies: &[(usize, usize)]) {
    for &(from, to) in copies {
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
        let copies = copies(&[0.0, 3f64.ln(), 900.0, 900.0], 1.0, &mut Seed::new(1).stream());
        let mut packed = [0b0001, 0b1110];
        copy_lanes(&mut packed, &copies);
        assert_eq!((copies, packed), (vec![(0, 2), (0, 3)], [0b1101, 0b0010]));
    }
}
