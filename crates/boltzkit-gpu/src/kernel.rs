//! What the shaders share on the host: the size of a batch, its cost, and its energies.

use boltzkit::backend::Rounded;
use boltzkit::{Error, Kernel, Replicas, Result, Seed, Stage, Stream};

use crate::adapter::AdapterKind;
use crate::algorithm::{COLUMN_LANES, DeviceNetwork, SweepAlgorithm};
use crate::batch::DeviceBatch;
use crate::gpu::Gpu;

const MOST_LANES: usize = 1 << 16;
/// Units times lanes. It keeps a batch's state within 32 MB.
const MOST_SPINS: usize = 1 << 28;
/// Nominal cycles. A sweep cannot be interrupted, and a driver resets a device that is busy for seconds.
const LONGEST_SWEEP: u64 = 50_000_000;
/// Unless the user counts the replicas, there are enough that a sweep's arithmetic takes this many
/// times as long as starting its dispatches. With more, an anneal could be less long.
const WORK_PER_OVERHEAD: u64 = 2;

pub(crate) struct DeviceKernel {
    network: DeviceNetwork,
    energy_error: f64,
    lanes: usize,
}

/// The nominal processor cycles that starting a dispatch takes, and the operations done in one.
/// They go by the kind of adapter and not by a clock, so that a counted run repeats.
fn nominal_speed(kind: AdapterKind) -> (u64, u64) {
    match kind {
        AdapterKind::Discrete => (12_500, 2000),
        AdapterKind::Integrated | AdapterKind::Other => (25_000, 250),
        AdapterKind::Software => (100_000, 4),
    }
}

impl DeviceKernel {
    /// `magnitude` is that of all the network's terms, in steps.
    pub fn boxed(
        gpu: &Gpu,
        network: &Rounded<'_>,
        magnitude: u64,
        algorithm: impl SweepAlgorithm,
        replicas: Option<usize>,
    ) -> Result<Box<dyn Kernel>> {
        let ((dispatches, operations), (overhead, speed)) =
            (algorithm.sweep_work(), nominal_speed(gpu.adapter().kind));
        let balanced =
            (WORK_PER_OVERHEAD * dispatches * overhead * speed / operations.max(1)).next_power_of_two();
        let most = MOST_LANES
            .min(MOST_SPINS / network.units().max(1))
            .min((LONGEST_SWEEP * speed / operations.max(1)) as usize);
        let lanes = replicas.unwrap_or((balanced as usize).min(MOST_LANES / 2)).min(most);
        let lanes = lanes.max(1).next_multiple_of(COLUMN_LANES);
        gpu.require_room(algorithm.bits_per_replica() as u64 * lanes as u64 / 8)?;
        let (gpu, algorithm, units, step) =
            (gpu.clone(), Box::new(algorithm), network.units(), network.step());
        let (floor, energy_error) = (network.offset() - step * magnitude as f64, network.energy_error());
        let kernel =
            Self { network: DeviceNetwork { gpu, algorithm, units, step, floor }, energy_error, lanes };
        kernel.warm_up();
        kernel.failure().map_or(Ok(Box::new(kernel)), |failure| Err(Error::Device(failure)))
    }

    /// Drivers compile a shader when it first runs, which a search would take for a slow sweep.
    fn warm_up(&self) {
        let mut packed = vec![0; self.network.units];
        let mut batch = DeviceBatch::new(&self.network, &packed, Seed::new(0).stream());
        batch.advance(Stage { temperature: 0.0, progress: 0.0 }, 1);
        batch.measure(&mut [0.0]);
        batch.export(&mut packed);
    }
}

impl Kernel for DeviceKernel {
    fn name(&self) -> String {
        self.network.algorithm.name()
    }

    fn lanes(&self) -> usize {
        self.lanes
    }

    fn sweep_cost(&self) -> u64 {
        let ((dispatches, operations), (overhead, speed)) =
            (self.network.algorithm.sweep_work(), nominal_speed(self.network.gpu.adapter().kind));
        dispatches.max(1) * overhead + operations * self.lanes as u64 / speed
    }

    fn energy_error(&self) -> f64 {
        self.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        Box::new(DeviceBatch::new(&self.network, start, stream))
    }

    fn failure(&self) -> Option<String> {
        self.network.gpu.failure()
    }
}
