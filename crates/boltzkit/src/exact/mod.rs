//! Exact results for small networks.

mod enumerate;

pub(crate) use enumerate::{Enumeration, lowest_states, state_numbered};
