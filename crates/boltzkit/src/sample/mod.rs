//! Draws states from a network's Boltzmann distribution.

mod chains;
mod diagnose;
mod exact;
mod options;
mod rungs;
mod tally;
mod team;
mod tune;

use rand::RngExt;

pub use options::{SampleMethod, SampleOptions, Samples};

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
    let contraction = Contraction::clamping(network, &options.clamps)?;
    let temperature = options.temperature.unwrap_or(network.temperature());
    options.check(network, contraction.len(), temperature)?;
    network.require_memory_to_search(run.threads)?;
    let (mut samples, mirrors) = if options.method_for(contraction.len()) == SampleMethod::Exact {
        (exact::draw(network, &contraction, temperature, options.reads, &run), false)
    } else {
        let spins = network.spins_to_sample(&options.clamps, &contraction, temperature)?;
        (tune::draw(&spins, temperature, options, &run), spins.is_symmetric())
    };
    let mut stream = run.seed.child(u64::MAX).stream();
    for state in &mut samples.states {
        // A state and its mirror image are then equally likely, however far apart they lie.
        if mirrors && stream.random() {
            state.iter_mut().for_each(|spin| *spin = -*spin);
        }
        *state = contraction.expand(state, network.values());
    }
    samples.energies = network.energies_of(&samples.states, run.threads);
    samples.seconds = run.seconds();
    Ok(samples)
}
