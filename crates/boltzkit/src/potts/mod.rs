//! Machines whose variables have levels: categories (Potts, 1952), ordered units, and bits beside them.
//!
//! A [`Layout`] says which units make up each variable, and [`Domains`] which levels a clamp leaves
//! them. A [`Machine`] is the distribution of the variables that stay free. It is summed exactly
//! under an [`ExactPlan`], or sampled by a [`GibbsMachine`], which a [`PottsTarget`] hands to `mcmc`.

mod domains;
mod exact;
mod gibbs;
mod layout;
mod machine;
mod network;
mod target;

pub(crate) use domains::Domains;
pub(crate) use exact::{ExactPlan, Odometer, Wanted};
pub(crate) use gibbs::{GibbsChain, GibbsMachine};
pub(crate) use layout::{Layout, Variable};
pub(crate) use machine::{Machine, Part};
pub(crate) use network::LevelNetwork;
pub(crate) use target::PottsTarget;
