//! Draws states from a network's Boltzmann distribution.

mod chains;
mod exact;
mod levels;
mod options;
mod samples;

pub(crate) use options::check_temperature;
pub use options::{SampleMethod, SampleOptions};
pub use samples::Samples;

use crate::network::Contraction;
use crate::run::Run;
use crate::{Hooks, Network, Result};

/// Draws states with probabilities in proportion to exp(−E/T).
///
/// ```
/// use boltzkit::{Network, SampleOptions, sample};
///
/// // One unit whose energy is 1 when it is on, so it is on with probability 1/(1 + e).
/// let unit = Network::qubo(1, [(0, 0, 1.0)])?;
/// let mut options = SampleOptions { reads: 10_000, ..SampleOptions::default() };
/// options.run.seed = Some(1);
/// let samples = sample(&unit, &options)?;
/// assert!(samples.mixed && (samples.marginals()[0] - 0.269).abs() < 0.02);
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn sample(network: &Network, options: &SampleOptions) -> Result<Samples> {
    sample_with(network, options, &Hooks::default())
}

/// Like [`sample`], with ways to watch the run and to cancel it. There are no checkpoints.
pub fn sample_with(network: &Network, options: &SampleOptions, hooks: &Hooks<'_>) -> Result<Samples> {
    let run = Run::begin(options.run, options.time, hooks)?;
    let temperature = options.temperature.unwrap_or(network.temperature());
    options.check(network, temperature)?;
    let mut samples = if network.has_levels() {
        levels::draw(network, temperature, options, &run)?
    } else {
        draw_bits(network, temperature, options, &run)?
    };
    samples.energies = network.energies_of(&samples.states, run.threads);
    samples.seconds = run.seconds();
    Ok(samples)
}

fn draw_bits(network: &Network, temperature: f64, options: &SampleOptions, run: &Run<'_>) -> Result<Samples> {
    let contraction = Contraction::clamping(network, &options.clamps)?;
    network.require_memory_to_search(run.threads)?;
    let mut samples = if let Some(samples) = exact::draw(network, &contraction, temperature, options, run)? {
        samples
    } else {
        let spins = network.spins_to_sample(&options.clamps, &contraction, temperature)?;
        let starts: Vec<_> = options.starts.iter().map(|start| contraction.project(start)).collect();
        chains::draw(&spins, &starts, temperature, options, run)
    };
    let values = network.values();
    for state in &mut samples.states {
        match options.clamps.is_empty() {
            true => state.iter_mut().for_each(|spin| *spin = values.value(*spin > 0)),
            false => *state = contraction.expand(state, values),
        }
    }
    Ok(samples)
}
