//! A dense network's weights on the device, and their product with the states of a batch.

use boltzkit::Result;
use boltzkit::backend::Rounded;
use wgpu::Buffer;

use crate::algorithm::{BatchDispatches, HostBuffers};
use crate::dispatch::{BatchConstants, Dispatch, Shader};
use crate::gpu::Gpu;

/// A thread works on this many units, one in each part of a vector, and on as many replicas.
pub(super) const TILE: usize = 4;
/// Rows and states are padded to whole blocks, of four words.
pub(super) const BLOCK_UNITS: usize = 128;

/// `Tile` in `matrix.wgsl`: its floors, biases and reaches, and then a row for each of its units.
type Tile = [[i32; TILE]; 3 + TILE];

pub(super) struct BitMatrix {
    pub units: usize,
    /// The words in a state, and in one plane of a row.
    pub words: usize,
    planes: usize,
    /// The sum of the magnitudes of all terms.
    pub magnitude: u64,
    pub weights: Buffer,
    pub tiles: Buffer,
}

impl BitMatrix {
    /// A weight is half a sum of signs, which count 1, 1, 2, 4 and so on. Where every weight is ±1,
    /// one sign that counts 2 is enough.
    pub fn new(gpu: &Gpu, network: &Rounded<'_>) -> Result<Self> {
        let (units, words) = (network.units(), network.units().next_multiple_of(BLOCK_UNITS) / 32);
        let weights = (0..units).flat_map(|unit| network.row(unit)).map(|(_, weight)| weight.unsigned_abs());
        let (heaviest, entries) = weights.fold((1, 0), |(peak, count), weight| (weight.max(peak), count + 1));
        let middle = heaviest.next_power_of_two();
        let planes =
            if middle == 1 && entries == units * (units - 1) { 1 } else { middle.ilog2() as usize + 2 };
        let vectors = units.div_ceil(TILE) * planes * words;
        gpu.require_room((vectors * size_of::<[u32; TILE]>()) as u64)?;

        let (mut weights, mut tiles) =
            (vec![[0u32; TILE]; vectors], vec![Tile::default(); units.div_ceil(TILE)]);
        let (mut codes, mut twice_magnitude) = (vec![0u32; 32 * words], 0);
        // Bit 0 is the sign that counts 1 beside the binary digits. It is needed only for the largest weight.
        let code = |weight: i32| match middle.wrapping_add_signed(weight) {
            sum if sum == 2 * middle => 2 * sum - 1,
            sum => 2 * sum,
        };
        for unit in 0..units {
            let (tile, part, bias) = (unit / TILE, unit % TILE, network.bias(unit));
            let mut reach = 2 * bias.abs();
            codes[..units].fill(code(0));
            for (other, weight) in network.row(unit) {
                codes[other] = code(weight);
                reach += weight.abs();
                if other / TILE == tile {
                    tiles[tile][3 + part][other % TILE] = weight;
                }
            }
            for (plane, row) in weights[tile * planes * words..].chunks_mut(words).take(planes).enumerate() {
                for (vector, codes) in row.iter_mut().zip(codes.as_chunks::<32>().0) {
                    vector[part] =
                        codes.iter().zip(0..).fold(0, |word, (code, bit)| word | (code >> plane & 1) << bit);
                }
            }
            // Only the field that is left must fit, so the sums on the way to it may wrap.
            let floor = (units as u32).wrapping_mul(middle).cast_signed().wrapping_add(bias);
            [tiles[tile][0][part], tiles[tile][1][part], tiles[tile][2][part]] = [floor, bias, reach];
            twice_magnitude += reach as u64;
        }
        let (weights, tiles) = (gpu.upload(&weights), gpu.upload(&tiles));
        Ok(Self { units, words, planes, magnitude: twice_magnitude / 2, weights, tiles })
    }

    pub fn tile_count(&self) -> usize {
        self.units.div_ceil(TILE)
    }

    /// The operations that give one replica all its fields.
    pub fn product_operations(&self) -> u64 {
        (self.units * (self.planes * self.words * 5 / 2 + 30)) as u64
    }

    pub fn describe(&self) -> String {
        if self.planes == 1 { "signs".into() } else { format!("{}-bit weights", self.planes) }
    }

    /// The bindings that every product needs.
    pub fn factors<'a>(&'a self, spins: &'a Buffer) -> [(u32, &'a Buffer); 3] {
        [(3, spins), (4, &self.weights), (5, &self.tiles)]
    }

    pub fn shader<'a>(&self, gpu: &'a Gpu, source: &str, replicas: usize) -> Shader<'a> {
        let Self { units, words, planes, .. } = *self;
        let source = [include_str!("matrix.wgsl"), source].concat();
        Shader {
            gpu,
            source,
            constants: BatchConstants { units, replicas, words, planes, ..BatchConstants::default() },
        }
    }

    /// A program whose sweep is the dispatches that `sweep` makes for the spins.
    pub fn program(
        &self,
        gpu: &Gpu,
        lanes: usize,
        buffers: &HostBuffers,
        sweep: impl FnOnce(&Buffer) -> Vec<Dispatch>,
    ) -> BatchDispatches {
        let (shader, spins) =
            (self.shader(gpu, "", lanes), &gpu.buffer(self.words * lanes * size_of::<u32>()));
        let (moved, measured) = (
            [(1, &buffers.packed), (6, spins)],
            [&self.factors(spins)[..], &[(2, &buffers.totals)]].concat(),
        );
        BatchDispatches {
            start: vec![shader.dispatch("receive", &moved, self.words * lanes)],
            prepare: None,
            sweep: sweep(spins),
            measure: shader.dispatch("measure", &measured, self.tile_count() * lanes / TILE),
            export: shader.dispatch("send", &moved, 2 * self.units),
        }
    }
}
