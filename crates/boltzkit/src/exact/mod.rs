//! Exact results for small networks.

mod enumerate;

pub(crate) use enumerate::lowest_states;
