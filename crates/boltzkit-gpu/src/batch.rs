//! Replicas that live on the device. Their sweeps are gathered into submissions of a few
//! milliseconds, so that the device is kept busy and the host still sees the clock and Ctrl-C.

use std::time::{Duration, Instant};

use boltzkit::backend::PLANE_LANES;
use boltzkit::rand::Rng;
use boltzkit::{Replicas, Stage, Stream};
use wgpu::{CommandEncoder, ComputePass};

use crate::algorithm::{BatchDispatches, COLUMN_LANES, DeviceNetwork, HostBuffers, SUBMISSION_SWEEPS};
use crate::dispatch::SweepConstants;
use crate::noise;

/// A submission grows while it takes less than this, and shrinks while it takes four times as long.
const SHORTEST_SUBMISSION: Duration = Duration::from_millis(2);

pub(crate) struct DeviceBatch<'a> {
    network: &'a DeviceNetwork,
    buffers: HostBuffers,
    program: BatchDispatches,
    /// Gives each sweep its key, so the grouping of sweeps has no effect on them.
    stream: Stream,
    pending: Vec<SweepConstants>,
    submission_sweeps: usize,
    /// When a full submission was made, if it is the last thing that the device was given.
    submitted: Option<Instant>,
}

pub(crate) fn next_key(stream: &mut Stream) -> [u32; 2] {
    let key = stream.next_u64();
    [key as u32, (key >> 32) as u32]
}

impl<'a> DeviceBatch<'a> {
    pub fn new(network: &'a DeviceNetwork, start: &[u64], mut stream: Stream) -> Self {
        let gpu = &network.gpu;
        let planes = start.len().checked_div(network.units).unwrap_or(1);
        let lanes = (planes * PLANE_LANES).next_multiple_of(COLUMN_LANES);
        let buffers = HostBuffers {
            quantiles: gpu.upload(&noise::quantiles()),
            packed: gpu.buffer(network.units * lanes / 8),
            totals: gpu.buffer(lanes * size_of::<u64>()),
            levels: gpu.buffer(SUBMISSION_SWEEPS * size_of::<u32>()),
        };
        gpu.write(&buffers.packed, start);
        let program = network.algorithm.program(gpu, lanes, &buffers);
        let (mut commands, key) = (gpu.encoder(), next_key(&mut stream));
        in_pass(&mut commands, |pass| {
            program.start.iter().for_each(|dispatch| {
                dispatch.record(pass, SweepConstants { key, ..SweepConstants::default() })
            });
        });
        gpu.submit(commands.finish());
        Self { network, buffers, program, stream, pending: Vec::new(), submission_sweeps: 1, submitted: None }
    }

    /// Commands that make the pending sweeps. They must be the batch's next to be submitted.
    fn record_pending(&mut self) -> CommandEncoder {
        let (gpu, program) = (&self.network.gpu, &self.program);
        let mut commands = gpu.encoder();
        if !self.pending.is_empty() {
            in_pass(&mut commands, |pass| {
                if let Some(prepare) = &program.prepare {
                    gpu.write(
                        &self.buffers.levels,
                        &self.pending.iter().map(|sweep| sweep.level).collect::<Vec<_>>(),
                    );
                    prepare.over(0, self.pending.len()).record(pass, SweepConstants::default());
                }
                for sweep in self.pending.drain(..) {
                    program.sweep.iter().for_each(|dispatch| dispatch.record(pass, sweep));
                }
            });
        }
        commands
    }

    /// Records while the device works on the submission before.
    fn submit_pending(&mut self) {
        let commands = self.record_pending().finish();
        self.network.gpu.wait();
        match self.submitted.map(|then| then.elapsed()) {
            Some(taken) if taken < SHORTEST_SUBMISSION => {
                self.submission_sweeps = SUBMISSION_SWEEPS.min(self.submission_sweeps * 2)
            }
            Some(taken) if taken > 4 * SHORTEST_SUBMISSION => {
                self.submission_sweeps = self.submission_sweeps.div_ceil(2)
            }
            _ => {}
        }
        self.submitted = Some(Instant::now());
        self.network.gpu.submit(commands);
    }

    /// Commands for the pending sweeps, to which a reading is to be added.
    fn before_reading(&mut self) -> CommandEncoder {
        self.submitted = None;
        self.record_pending()
    }
}

fn in_pass(commands: &mut CommandEncoder, record: impl FnOnce(&mut ComputePass<'_>)) {
    record(&mut commands.begin_compute_pass(&Default::default()));
}

impl Replicas for DeviceBatch<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        let level = self.network.algorithm.level(stage, self.network.step);
        for _ in 0..sweeps {
            self.pending.push(SweepConstants {
                key: next_key(&mut self.stream),
                level,
                slot: self.pending.len() as u32,
            });
            if self.pending.len() >= self.submission_sweeps {
                self.submit_pending();
            }
        }
    }

    fn measure(&mut self, energies: &mut [f64]) {
        let DeviceNetwork { ref gpu, units, floor, step, .. } = *self.network;
        let mut totals = vec![0u64; energies.len()];
        if units > 0 {
            let mut commands = self.before_reading();
            commands.clear_buffer(&self.buffers.totals, 0, None);
            in_pass(&mut commands, |pass| self.program.measure.record(pass, SweepConstants::default()));
            gpu.read(commands, &self.buffers.totals, &mut totals);
        }
        energies.iter_mut().zip(totals).for_each(|(energy, total)| *energy = floor + step * total as f64);
    }

    fn export(&mut self, packed: &mut [u64]) {
        self.export_from(0, packed);
    }

    fn export_from(&mut self, first: usize, packed: &mut [u64]) {
        let Some(planes) = packed.len().checked_div(self.network.units) else { return };
        let mut commands = self.before_reading();
        in_pass(&mut commands, |pass| {
            self.program.export.over(first, planes).record(pass, SweepConstants::default())
        });
        self.network.gpu.read(commands, &self.buffers.packed, packed);
    }
}
