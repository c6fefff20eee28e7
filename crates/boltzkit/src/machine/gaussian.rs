//! The Gaussian machine as a kernel, with its first replica recorded.

use super::{MOST_UNITS, MachineRecord, Outputs};
use crate::kernel::{Gaussian, GradedUnits};
use crate::{Kernel, Replicas, Stage, Stream};

pub(crate) struct GaussianMachine<'a> {
    pub dynamics: Gaussian,
    pub machine_record: &'a MachineRecord<'a>,
}

impl Kernel for GaussianMachine<'_> {
    fn name(&self) -> String {
        "graded f32".into()
    }

    fn lanes(&self) -> usize {
        GradedUnits::LANES
    }

    fn sweep_cost(&self) -> u64 {
        self.dynamics.sweep_cost
    }

    fn energy_error(&self) -> f64 {
        self.dynamics.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        Box::new(self.dynamics.units(start, stream))
    }

    fn traced_replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        Box::new(RecordedReplicas { machine: self, units: self.dynamics.units(start, stream), sweeps: 0 })
    }
}

struct RecordedReplicas<'a> {
    machine: &'a GaussianMachine<'a>,
    units: GradedUnits<'a>,
    sweeps: u64,
}

impl RecordedReplicas<'_> {
    fn outputs(&self) -> Vec<f64> {
        self.units.first_replica(MOST_UNITS).into_iter().map(|(_, output)| output).collect()
    }

    /// A small network is swept in order, so the states before and after give each step between.
    fn sweep_in_steps(&mut self, stage: Stage) {
        let mut outputs = self.outputs();
        self.units.advance(stage, 1);
        self.sweeps += 1;
        for (index, (activation, output)) in self.units.first_replica(MOST_UNITS).into_iter().enumerate() {
            outputs[index] = output;
            let moment = (self.sweeps, stage.temperature);
            self.machine.machine_record.step(moment, index, activation, None, outputs.iter().copied());
        }
    }
}

impl Replicas for RecordedReplicas<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        let (machine_record, end) = (self.machine.machine_record, self.sweeps + sweeps);
        while self.sweeps < end && machine_record.wants_steps() {
            self.sweep_in_steps(stage);
        }
        self.units.advance(stage, end - self.sweeps);
        self.sweeps = end;
        if sweeps > 0 {
            let a0 = self.machine.dynamics.parameters.a0_at(stage.progress);
            let moment = Outputs { sweep: end, temperature: stage.temperature, a0, values: Vec::new() };
            machine_record.outputs(stage.progress, moment, || self.outputs());
        }
    }

    fn measure(&mut self, energies: &mut [f64]) {
        self.units.measure(energies);
    }

    fn export(&mut self, packed: &mut [u64]) {
        self.units.export(packed);
    }
}
