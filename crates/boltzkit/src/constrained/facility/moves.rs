//! The moves of clients among the open sites, and of sites with all their clients.

use rand::RngExt;

use super::allocation::Allocation;
use super::structure::Choice;
use crate::Stream;
use crate::constrained::moves::below;
use crate::constrained::state::{VariableStep, WalkState};

/// The numbers of sites that a move closes and opens, each entry being as likely.
const SITE_MOVES: [(usize, usize); 9] =
    [(1, 1), (1, 1), (1, 1), (1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (2, 2)];
/// The most clients that a move of one client displaces in turn.
const MOST_EJECTIONS: usize = 3;
/// Each is the cheapest to displace of up to 2⁴.
const BREADTHS: usize = 5;
/// A draw among a client's choices takes one of about this many cheapest that will do.
const NEAR_OPEN: usize = 2;
const NEAR_CLOSED: usize = 5;
/// One draw in this many ignores the costs.
const DRAWS_PER_UNIFORM: usize = 4;

/// What it costs to take up a choice, if `by` is 1, or to give it up, if `by` is −1.
#[inline(always)]
fn delta_of(state: &mut WalkState, choice: Choice, by: f64) -> f64 {
    choice.variable.map_or(0.0, |variable| {
        state.work += state.work_of(variable as usize);
        state.delta(VariableStep { variable: variable as usize, by })
    })
}

impl Allocation<'_> {
    /// One of a client's choices that `suits`, most often among the cheapest `near` of them.
    #[inline]
    fn draw(
        &self,
        (client, near): (u32, usize),
        state: &mut WalkState,
        random: &mut Stream,
        suits: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let span = self.facilities.clients[client as usize].clone();
        let choices = &self.facilities.choices[span.clone()];
        let is_flat = choices[0].cost == choices[choices.len() - 1].cost;
        let is_uniform = is_flat || below(DRAWS_PER_UNIFORM, random) == 0;
        let (first, near) = if is_uniform { (below(choices.len(), random), 1) } else { (0, near) };
        let mut found = None;
        for at in (first..choices.len()).chain(0..first) {
            state.work += 1;
            if suits(choices[at].site) {
                found = Some((span.start + at) as u32);
                if below(near, random) == 0 {
                    break;
                }
            }
        }
        found
    }

    fn draw_open(&self, client: u32, state: &mut WalkState, random: &mut Stream) -> Option<u32> {
        let (from, nowhere) = (self.choice_of(client).site, self.facilities.sites.len() as u32);
        let suits = |site: u32| self.is_open[site as usize] && (site != from || site == nowhere);
        let choice = self.draw((client, NEAR_OPEN), state, random, suits)?;
        (choice != self.chosen[client as usize]).then_some(choice)
    }

    /// Moves a client to another open site. While that costs more than `allowance` and crowds the
    /// site, one of the site's clients moves on, or back to the site that the first one left.
    pub fn move_client(
        &mut self,
        client: u32,
        allowance: f64,
        state: &mut WalkState,
        random: &mut Stream,
    ) -> Option<()> {
        let vacated = self.may_move(client).then(|| self.choice_of(client).site)?;
        let mut next = self.draw_open(client, state, random)?;
        let breadth = 1 << below(BREADTHS, random);
        for ejections in 0..=MOST_EJECTIONS {
            let choice = self.choice(next);
            self.leave(state, choice.client);
            let delta = delta_of(state, choice, 1.0);
            if self.delta + delta <= allowance {
                self.enter(state, next);
                return Some(());
            }
            let step = VariableStep { variable: choice.variable? as usize, by: 1.0 };
            if delta <= state.energy_change(step) || ejections == MOST_EJECTIONS || choice.site == vacated {
                break;
            }
            self.enter(state, next);
            next = self.cheapest_ejection(choice.site, vacated, breadth, state, random)?;
        }
        None
    }

    /// The best new choice for one of about `breadth` clients of the site `crowded`.
    fn cheapest_ejection(
        &self,
        crowded: u32,
        vacated: u32,
        breadth: usize,
        state: &mut WalkState,
        random: &mut Stream,
    ) -> Option<u32> {
        let served = &self.served[crowded as usize];
        let (before, after) = served.split_at(below(served.len(), random));
        let (mut best, moves_on) = (None::<(u32, f64)>, random.random::<bool>());
        for &client in after.iter().chain(before).take(breadth).filter(|&&client| self.may_move(client)) {
            let leaving = delta_of(state, self.choice_of(client), -1.0);
            let onward = moves_on.then(|| self.draw_open(client, state, random)).flatten();
            for choice in [self.facilities.choice_at(vacated, client), onward].into_iter().flatten() {
                let delta = leaving + delta_of(state, self.choice(choice), 1.0);
                best = best.filter(|best| best.1 <= delta).or(Some((choice, delta)));
            }
        }
        best.map(|best| best.0)
    }

    /// Closes and opens up to two sites each, which are near one another, and moves their clients.
    pub fn move_sites(&mut self, state: &mut WalkState, random: &mut Stream) -> Option<()> {
        let (closings, openings) = SITE_MOVES[below(SITE_MOVES.len(), random)];
        let (mut closed, mut opened) = ([0; 2], [0; 2]);
        let mut around = below(self.chosen.len(), random) as u32;
        for (order, slot) in closed[..closings].iter_mut().enumerate() {
            *slot = match order {
                0 => *self.open.get(below(self.open.len(), random))?,
                _ => self.draw_site(around, true, state, random)?,
            };
            self.toggle(state, *slot);
            let served = &self.served[*slot as usize];
            around = served.get(below(served.len(), random)).copied().unwrap_or(around);
        }
        for slot in &mut opened[..openings] {
            *slot = self.draw_site(around, false, state, random)?;
            self.toggle(state, *slot);
        }
        let sites = &self.facilities.sites;
        let own_choices = |list: [u32; 2], count: usize| {
            list.into_iter().take(count).filter_map(|site| sites[site as usize].own_choice)
        };
        for own in own_choices(opened, openings) {
            self.leave(state, self.choice(own).client);
            self.enter(state, own);
        }
        for own in own_choices(closed, closings) {
            self.reinsert(self.choice(own).client, state)?;
        }
        for &site in &closed[..closings] {
            let count = self.served[site as usize].len();
            let first = below(count, random);
            for at in (first..count).chain(0..first) {
                let client = self.served[site as usize][at];
                if self.may_move(client) {
                    self.reinsert(client, state)?;
                }
            }
        }
        opened[..openings].iter().for_each(|&site| self.attract(site, state));
        Some(())
    }

    /// A site near `client` that is open, or closed, and has not changed in this move.
    fn draw_site(
        &self,
        client: u32,
        is_open: bool,
        state: &mut WalkState,
        random: &mut Stream,
    ) -> Option<u32> {
        let count = self.facilities.sites.len() as u32;
        let suits =
            |site: u32| site < count && self.is_open[site as usize] == is_open && !self.is_toggled(site);
        let near = if is_open { NEAR_OPEN } else { NEAR_CLOSED };
        Some(self.choice(self.draw((client, near), state, random, suits)?).site)
    }

    /// Gives a client of a closed site the best choice that is left.
    fn reinsert(&mut self, client: u32, state: &mut WalkState) -> Option<()> {
        self.leave(state, client);
        let (mut best, is_linear) = (None::<(u32, f64)>, state.working.has_separable_energy());
        for index in self.facilities.clients[client as usize].clone() {
            let choice = self.facilities.choices[index];
            state.work += 1;
            if is_linear && best.is_some_and(|best| best.1 <= choice.cost) {
                break;
            }
            if self.is_open[choice.site as usize] {
                let delta = delta_of(state, choice, 1.0);
                best = best.filter(|best| best.1 <= delta).or(Some((index as u32, delta)));
            }
        }
        best.map(|best| self.enter(state, best.0))
    }

    /// Moves the clients who gain by it to a site that has opened, those who gain most first.
    fn attract(&mut self, site: u32, state: &mut WalkState) {
        let costs_decide = state.broken == 0 && state.working.has_separable_energy();
        let shift = |this: &Self, state: &mut WalkState, choice: Choice| {
            delta_of(state, this.choice_of(choice.client), -1.0) + delta_of(state, choice, 1.0)
        };
        let mut gains = std::mem::take(&mut self.gains);
        for &index in &self.facilities.sites[site as usize].choices {
            let choice = self.choice(index);
            state.work += 2;
            if self.may_move(choice.client)
                && (!costs_decide || choice.cost < self.choice_of(choice.client).cost)
            {
                gains.extend(Some((index, shift(self, state, choice))).filter(|gain| gain.1 < 0.0));
            }
        }
        gains.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        for (index, _) in gains.drain(..) {
            let choice = self.choice(index);
            if self.may_move(choice.client) && shift(self, state, choice) < 0.0 {
                self.leave(state, choice.client);
                self.enter(state, index);
            }
        }
        self.gains = gains;
    }
}
