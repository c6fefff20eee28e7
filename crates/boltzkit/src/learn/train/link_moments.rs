//! The moments of samples of a machine with levels, with its links in pieces that threads may share.

use std::ops::Range;

use super::completed::Levels;
use crate::learn::graph::Graph;
use crate::potts::Layout;

/// The links in each piece but the last.
pub(super) const LINKS_IN_A_PIECE: usize = 16_384;

/// The slots that are not 0 in a sample, in order and with their values, and the sample's weight.
pub(super) struct WeightedSample {
    active: Vec<(usize, f64)>,
    weight: f64,
}

impl WeightedSample {
    /// Adds the moments of the biases to `singles`: those of the slots, and then those of the ordered levels.
    pub fn new(graph: &Graph, layout: &Layout, levels: &Levels, weight: f64, singles: &mut [f64]) -> Self {
        let mut active = Vec::with_capacity(levels.len());
        for (variable, &level) in layout.variables.iter().zip(levels) {
            let (slot, value) = variable.term(level.into());
            singles[slot] += weight * value;
            active.extend((value != 0.0).then_some((slot, value)));
            if let Some(first) = variable.scale_levels {
                singles[graph.slots() + first + usize::from(level)] += weight;
            }
        }
        active.sort_unstable_by_key(|own| own.0);
        Self { active, weight }
    }

    fn within(&self, slots: &Range<usize>) -> &[(usize, f64)] {
        let [first, end] =
            [slots.start, slots.end].map(|slot| self.active.partition_point(|own| own.0 < slot));
        &self.active[first..end.max(first)]
    }
}

/// Some adjacent links.
pub(super) struct LinkPiece {
    pub links: Range<usize>,
    /// The slots among which their lower and their higher ends lie.
    ends: [Range<usize>; 2],
}

impl LinkPiece {
    pub fn all(graph: &Graph) -> Vec<Self> {
        let span =
            |span: Range<usize>, end: u32| span.start.min(end as usize)..span.end.max(end as usize + 1);
        let piece = |(links, first): (&[(u32, u32)], usize)| {
            let none = [(); 2].map(|()| graph.slots()..0);
            let ends = links.iter().fold(none, |[lower, higher], &(i, j)| [span(lower, i), span(higher, j)]);
            Self { links: first..first + links.len(), ends }
        };
        graph.links.chunks(LINKS_IN_A_PIECE).zip((0..).step_by(LINKS_IN_A_PIECE)).map(piece).collect()
    }

    /// Adds each link's weighted products in the `samples` to its one of `moments`.
    pub fn add_moments(&self, graph: &Graph, samples: &[WeightedSample], moments: &mut [f64]) {
        let first = graph.weight_places().start + self.links.start;
        for sample in samples {
            for &(slot, value) in sample.within(&self.ends[0]) {
                let (places, factor) = (graph.places(slot), sample.weight * value);
                for &(other, value) in sample.within(&(self.ends[1].start.max(slot + 1)..self.ends[1].end)) {
                    if let Some(moment) = moments.get_mut((places[other] as usize).wrapping_sub(first)) {
                        *moment += factor * value;
                    }
                }
            }
        }
    }
}
