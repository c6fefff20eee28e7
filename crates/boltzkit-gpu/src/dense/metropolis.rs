//! Metropolis sweeps of a dense network, in the units' own order.

use std::sync::Arc;

use super::matrix::{BLOCK_UNITS, BitMatrix, TILE};
use crate::algorithm::{BatchDispatches, HostBuffers, SweepAlgorithm};
use crate::gpu::Gpu;

pub(super) struct DenseMetropolis(pub Arc<BitMatrix>);

impl SweepAlgorithm for DenseMetropolis {
    fn name(&self) -> String {
        format!("gpu dense {}", self.0.describe())
    }

    fn sweep_work(&self) -> (u64, u64) {
        (2 * self.0.units.div_ceil(BLOCK_UNITS) as u64, self.0.product_operations())
    }

    fn bits_per_replica(&self) -> usize {
        32 * self.0.words.max(BLOCK_UNITS)
    }

    fn program(&self, gpu: &Gpu, lanes: usize, buffers: &HostBuffers) -> BatchDispatches {
        let matrix = &*self.0;
        let shader = matrix.shader(gpu, include_str!("metropolis.wgsl"), lanes);
        let outer_fields = &gpu.buffer(BLOCK_UNITS * lanes * size_of::<i32>());
        matrix.program(gpu, lanes, buffers, |spins| {
            let gather = shader.dispatch(
                "gather",
                &[&matrix.factors(spins)[..], &[(7, outer_fields)]].concat(),
                lanes / TILE,
            );
            let used = [
                (0, &buffers.quantiles),
                (4, &matrix.weights),
                (5, &matrix.tiles),
                (6, spins),
                (7, outer_fields),
            ];
            let (walk, tiles) = (shader.dispatch("walk", &used, lanes), BLOCK_UNITS / TILE);
            let block =
                |first| [gather.over(first, tiles.min(matrix.tile_count() - first)), walk.over(first, 1)];
            (0..matrix.tile_count()).step_by(tiles).flat_map(block).collect()
        })
    }
}
