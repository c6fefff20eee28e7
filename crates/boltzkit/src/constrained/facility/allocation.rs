//! Which sites are open and which choice each client has, kept in step with the walk's variables.

use super::structure::{Choice, Facilities};
use crate::constrained::state::{VariableStep, WalkState};
use crate::constrained::walk::Walk;

/// Changes are pending until they are kept or undone together. A client or a site changes at most
/// once in a move.
#[derive(Clone)]
pub(super) struct Allocation<'a> {
    pub facilities: &'a Facilities,
    /// With the pending changes. The last entry stands for no site, and is always true.
    pub is_open: Vec<bool>,
    /// Each client's choice, each site's clients and the open sites, before the pending changes.
    pub chosen: Vec<u32>,
    pub served: Vec<Vec<u32>>,
    pub open: Vec<u32>,
    /// Each client's place in `served`.
    places: Vec<u32>,
    /// Whether a client has left its choice in this move, or is tied to its own open site.
    is_held: Vec<bool>,
    left: Vec<u32>,
    entered: Vec<u32>,
    toggled: Vec<u32>,
    /// What the pending changes cost, with the penalties.
    pub delta: f64,
    /// Room for the choices that a move ranks.
    pub gains: Vec<(u32, f64)>,
}

impl<'a> Allocation<'a> {
    /// Follows `point` where it can, and changes it so that each client has one choice at an open site.
    pub fn fitted(facilities: &'a Facilities, point: &mut [i64], free: &[u32]) -> Self {
        let Facilities { sites, choices, clients, others, .. } = facilities;
        let mut is_open: Vec<_> = sites.iter().map(|site| point[site.variable] == 1).chain([true]).collect();
        let mut chosen = Vec::new();
        for client in clients {
            let rank = |&index: &usize| {
                let Choice { variable, site, .. } = choices[index];
                let is_off = variable.is_none_or(|variable| point[variable as usize] == 0);
                (is_off, !is_open[site as usize], variable.is_some())
            };
            let best = client.clone().min_by_key(rank).expect("a client has a choice");
            is_open[choices[best].site as usize] = true;
            chosen.push(best as u32);
        }
        let mut is_held = vec![false; clients.len()];
        for own in sites.iter().zip(&is_open).filter(|pair| *pair.1).filter_map(|pair| pair.0.own_choice) {
            let client = choices[own as usize].client as usize;
            (chosen[client], is_held[client]) = (own, true);
        }
        let placed = free.iter().filter(|variable| others.binary_search(variable).is_err());
        placed.for_each(|&variable| point[variable as usize] = 0);
        sites.iter().zip(&is_open).for_each(|(site, &is_open)| point[site.variable] = is_open.into());
        let (mut served, mut places) = (vec![Vec::new(); is_open.len()], Vec::new());
        for Choice { variable, client, site, .. } in chosen.iter().map(|&choice| choices[choice as usize]) {
            variable.into_iter().for_each(|variable| point[variable as usize] = 1);
            places.push(served[site as usize].len() as u32);
            served[site as usize].push(client);
        }
        let open = (0..sites.len() as u32).filter(|&site| is_open[site as usize]).collect();
        let [left, entered, toggled] = Default::default();
        Self {
            facilities,
            is_open,
            chosen,
            served,
            open,
            places,
            is_held,
            left,
            entered,
            toggled,
            delta: 0.0,
            gains: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn choice(&self, index: u32) -> Choice {
        self.facilities.choices[index as usize]
    }

    #[inline(always)]
    pub fn choice_of(&self, client: u32) -> Choice {
        self.choice(self.chosen[client as usize])
    }

    #[inline(always)]
    pub fn may_move(&self, client: u32) -> bool {
        !self.is_held[client as usize]
    }

    pub fn is_toggled(&self, site: u32) -> bool {
        self.toggled.contains(&site)
    }

    #[inline(always)]
    fn step(&mut self, state: &mut WalkState, variable: Option<u32>, by: f64) {
        if let Some(step) = variable.map(|variable| VariableStep { variable: variable as usize, by }) {
            self.delta += state.delta(step);
            state.apply(step);
        }
    }

    /// Takes a client from its choice. It must then [`enter`](Self::enter) another.
    #[inline]
    pub fn leave(&mut self, state: &mut WalkState, client: u32) {
        self.is_held[client as usize] = true;
        self.left.push(client);
        self.step(state, self.choice_of(client).variable, -1.0);
    }

    #[inline]
    pub fn enter(&mut self, state: &mut WalkState, choice: u32) {
        self.entered.push(choice);
        self.step(state, self.choice(choice).variable, 1.0);
    }

    /// Opens a closed site, or closes an open one, whose clients must then leave.
    pub fn toggle(&mut self, state: &mut WalkState, site: u32) {
        let was_open = self.is_open[site as usize];
        self.is_open[site as usize] = !was_open;
        self.toggled.push(site);
        let variable = self.facilities.sites[site as usize].variable as u32;
        self.step(state, Some(variable), if was_open { -1.0 } else { 1.0 });
    }

    fn is_own(&self, choice: Choice) -> bool {
        choice.variable.is_none() && (choice.site as usize) < self.facilities.sites.len()
    }

    fn release(&mut self) {
        while let Some(client) = self.left.pop() {
            self.is_held[client as usize] = self.is_own(self.choice_of(client));
        }
        self.delta = 0.0;
    }

    pub fn undo(&mut self, state: &mut WalkState) {
        state.undo();
        self.entered.clear();
        self.toggled.drain(..).for_each(|site| self.is_open[site as usize] ^= true);
        self.release();
    }

    pub fn keep(&mut self, walk: &mut Walk) {
        debug_assert_eq!(self.left.len(), self.entered.len());
        walk.keep(self.delta, |_| ());
        while let Some(index) = self.entered.pop() {
            let Choice { client, site, .. } = self.choice(index);
            debug_assert!(self.is_open[site as usize]);
            let (from, place) = (self.choice_of(client).site as usize, self.places[client as usize]);
            self.served[from].swap_remove(place as usize);
            if let Some(&last) = self.served[from].get(place as usize) {
                self.places[last as usize] = place;
            }
            self.places[client as usize] = self.served[site as usize].len() as u32;
            self.served[site as usize].push(client);
            self.chosen[client as usize] = index;
        }
        for site in self.toggled.drain(..) {
            if self.is_open[site as usize] {
                self.open.push(site);
            } else {
                debug_assert!(self.served[site as usize].is_empty());
                self.open.retain(|&other| other != site);
            }
        }
        self.release();
    }
}
