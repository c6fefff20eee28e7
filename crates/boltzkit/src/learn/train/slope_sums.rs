//! The loss and the gradient of a fit of each variable to the others, summed over pieces of the rows.
//!
//! A piece has sums of its own, since cores are slow to write what another has read.

use std::ops::Range;

use crate::learn::engine::vector::{LANES, Matrix, at};
use crate::learn::graph::{Graph, VISIBLE};
use crate::numeric::add_scaled;
use crate::run::Team;

const MOST_PIECES: usize = 16;
/// A piece takes at least this many cycles, and so many more for each vector of its products.
const LEAST_CYCLES: f64 = 1e6;
const CYCLES_PER_VECTOR: f64 = 300.0;
/// More than two pieces have at most this many such vectors in all.
const MOST_VECTORS: usize = 1 << 19;

pub(super) struct SlopeSums {
    pub loss: f64,
    /// The slopes in the biases of the visible units, and then in those of the ordered levels.
    pub biases: Vec<f64>,
    /// Each unit's value times the slope in each unit's field. It has no rows if no gradient is wanted.
    pub products: Matrix,
}

/// The loss of all `rows`, which take these `cycles`. `add` adds some of them to the sums, unless it is halted.
///
/// A weight acts at both its ends, so `gradient` gains half the slopes, which are on the likelihood's scale.
pub(super) fn sum_in_pieces(
    graph: &Graph,
    (rows, cycles): (usize, f64),
    gradient: Option<&mut [f64]>,
    add: impl Fn(Range<usize>, &mut SlopeSums) -> Option<()> + Sync,
) -> Option<f64> {
    let width = graph.sizes[VISIBLE];
    let (vectors, height) = (width * width.div_ceil(LANES), if gradient.is_some() { width } else { 0 });
    let affordable = (cycles / (LEAST_CYCLES + CYCLES_PER_VECTOR * vectors as f64)) as usize;
    let count = 1 << affordable.clamp(1, (MOST_VECTORS / vectors.max(1)).clamp(2, MOST_PIECES)).ilog2();
    let pieces = Team::map(0..count, |piece| {
        let biases = vec![0.0; width + graph.level_places().len()];
        let mut sums = SlopeSums { loss: 0.0, biases, products: Matrix::zeros(height, width) };
        add(piece * rows / count..(piece + 1) * rows / count, &mut sums).map(|()| sums)
    });
    let mut pieces = pieces.into_iter();
    let mut all = pieces.next()??;
    for piece in pieces {
        let piece = piece?;
        all.loss += piece.loss;
        add_scaled(&mut all.biases, 1.0, &piece.biases);
        all.products.add_scaled(1.0, &piece.products);
    }
    let Some(gradient) = gradient else { return Some(all.loss) };
    (0..width)
        .chain(graph.level_places())
        .zip(all.biases)
        .for_each(|(place, slope)| gradient[place] += slope / 2.0);
    let size = Team::share_size(graph.links.len(), 4.0 * graph.links.len() as f64);
    Team::for_each(
        gradient[graph.weight_places()].chunks_mut(size).zip(graph.links.chunks(size)),
        |(slopes, links)| {
            for (slope, &(i, j)) in slopes.iter_mut().zip(links) {
                let (i, j) = (i as usize, j as usize);
                *slope += f64::from(at(all.products.row(i), j) + at(all.products.row(j), i)) / 2.0;
            }
        },
    );
    Some(all.loss)
}
