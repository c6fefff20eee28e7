//! Metropolis sweeps of a dense network, in the units' own order.

use std::sync::Arc;

use super::{BLOCK_UNITS, Matrix, TILE};
use crate::gpu::Gpu;
use crate::kernel::{Design, Ports, Program};

pub(super) struct Metropolis(pub Arc<Matrix>);

impl Design for Metropolis {
    fn name(&self) -> String {
        format!("gpu dense {}", self.0.describe())
    }

    fn effort(&self) -> (u64, u64) {
        (2 * self.0.units.div_ceil(BLOCK_UNITS) as u64, self.0.product_operations())
    }

    fn bits_per_replica(&self) -> usize {
        32 * self.0.words.max(BLOCK_UNITS)
    }

    fn program(&self, gpu: &Gpu, lanes: usize, ports: &Ports) -> Program {
        let matrix = &*self.0;
        let shader = matrix.shader(gpu, include_str!("metropolis.wgsl"), lanes);
        let outer_fields = &gpu.buffer(BLOCK_UNITS * lanes * size_of::<i32>());
        matrix.program(gpu, lanes, ports, |spins| {
            let gather = shader.call(
                "gather",
                &[&matrix.factors(spins)[..], &[(7, outer_fields)]].concat(),
                lanes / TILE,
            );
            let used = [
                (0, &ports.quantiles),
                (4, &matrix.weights),
                (5, &matrix.tiles),
                (6, spins),
                (7, outer_fields),
            ];
            let (walk, tiles) = (shader.call("walk", &used, lanes), BLOCK_UNITS / TILE);
            let block =
                |first| [gather.over(first, tiles.min(matrix.tile_count() - first)), walk.over(first, 1)];
            (0..matrix.tile_count()).step_by(tiles).flat_map(block).collect()
        })
    }
}
