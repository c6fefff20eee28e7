//! Tells a network that is laid out like a plane from one whose links reach everywhere.
//!
//! In a plane, distant regions hardly bear on each other, so merging can take the best of each. The
//! number of units within some links of one unit then grows only as the square of that distance.

use std::mem::replace;

use crate::Network;

/// The neighbourhood that is explored has up to this many units.
const EXPLORED: usize = 512;
/// A square lattice has 2 units for the square of the distance, a triangular one 3, and a cubic one 9 or more.
const PLANAR_GROWTH: usize = 6;
/// A unit with more links is a shortcut that merging sees through, such as one that stands for the fields.
const MOST_LINKS: usize = 64;

pub(super) fn is_like_a_plane(network: &Network) -> bool {
    let is_local = |unit: &usize| network.row(*unit).weights.len() <= MOST_LINKS;
    let mut shell = Vec::from_iter((network.len() / 2..network.len()).find(is_local));
    let mut seen = vec![false; network.len()];
    shell.iter().for_each(|&unit| seen[unit] = true);
    let (mut count, mut distance) = (shell.len(), 0);
    while !shell.is_empty() && count < EXPLORED {
        let linked = shell.iter().flat_map(|&unit| network.row(unit).iter()).map(|link| link.0);
        shell = linked.filter(|other| !replace(&mut seen[*other], true) && is_local(other)).collect();
        count += shell.len();
        distance += usize::from(!shell.is_empty());
    }
    distance > 0 && count <= PLANAR_GROWTH * distance * distance
}

#[cfg(test)]
mod tests {
    use super::*;

    fn torus(side: usize, dimensions: u32, has_field_unit: bool) -> Network {
        let size = side.pow(dimensions);
        let next = |unit: usize, stride: usize| {
            unit - unit / stride % side * stride + (unit / stride + 1) % side * stride
        };
        let links = (0..dimensions)
            .flat_map(|axis| (0..size).map(move |unit| (unit, next(unit, side.pow(axis)), 1.0)));
        let fields = (0..size).filter(|_| has_field_unit).map(|unit| (unit, size, 1.0));
        Network::ising(&vec![0.0; size + 1], links.chain(fields)).unwrap()
    }

    #[test]
    fn only_the_square_lattice_is_like_a_plane() {
        assert!(is_like_a_plane(&torus(40, 2, false)) && is_like_a_plane(&torus(40, 2, true)));
        assert!(!is_like_a_plane(&torus(16, 3, false)) && !is_like_a_plane(&torus(2, 11, false)));
    }
}
