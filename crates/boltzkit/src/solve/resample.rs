//! Population annealing within one batch (Hukushima and Iba, 2003).

use rand::RngExt;

use crate::Stream;

/// The copies, as from and to, that give each replica a share of the lanes in proportion to
/// exp(−`cooling`·energy). One random offset serves all, so that few lines of descent end by chance.
pub(super) fn copies(energies: &[f64], cooling: f64, stream: &mut Stream) -> Vec<(usize, usize)> {
    let lowest = energies.iter().copied().fold(f64::INFINITY, f64::min);
    let weights: Vec<f64> = energies.iter().map(|energy| libm::exp(cooling * (lowest - energy))).collect();
    let per_weight = weights.len() as f64 / weights.iter().sum::<f64>();
    let (mut mark, mut parents, mut vacant) = (stream.random::<f64>(), Vec::new(), Vec::new());
    for (lane, weight) in weights.iter().enumerate() {
        let next = mark + weight * per_weight;
        match next as usize - mark as usize {
            0 => vacant.push(lane),
            count => parents.extend(std::iter::repeat_n(lane, count - 1)),
        }
        mark = next;
    }
    parents.into_iter().zip(vacant).collect()
}

pub(super) fn copy_lanes(packed: &mut [u64], copies: &[(usize, usize)]) {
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
