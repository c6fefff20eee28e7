//! Translates between a [`Network`] and the learner's graph and parameters.

use super::data::check_size;
use super::graph::{Graph, HIDDEN};
use crate::potts::Layout;
use crate::{Error, Legend, Names, Network, Result, Role, Values, View};

/// Past this ratio of weight to temperature, single precision would overflow.
pub(super) const LARGEST_PARAMETER: f64 = 1e12;

/// All of a network but its numbers.
pub(super) struct Architecture {
    pub graph: Graph,
    pub labels: UnitLabels,
    /// The slot of each of the network's units.
    slots: Vec<usize>,
}

pub(super) struct UnitLabels {
    pub names: Names,
    pub roles: Vec<Role>,
    pub values: Values,
    pub temperature: f64,
    pub legend: Legend,
}

impl UnitLabels {
    /// A network at temperature 0 has no distribution to speak of, so it is taken at 1.
    pub fn of(network: &Network) -> Self {
        Self {
            names: network.names().clone(),
            roles: (0..network.len()).map(|unit| network.role(unit)).collect(),
            values: network.values(),
            temperature: if network.temperature() > 0.0 { network.temperature() } else { 1.0 },
            legend: network.legend().clone(),
        }
    }
}

impl Architecture {
    /// A machine whose categories hold exactly one level, and whose scales are ordered units.
    pub fn new(labels: UnitLabels, links: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        if !labels.legend.has_levels() {
            return Self::of_free_bits(labels, links);
        }
        let (hidden, visible): (Vec<usize>, Vec<usize>) =
            (0..labels.roles.len()).partition(|&unit| labels.roles[unit] == Role::Hidden);
        let owners = Layout::new(&labels.legend, &visible, &hidden).owners;
        let shape = Self::of_free_bits(labels, links.into_iter().filter(|&(i, j)| owners[i] != owners[j]))?;
        Ok(Self { graph: shape.graph.with_levels(&shape.labels.legend), ..shape })
    }

    /// A machine in which every unit is a bit of its own, as in a Hopfield memory.
    pub fn of_free_bits(labels: UnitLabels, links: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        let roles = &labels.roles;
        check_size(roles.len())?;
        let hidden = roles.iter().filter(|&&role| role == Role::Hidden).count();
        let visible = roles.len() - hidden;
        let mut next = [0, visible];
        let mut place = |role: &Role| {
            let next = &mut next[usize::from(*role == Role::Hidden)];
            std::mem::replace(next, *next + 1)
        };
        let places: Vec<usize> = roles.iter().map(&mut place).collect();
        let inputs = (0..roles.len()).filter(|&unit| roles[unit] == Role::Input).map(|unit| places[unit]);
        let links = links.into_iter().map(|(i, j)| (places[i], places[j]));
        let graph = Graph::new([visible, hidden], links, inputs);
        Ok(Self { slots: places.iter().map(|&place| graph.slot(place)).collect(), graph, labels })
    }

    /// The same machine with a layout of variables, even if those are all bits.
    pub fn into_levels(self) -> Self {
        let graph = if self.graph.layout.is_some() {
            self.graph
        } else {
            self.graph.with_levels(&self.labels.legend)
        };
        Self { graph, ..self }
    }

    /// The variables of a machine that has been made [`into_levels`](Self::into_levels).
    pub fn layout(&self) -> &Layout {
        self.graph.layout.as_ref().expect("the machine has levels")
    }

    /// The shape of `network`, and its parameters.
    pub fn of(network: &Network) -> Result<(Self, Vec<f64>)> {
        let shape = Self::new(UnitLabels::of(network), network.links().map(|(i, j, _)| (i, j)))?;
        let parameters = shape.parameters(network)?;
        Ok((shape, parameters))
    }

    /// The parameters of a network with these units. Links that the graph lacks are left out.
    pub fn parameters(&self, network: &Network) -> Result<Vec<f64>> {
        let binary = network.to_view(View::Weights(Values::Binary));
        let (graph, temperature) = (&self.graph, self.labels.temperature);
        let (mut parameters, mut row) = (vec![0.0; graph.parameters()], vec![0.0; graph.slots()]);
        for (unit, &slot) in self.slots.iter().enumerate() {
            parameters[slot] = -binary.thresholds()[unit] / temperature;
            row.fill(0.0);
            binary.row(unit).iter().for_each(|(other, weight)| row[self.slots[other]] = weight / temperature);
            graph.neighbours(slot).for_each(|(other, place)| parameters[place] = row[other]);
        }
        let levels = network.legend().scales.iter().flat_map(|scale| &scale.levels);
        graph
            .level_places()
            .zip(levels)
            .for_each(|(place, level)| parameters[place] = -level.threshold / temperature);
        if parameters.iter().all(|parameter| parameter.abs() <= LARGEST_PARAMETER) {
            return Ok(parameters);
        }
        Err(Error::TooLarge(format!(
            "a weight or threshold is over {LARGEST_PARAMETER:e} times the temperature; raise the temperature"
        )))
    }

    /// Each link's two units, in the order of the parameters.
    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let mut units = vec![0; self.graph.layer(HIDDEN).end];
        self.slots.iter().enumerate().for_each(|(unit, &slot)| units[slot] = unit);
        self.graph.weights().map(move |(i, j, _)| (units[i].min(units[j]), units[i].max(units[j])))
    }

    pub fn slots(&self) -> &[usize] {
        &self.slots
    }

    pub fn network(&self, parameters: &[f64]) -> Result<Network> {
        let temperature = self.labels.temperature;
        let thresholds: Vec<f64> =
            self.slots.iter().map(|&slot| 0.0 - parameters[slot] * temperature).collect();
        let weights = self.links().zip(&parameters[self.graph.slots()..]);
        let weights = weights.map(|((i, j), weight)| (i, j, weight * temperature));
        let binary = Network::from_weights(Values::Binary, &thresholds, weights)?;
        match self.labels.values {
            Values::Binary if !self.labels.legend.scales.is_empty() => {
                let mut legend = self.labels.legend.clone();
                let levels = legend.scales.iter_mut().flat_map(|scale| &mut scale.levels);
                for (level, bias) in levels.zip(&parameters[self.graph.level_places()]) {
                    level.threshold = 0.0 - bias * temperature;
                }
                self.label(binary)?.with_legend(legend)
            }
            Values::Binary => self.label(binary),
            Values::Spin => self.label(binary.to_view(View::Weights(Values::Spin)).without_offset()),
        }
    }

    pub fn label(&self, network: Network) -> Result<Network> {
        let UnitLabels { names, roles, temperature, legend, .. } = &self.labels;
        let network = network.with_names(names.clone())?.with_roles(roles.clone())?;
        network.with_temperature(*temperature)?.with_legend(legend.clone())
    }
}
