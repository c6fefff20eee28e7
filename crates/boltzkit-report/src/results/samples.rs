//! The report of a sampler.

use boltzkit::{Network, SampleMethod, Samples};

use crate::Report;
use crate::draw::Axis;
use crate::figures::plots::{Lines, histogram, spaced};
use crate::figures::{graph, units};
use crate::words::{Number, choice, describe, describe_mixing, rounded};

const MOST_DRAWS: usize = 1000;

impl Report {
    /// The report of [`sample`](boltzkit::sample) on `network`.
    pub fn of_samples(network: &Network, samples: &Samples) -> Self {
        let mut report = Self::new("Samples from the Boltzmann distribution");
        let (names, energies) = (network.names(), &samples.energies);
        report.problem("model", describe(network));
        report.problem("temperature", Number(samples.temperature));
        report.answer("reads", energies.len());
        report.setting("method", choice(samples.method));
        if samples.method != SampleMethod::Exact {
            let Samples { chains, burn_in, thin, .. } = *samples;
            report.answer("mixing", describe_mixing(samples));
            report.setting("chains", format_args!("{chains}, burn-in {burn_in}, thinning {thin}"));
        }
        report.notes.extend(samples.doubt(0).map(|doubt| format!("Warning: {doubt}.")));
        report.ending(samples.stop, samples.seconds, samples.seed);
        if energies.is_empty() {
            return report;
        }
        let mut sum = 0.0;
        let running_mean = |(count, energy): (u32, &f64)| {
            sum += energy;
            sum / f64::from(count)
        };
        let means: Vec<f64> = (1..).zip(energies).map(running_mean).collect();
        report.answer("mean energy", Number(rounded(means[means.len() - 1], 6)));

        let shown = spaced(energies.len(), MOST_DRAWS);
        let column = |values: &[f64]| shown.iter().map(|&draw| values[draw]).collect();
        let draws = shown.iter().map(|&draw| draw as f64 + 1.0);
        let lines = Lines::new(draws, [("energy", column(energies)), ("mean so far", column(&means))]);
        let trace = lines
            .scatter(
                "energy",
                "Energy trace",
                lines.counted("draw"),
                Axis::covering("energy", lines.values()),
            )
            .saying("A drift from left to right means that the chains had not settled.")
            .showing("an even choice of", shown.len(), energies.len(), "draws");
        let spread = histogram("energies", "Spread of the energies", ["energy", "draws"], energies);
        report.add(units::marginals(
            names.iter().map(String::from),
            &[("probability".into(), samples.marginals())],
        ));
        report.add([trace, spread.saying("The draws, counted by their energy.")]);
        report.add(units::sampled_correlations(names, &samples.states));
        report.add(graph::is_drawable(network).then(|| graph::graph(network, None)));
        report
    }
}
