//! What the shaders share on the host: the size of a batch, its cost, and its energies.

use boltzkit::backend::Rounded;
use boltzkit::{Error, Kernel, Replicas, Result, Seed, Stage, Stream};
use wgpu::Buffer;

use crate::adapter::AdapterKind;
use crate::batch::Batch;
use crate::call::Call;
use crate::gpu::Gpu;

/// A batch's lanes are a multiple of this, which is one vector of four words.
pub(crate) const COLUMN_LANES: usize = 128;
const MOST_LANES: usize = 1 << 16;
/// Units times lanes. It keeps a batch's state within 32 MB.
const MOST_SPINS: usize = 1 << 28;
/// Nominal cycles. A sweep cannot be interrupted, and a driver resets a device that is busy for seconds.
const LONGEST_SWEEP: u64 = 50_000_000;
/// Unless the user counts the replicas, there are enough that a sweep's arithmetic takes this many
/// times as long as starting its dispatches. With more, an anneal could be less long.
const WORK_PER_OVERHEAD: u64 = 2;

/// A network on the device, arranged for one way of moving its replicas.
pub(crate) trait Design: Sync + 'static {
    fn name(&self) -> String;

    /// The dispatches of a sweep, and roughly the integer operations that it takes for each replica.
    fn effort(&self) -> (u64, u64);

    /// The largest buffer that a batch needs, in bits for each replica.
    fn bits_per_replica(&self) -> usize;

    /// The [`Sweep::level`](crate::call::Sweep) of a stage, where 1 stands for the energy `step`.
    fn level(&self, stage: Stage, step: f64) -> u32 {
        crate::noise::level(stage, step)
    }

    /// Makes room for a batch.
    fn program(&self, gpu: &Gpu, lanes: usize, ports: &Ports) -> Program;
}

/// The buffers through which the host and the shaders talk.
pub(crate) struct Ports {
    pub quantiles: Buffer,
    pub packed: Buffer,
    pub totals: Buffer,
    /// The level of each sweep in a submission.
    pub levels: Buffer,
}

/// The calls that work on one batch.
pub(crate) struct Program {
    /// Take the state from the port.
    pub start: Vec<Call>,
    /// Begins a submission. It has the threads for one sweep.
    pub prepare: Option<Call>,
    pub sweep: Vec<Call>,
    pub measure: Call,
    /// Gives the port the state. It has the threads for one plane.
    pub export: Call,
}

pub(crate) struct DeviceKernel {
    pub gpu: Gpu,
    pub design: Box<dyn Design>,
    pub units: usize,
    pub step: f64,
    /// The energy that a state would have if it satisfied every term.
    pub floor: f64,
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
        design: impl Design,
        replicas: Option<usize>,
    ) -> Result<Box<dyn Kernel>> {
        let ((dispatches, operations), (overhead, speed)) =
            (design.effort(), nominal_speed(gpu.adapter().kind));
        let balanced =
            (WORK_PER_OVERHEAD * dispatches * overhead * speed / operations.max(1)).next_power_of_two();
        let most = MOST_LANES
            .min(MOST_SPINS / network.units().max(1))
            .min((LONGEST_SWEEP * speed / operations.max(1)) as usize);
        let lanes = replicas.unwrap_or((balanced as usize).min(MOST_LANES / 2)).min(most);
        let lanes = lanes.max(1).next_multiple_of(COLUMN_LANES);
        gpu.require_room(design.bits_per_replica() as u64 * lanes as u64 / 8)?;
        let (gpu, design, units, step) = (gpu.clone(), Box::new(design), network.units(), network.step());
        let (floor, energy_error) = (network.offset() - step * magnitude as f64, network.energy_error());
        let kernel = Self { gpu, design, units, step, floor, energy_error, lanes };
        kernel.rehearse();
        kernel.failure().map_or(Ok(Box::new(kernel)), |failure| Err(Error::Device(failure)))
    }

    /// Drivers compile a shader when it first runs, which a search would take for a slow sweep.
    fn rehearse(&self) {
        let mut packed = vec![0; self.units];
        let mut batch = Batch::new(self, &packed, Seed::new(0).stream());
        batch.advance(Stage { temperature: 0.0, progress: 0.0 }, 1);
        batch.measure(&mut [0.0]);
        batch.export(&mut packed);
    }
}

impl Kernel for DeviceKernel {
    fn name(&self) -> String {
        self.design.name()
    }

    fn lanes(&self) -> usize {
        self.lanes
    }

    fn sweep_cost(&self) -> u64 {
        let ((dispatches, operations), (overhead, speed)) =
            (self.design.effort(), nominal_speed(self.gpu.adapter().kind));
        dispatches.max(1) * overhead + operations * self.lanes as u64 / speed
    }

    fn energy_error(&self) -> f64 {
        self.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        Box::new(Batch::new(self, start, stream))
    }

    fn failure(&self) -> Option<String> {
        self.gpu.failure()
    }
}
