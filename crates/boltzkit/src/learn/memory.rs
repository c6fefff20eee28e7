//! Associative memories (Hopfield, 1982). Patterns are stored by Hebb's rule or by minimum probability
//! flow (Hillar, Sohl-Dickstein and Koepsell, 2012), and pairs by training a three-layer machine.

use super::engine::vector::at;
use super::engine::{Chain, GibbsSampler, Machine, prepare};
use super::graph::{Graph, VISIBLE};
use super::low_rank_flow::LowRankFlow;
use super::recall::{RecallOptions, recall};
use super::rows::Rows;
use super::shape::{Architecture, UnitLabels};
use super::train::Penalty;
use super::train::descent::PenalizedDescent;
use super::train::local_loss::LocalLoss;
use super::train::statistics::{DataStatistics, EXACT_OBSERVATIONS};
use super::{Data, TrainOptions, bits, train_with};
use crate::error::require;
use crate::numeric::dot;
use crate::run::{ProgressMonitor, Run};
use crate::{
    Error, Hooks, Legend, Network, Result, Role, RunOptions, Seed, Sense, Stop, Values, View, limits,
};

/// The L2 penalties that are tried, until every pattern is stable. A heavier one gives wider basins.
const PENALTIES: [f64; 4] = [1e-3, 1e-4, 1e-5, 1e-6];
/// A weaker field than this holds no unit.
const LEAST_FIELD: f64 = 1e-9;

/// How patterns are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MemoryRule {
    /// Minimum probability flow for patterns, and the three-layer machine for pairs
    #[default]
    Auto,
    /// Hebb's rule, which holds about one random pattern for every ten units
    Hebb,
}

/// The options of [`memorize`]. The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct MemorizeOptions {
    /// How the patterns are stored
    #[cfg_attr(
        feature = "clap",
        arg(long, alias = "method", value_enum, default_value_t, ignore_case = true)
    )]
    pub rule: MemoryRule,
    /// Store pairs: these columns are recalled from all the others
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,..", value_delimiter = ','))]
    pub outputs: Vec<String>,
    /// Hidden units between inputs and outputs; by default one for each pair, from 4 to 256
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub hidden: Option<usize>,
    /// The most seconds to spend on learning
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub time: Option<f64>,
    /// The seed and the threads.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub run: RunOptions,
}

/// A memory, and what it failed to hold.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Memory {
    /// The network. Its legend lists the patterns.
    #[serde(skip)]
    pub network: Network,
    /// The patterns, counted from 0, in which some unit is not held by its field; or the pairs
    /// whose inputs do not recall their outputs.
    #[serde(skip)]
    pub unstable: Vec<usize>,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
}

/// Makes a network in which the rows of `patterns` are stable states.
///
/// ```
/// use boltzkit::learn::{Data, MemorizeOptions, RecallOptions, memorize, recall};
///
/// let patterns = Data::from_rows([[1, 1, 1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 1, 0, 1, 0]])?;
/// let memory = memorize(&patterns, &MemorizeOptions::default())?;
/// assert!(memory.unstable.is_empty());
///
/// let noisy = Data::from_rows([[1, 1, 1, 0, 0, 0, 0, 0]])?;
/// let recalled = recall(&memory.network, &noisy, &RecallOptions::default())?;
/// assert_eq!(recalled.nearest[0], (0, 0));
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn memorize(patterns: &Data, options: &MemorizeOptions) -> Result<Memory> {
    memorize_with(patterns, options, &Hooks::default())
}

/// [`memorize`], with progress and cancellation.
pub fn memorize_with(patterns: &Data, options: &MemorizeOptions, hooks: &Hooks<Network>) -> Result<Memory> {
    let run = Run::begin(options.run, options.time, hooks)?;
    let (rows, width) = (&patterns.rows, patterns.width());
    patterns.check_usable(width)?;
    if let Some(row) = (0..rows.len()).find(|&row| !rows.is_complete(row)) {
        return Err(Error::State(format!(
            "pattern {} has unknown cells; fill them in, or use `train`",
            row + 1
        )));
    }
    if rows.len() > limits::PATTERNS {
        let limit = limits::PATTERNS;
        return Err(Error::TooLarge(format!(
            "a memory takes at most {limit} patterns; use `train` for data"
        )));
    }
    let (has_pairs, is_hebb) = (!options.outputs.is_empty(), options.rule == MemoryRule::Hebb);
    let problem = "is only for pairs with the default rule; leave it out";
    require(options.hidden.is_none() || (has_pairs && !is_hebb), "hidden", problem)?;
    let seeded = RunOptions { seed: Some(run.seed.value()), threads: options.run.threads };
    let training = TrainOptions {
        hidden: (has_pairs && !is_hebb).then(|| options.hidden.unwrap_or(rows.len().clamp(4, 256))),
        outputs: options.outputs.clone(),
        time: options.time,
        run: seeded,
        ..TrainOptions::default()
    };
    let (network, unstable) = if has_pairs && !is_hebb {
        let training = TrainOptions { holdout: Some(0.0), l2: Some(1.0 / EXACT_OBSERVATIONS), ..training };
        (train_with(patterns, &training, hooks)?.network, Vec::new())
    } else if !has_pairs && patterns.legend().scales.is_empty() && LowRankFlow::suits(rows) {
        let (network, unstable) = if is_hebb {
            let network = hebb(rows, (0..width).flat_map(|i| (i + 1..width).map(move |j| (i, j))))?;
            let unstable = unstable_among_few(&network, rows);
            (network, unstable)
        } else {
            least_flow_of_few(rows, &run)?
        };
        (with_values(network, patterns.values()).with_names(patterns.names().clone())?, unstable)
    } else {
        let shape = super::train::shape(patterns, &training)?;
        if is_hebb {
            let UnitLabels { roles, values, .. } = &shape.labels;
            let links = shape.links().filter(|&(i, j)| roles[i] != Role::Output || roles[j] != Role::Output);
            let network = shape.label(with_values(hebb(rows, links)?, *values))?;
            let unstable = unstable(&shape.graph, &shape.parameters(&network)?, rows);
            (network, unstable)
        } else {
            let (parameters, unstable) = least_flow(&shape, rows, &run);
            (shape.network(&parameters)?, unstable)
        }
    };
    let stored = (0..rows.len()).map(|row| (0..width).map(|unit| bits::get(rows.on(row), unit)).collect());
    let network = network.with_legend(Legend { patterns: stored.collect(), ..patterns.legend().clone() })?;
    let unstable = if has_pairs {
        let recalled =
            recall(&network, patterns, &RecallOptions { run: seeded, ..RecallOptions::default() })?.rows;
        (0..rows.len()).filter(|&row| recalled.rows.on(row) != rows.on(row)).collect()
    } else {
        unstable
    };
    let stop = run.halted().unwrap_or(Stop::Schedule);
    Ok(Memory { network, unstable, stop, seconds: run.seconds(), seed: run.seed.value() })
}

/// The weight of two ±1 units is the sum of their products in the patterns, over the number of units.
fn hebb(rows: &Rows, links: impl Iterator<Item = (usize, usize)>) -> Result<Network> {
    let mut columns = vec![vec![0; bits::words(rows.len())]; rows.width];
    (0..rows.len())
        .for_each(|row| bits::ones(rows.on(row)).for_each(|unit| bits::set(&mut columns[unit], row, true)));
    let weight = |(i, j): (usize, usize)| {
        let differences: u32 = columns[i].iter().zip(&columns[j]).map(|(a, b)| (a ^ b).count_ones()).sum();
        (i, j, (rows.len() as f64 - 2.0 * f64::from(differences)) / rows.width as f64)
    };
    Network::from_weights(Values::Spin, &vec![0.0; rows.width], links.map(weight))
}

fn with_values(network: Network, values: Values) -> Network {
    if network.values() == values { network } else { network.to_view(View::Weights(values)).without_offset() }
}

/// The network of 0/1 units, and the patterns that it does not hold.
fn least_flow_of_few(rows: &Rows, run: &Run) -> Result<(Network, Vec<usize>)> {
    let (flow, monitor) = (LowRankFlow::new(rows), ProgressMonitor::new(run, Sense::Minimize));
    let (mut parameters, mut best) = (flow.start(), None::<(Network, Vec<usize>)>);
    for l2 in PENALTIES {
        flow.fit(&mut parameters, l2, || {
            monitor.advance(0.002, None);
            run.halted().is_none()
        });
        let network = flow.network(&parameters)?;
        let unstable = unstable_among_few(&network, rows);
        let is_done = unstable.is_empty() || run.halted().is_some();
        best = best.filter(|best| best.1.len() <= unstable.len()).or(Some((network, unstable)));
        if is_done {
            break;
        }
    }
    Ok(best.expect("a penalty was tried"))
}

/// It reads the weights once for all the patterns.
fn unstable_among_few(network: &Network, rows: &Rows) -> Vec<usize> {
    let value = |row: usize, unit: usize| f64::from(network.values().value(bits::get(rows.on(row), unit)));
    let states = Vec::from_iter(
        (0..rows.len()).map(|row| Vec::from_iter((0..rows.width).map(|unit| value(row, unit)))),
    );
    let (mut is_unstable, mut weights) = (vec![false; rows.len()], vec![0.0; rows.width]);
    for (unit, threshold) in network.thresholds().iter().enumerate() {
        weights.fill(0.0);
        network.couplings().add_row(unit, 1.0, &mut weights);
        for (state, is_unstable) in states.iter().zip(&mut is_unstable) {
            let field = dot::<8>(&weights, state) - threshold;
            *is_unstable |= if state[unit] > 0.0 { field } else { -field } <= LEAST_FIELD;
        }
    }
    (0..rows.len()).filter(|&row| is_unstable[row]).collect()
}

/// The parameters, and the patterns that they do not hold.
fn least_flow(shape: &Architecture, rows: &Rows, run: &Run) -> (Vec<f64>, Vec<usize>) {
    let (graph, halted, monitor) =
        (&shape.graph, || run.halted().is_some(), ProgressMonitor::new(run, Sense::Minimize));
    let statistics = DataStatistics::new(graph, rows, EXACT_OBSERVATIONS, None);
    let mut loss = LocalLoss::new(graph, rows, true, &halted);
    let mut parameters = statistics.start(graph, 0.0, run.seed);
    let mut best = (Vec::new(), Vec::new());
    for l2 in PENALTIES {
        let descent = PenalizedDescent {
            graph,
            statistics: &statistics,
            penalty: Penalty { l1: 0.0, l2 },
            most_steps: 300,
            tolerance: 1e-4,
        };
        descent.minimize(&mut loss, &mut parameters, &mut |_, _| monitor.advance(0.002, None));
        let unstable = unstable(graph, &parameters, rows);
        if best.0.is_empty() || unstable.len() < best.1.len() {
            best = (parameters.clone(), unstable);
        }
        if best.1.is_empty() || halted() {
            break;
        }
    }
    best
}

/// Fields are summed in single precision, and again in double where that leaves a doubt.
fn unstable(graph: &Graph, parameters: &[f64], rows: &Rows) -> Vec<usize> {
    let (machine, mut sampler) = (Machine::new(graph, parameters), GibbsSampler::new(Seed::new(0)));
    let largest = parameters.iter().fold(0.0, |largest: f64, parameter| largest.max(parameter.abs()));
    let doubt = LEAST_FIELD + 1e-5 * largest * rows.width as f64;
    let mut chain = Chain::new(&machine);
    let is_unstable = |&row: &usize| {
        let on = rows.on(row);
        chain.state.copy_from_slice(on);
        // Fields that were carried from pattern to pattern would gather errors.
        prepare(&machine, std::iter::once(&mut chain), VISIBLE);
        let fields = sampler.fields(&machine, &mut chain, VISIBLE);
        let exact = |unit: usize| {
            let links = graph.neighbours(unit).filter(|&(other, _)| bits::get(on, other));
            links.fold(parameters[unit], |field, (_, place)| field + parameters[place])
        };
        !(0..rows.width).all(|unit| {
            let sign = if bits::get(on, unit) { 1.0 } else { -1.0 };
            sign * f64::from(at(fields, unit)) > doubt || sign * exact(unit) > LEAST_FIELD
        })
    };
    (0..rows.len()).filter(is_unstable).collect()
}
