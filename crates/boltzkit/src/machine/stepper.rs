//! The Boltzmann machine (Ackley, Hinton and Sejnowski, 1985), one unit at a time in double precision.
//! At T = 0 it is the Hopfield network (Hopfield, 1982).

use rand::RngExt;

use super::{MachineRecord, Order};
use crate::driver::accepts;
use crate::kernel::{Rule, unpack};
use crate::{Kernel, Network, Replicas, Stage, Stream};

/// An activation below this share of the unit's terms is rounding, and so a tie.
const TIE: f64 = 1e-12;

pub(crate) struct SingleUnitMachine<'a> {
    network: &'a Network,
    order: Order,
    rule: Rule,
    machine_record: &'a MachineRecord<'a>,
    ties: Vec<f64>,
}

impl<'a> SingleUnitMachine<'a> {
    pub fn new(
        network: &'a Network,
        order: Order,
        rule: Rule,
        machine_record: &'a MachineRecord<'a>,
    ) -> Self {
        let tie =
            |(unit, threshold): (usize, &f64)| TIE * (network.row(unit).magnitudes().0 + threshold.abs());
        Self {
            network,
            order,
            rule,
            machine_record,
            ties: network.thresholds().iter().enumerate().map(tie).collect(),
        }
    }

    fn machine(&self, start: &[u64], stream: Stream, is_recorded: bool) -> Box<dyn Replicas + '_> {
        let spins = unpack(start, 0);
        let activations = self.network.activations_of(&spins);
        Box::new(SingleUnitReplica { stepper: self, spins, activations, stream, sweeps: 0, is_recorded })
    }
}

impl Kernel for SingleUnitMachine<'_> {
    fn name(&self) -> String {
        "unit by unit".into()
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> u64 {
        (50 * self.network.len() + self.network.link_count() / 2) as u64
    }

    fn energy_error(&self) -> f64 {
        self.ties.iter().sum()
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        self.machine(start, stream, false)
    }

    fn traced_replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        self.machine(start, stream, self.machine_record.wants_steps())
    }
}

struct SingleUnitReplica<'a> {
    stepper: &'a SingleUnitMachine<'a>,
    spins: Vec<i8>,
    activations: Vec<f64>,
    stream: Stream,
    sweeps: u64,
    is_recorded: bool,
}

impl SingleUnitReplica<'_> {
    /// The probability that `unit` is on after its update.
    fn firing(&self, unit: usize, temperature: f64) -> f64 {
        let activation = self.activations[unit];
        match () {
            () if temperature > 0.0 => 1.0 / (1.0 + libm::exp(-2.0 * activation / temperature)),
            () if activation.abs() <= self.stepper.ties[unit] => f64::from(self.spins[unit] > 0),
            () => f64::from(activation > 0.0),
        }
    }

    fn is_stable(&self) -> bool {
        (0..self.spins.len()).all(|unit| self.firing(unit, 0.0) == f64::from(self.spins[unit] > 0))
    }

    fn sweep(&mut self, temperature: f64) {
        let SingleUnitMachine { network, order, rule, machine_record, .. } = *self.stepper;
        self.sweeps += 1;
        // One sweep shows that a Hopfield network has come to rest, and more would show nothing.
        let is_last_recorded = self.is_recorded && temperature == 0.0 && self.is_stable();
        for turn in 0..network.len() {
            let unit = match order {
                Order::Sweep => turn,
                Order::Random => self.stream.random_range(0..network.len() as u32) as usize,
            };
            let firing = if rule == Rule::Gibbs { self.firing(unit, temperature) } else { 0.0 };
            let flips = match rule {
                Rule::Gibbs => (self.stream.random::<f64>() < firing) != (self.spins[unit] > 0),
                Rule::Metropolis => {
                    let cost = network.flip_cost(self.spins[unit], self.activations[unit]);
                    accepts(cost, temperature, &mut self.stream)
                }
            };
            if flips {
                network.flip(unit, &mut self.spins, &mut self.activations);
            }
            if self.is_recorded {
                let spins = self.spins.iter().map(|&spin| f64::from(spin));
                machine_record.step(
                    (self.sweeps, temperature),
                    unit,
                    2.0 * self.activations[unit],
                    Some(firing),
                    spins,
                );
            }
        }
        self.is_recorded = self.is_recorded && !is_last_recorded && machine_record.wants_steps();
    }
}

impl Replicas for SingleUnitReplica<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        (0..sweeps).for_each(|_| self.sweep(stage.temperature));
    }

    fn measure(&mut self, energies: &mut [f64]) {
        energies[0] = self.stepper.network.spin_energy(&self.spins, &self.activations);
    }

    fn export(&mut self, packed: &mut [u64]) {
        packed.iter_mut().zip(&self.spins).for_each(|(word, &spin)| *word = u64::from(spin > 0));
    }
}
