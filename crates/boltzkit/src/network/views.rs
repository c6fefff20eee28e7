//! The ways to state one objective, and the conversions between them.

use super::{Network, NetworkBuilder, Role, Values};
use crate::Sense;
use crate::sum::Sum;

/// The terms in which a model is stated. A term is `(i, j, value)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// An edge that counts `value` when its ends, 0 or 1, differ.
    MaxCut,
    /// `value·x_i·x_j` over 0/1 variables; linear when `i = j`.
    Qubo,
    /// `value·s_i·s_j` over ±1 spins; the field `value·s_i` when `i = j`.
    Ising,
    /// A weight, counting `−value·v_i·v_j`; the threshold `value·v_i` when `i = j`.
    Weights(Values),
}

impl View {
    /// The values that variables take in this view.
    pub fn values(self) -> Values {
        match self {
            Self::MaxCut | Self::Qubo => Values::Binary,
            Self::Ising => Values::Spin,
            Self::Weights(values) => values,
        }
    }

    /// The view of the same variables in which no term has its sign reversed.
    pub(super) fn without_weights(self) -> Self {
        match self {
            Self::Weights(Values::Binary) => Self::Qubo,
            Self::Weights(Values::Spin) => Self::Ising,
            _ => self,
        }
    }

    /// The weight w_ij that a pair term of 1 stands for.
    pub(super) fn weight_per_term(self) -> f64 {
        match self {
            Self::MaxCut => 2.0,
            Self::Qubo | Self::Ising => -1.0,
            Self::Weights(_) => 1.0,
        }
    }
}

impl Network {
    /// The objective's non-zero terms in the network's own [`view`](Self::view): first the linear
    /// ones, then the pairs with `i < j`.
    pub fn terms(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let linear = self.thresholds.iter().enumerate().map(|(i, &threshold)| (i, i, threshold));
        let linear = linear.filter(|term| self.view != View::MaxCut && term.2 != 0.0);
        let pairs = self.links().map(|(i, j, weight)| (i, j, weight / self.view.weight_per_term()));
        linear.chain(pairs).map(|(i, j, value)| (i, j, self.sense.apply(value)))
    }

    /// The objective's constant term.
    pub fn constant(&self) -> f64 {
        self.sense.apply(self.offset)
    }

    /// The same objective and sense, stated in another view, with 0 standing for −1.
    ///
    /// A cut has no linear terms, so a model that has some gains one last node. The objective is
    /// the same where that node is on side 1.
    ///
    /// ```
    /// use boltzkit::{Network, View};
    ///
    /// let qubo = Network::qubo(2, [(0, 0, -1.0), (0, 1, 3.0)])?;
    /// assert_eq!(qubo.objective(&[1, 0])?, -1.0);
    /// assert_eq!(qubo.to_view(View::Ising).objective(&[1, -1])?, -1.0);
    /// assert_eq!(qubo.to_view(View::MaxCut).objective(&[1, 0, 1])?, -1.0);
    /// # Ok::<(), boltzkit::Error>(())
    /// ```
    pub fn to_view(&self, view: View) -> Self {
        if !self.is_wide() || view == self.view {
            return self.to_view_rounded(view);
        }
        if view == View::MaxCut {
            let spins = self.to_view(View::Ising);
            return spins.converted_exactly(spins.spins_to_cut());
        }
        self.converted_exactly(self.to_view_rounded(view))
    }

    /// The `rounded` conversion of this network, with its terms made exact.
    fn converted_exactly(&self, rounded: Self) -> Self {
        let layers: Vec<_> = self.layers(0.0).iter().map(|layer| layer.to_view(rounded.view)).collect();
        let terms = layers.iter().flat_map(Self::terms);
        let constants = layers.iter().map(Self::offset).chain(self.offset_parts());
        let Self { couplings, thresholds, offset, remainders, range, .. } =
            NetworkBuilder::unchecked(rounded.view, rounded.len(), terms, constants).build();
        Self { couplings, thresholds, offset, remainders, range, ..rounded }
    }

    fn to_view_rounded(&self, view: View) -> Self {
        if view == View::MaxCut && self.view != view {
            return self.to_view(View::Ising).spins_to_cut();
        }
        let mut converted = Self { view, ..self.clone() };
        // Put v = scale·v' + shift into the energy.
        let (scale, shift) = match (self.values(), view.values()) {
            (Values::Binary, Values::Spin) => (0.5, 0.5),
            (Values::Spin, Values::Binary) => (2.0, -1.0),
            _ => return converted,
        };
        let mut offset = Sum::default();
        offset.add(self.offset);
        for (unit, threshold) in converted.thresholds.iter_mut().enumerate() {
            let row_sum = match self.view {
                View::MaxCut => 2.0 * *threshold,
                _ => Sum::of(self.row(unit).weights.iter().copied()),
            };
            offset.add(shift * *threshold);
            offset.add(-shift * shift * row_sum / 2.0);
            *threshold = scale * (*threshold - shift * row_sum);
        }
        converted.couplings.scale(scale * scale);
        converted.offset = offset.value();
        converted
    }

    /// Uses `−w·s_i·s_j = −w + 2w·[the ends differ]`, with each threshold as a link to an extra node.
    fn spins_to_cut(&self) -> Self {
        let size = self.len();
        let fields = self.thresholds.iter().enumerate().filter(|(_, threshold)| **threshold != 0.0);
        let links = self.links().chain(fields.map(|(i, threshold)| (i, size, -threshold)));
        let sign = self.sense.apply(1.0);
        let links: Vec<_> = links.map(|(i, j, weight)| (i as u32, j as u32, sign * 4.0 * weight)).collect();
        let constant = Sum::of(links.iter().map(|link| -link.2 / 4.0).chain([self.constant()]));
        let extended = links.len() > self.link_count();
        let names = if extended { self.names.with_extra("reference") } else { self.names.clone() };
        let mut roles = self.roles.clone();
        if extended && !roles.is_empty() {
            roles.push(Role::Visible);
        }
        let cut = Self::assemble(View::MaxCut, links, vec![0.0; names.len()], constant);
        Self { names, roles, temperature: self.temperature, ..cut.with_sense(self.sense) }
    }

    /// The same energy with the opposite objective and sense. The best states stay the best.
    pub fn negated(mut self) -> Self {
        self.sense = if self.sense == Sense::Minimize { Sense::Maximize } else { Sense::Minimize };
        self
    }
}
