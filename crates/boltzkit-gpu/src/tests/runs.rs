//! Whole solves on the device.

use std::sync::atomic::{AtomicBool, Ordering};

use boltzkit::backend::solve_on;
use boltzkit::{Device, Error, Hooks, Method, Network, Progress, Solution, SolveOptions, Stop};

use super::{adapter, random_network, real, sign, whole};
use crate::gpu::Gpu;
use crate::{solve, solve_with};

fn options(reads: Option<usize>, sweeps: Option<u64>) -> SolveOptions {
    let mut options = SolveOptions { adapter: Some(adapter()), reads, ..SolveOptions::default() };
    (options.run.seed, options.budget.sweeps) = (Some(1), sweeps);
    options
}

fn assert_rescored(network: &Network, solution: &Solution) {
    for answer in solution.reads.iter().chain(&solution.top).chain([&solution.best]) {
        assert_eq!(network.objective(&answer.state), Ok(answer.objective));
    }
}

/// Of the reads' objectives.
fn mean_and_variance(network: &Network, options: &SolveOptions) -> (f64, f64) {
    let reads: Vec<_> = solve(network, options).unwrap().reads.iter().map(|read| read.objective).collect();
    let mean = reads.iter().sum::<f64>() / reads.len() as f64;
    (mean, reads.iter().map(|read| (read - mean).powi(2)).sum::<f64>() / (reads.len() - 1) as f64)
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn reads_reach_the_enumerated_optimum_and_repeat_on_any_threads() {
    for network in [random_network(24, 0.15, true, real), random_network(22, 1.0, true, real)] {
        let proved = boltzkit::solve(&network, &SolveOptions::default()).unwrap();
        let mut options = options(Some(300), Some(150));
        let solution = solve(&network, &options).unwrap();
        assert_eq!(
            (proved.stop, solution.stop, solution.best.objective),
            (Stop::Proved, Stop::Sweeps, proved.best.objective)
        );
        assert_eq!((solution.reads.len(), solution.updates), (300, 300 * 150 * network.len() as u64));
        assert!(solution.kernel.as_ref().unwrap().starts_with("gpu") && solution.device.is_some());
        assert_rescored(&network, &solution);
        options.run.threads = Some(3);
        assert!(solve(&network, &options).unwrap().reads == solution.reads);
    }
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn reads_are_as_good_as_the_cpus() {
    for network in [random_network(300, 0.03, true, real), random_network(140, 1.0, false, sign)] {
        let on_gpu = options(Some(256), Some(60));
        let (cpu, cpu_variance) =
            mean_and_variance(&network, &SolveOptions { adapter: None, ..on_gpu.clone() });
        let (gpu, gpu_variance) = mean_and_variance(&network, &on_gpu);
        // Equal annealers fail this with a chance of 6e-7.
        assert!(
            (gpu - cpu).abs() < 5.0 * ((gpu_variance + cpu_variance) / 256.0).sqrt(),
            "{gpu} against {cpu}"
        );
    }
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn the_default_search_finds_a_planted_state_with_clamps_held() {
    let planted = |unit: usize| if unit.count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
    for shape in [random_network(200, 0.06, false, whole), random_network(90, 0.8, false, whole)] {
        let links: Vec<_> =
            shape.links().map(|(i, j, weight)| (i, j, -weight.abs() * planted(i) * planted(j))).collect();
        let optimum: f64 = links.iter().map(|link| -link.2.abs()).sum();
        let network = Network::ising(&vec![0.0; shape.len()], links).unwrap();
        let mut options = SolveOptions { clamps: vec![(1, 1)], top: Some(3), ..options(None, Some(40)) };
        options.budget.target = Some(optimum);
        let solution = solve(&network, &options).unwrap();
        assert_eq!((solution.best.objective, solution.best.state[1], solution.top.len()), (optimum, 1, 3));
        assert_rescored(&network, &solution);
    }
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn each_read_begins_at_its_own_start_and_odd_models_are_solved() {
    let network = random_network(10, 0.2, true, whole);
    let starts: Vec<Vec<i8>> =
        (0..200).map(|read| (0..10).map(|unit| (read >> unit & 1) as i8 * 2 - 1).collect()).collect();
    let options_with_starts = SolveOptions { starts: starts.clone(), ..options(Some(200), Some(0)) };
    assert!(
        solve(&network, &options_with_starts).unwrap().reads.into_iter().map(|read| read.state).eq(starts)
    );

    for (fields, optimum) in [(vec![], 0.0), (vec![0.0; 5], 0.0), (vec![2.5], -2.5)] {
        let solution = solve(&Network::ising(&fields, []).unwrap(), &options(Some(70), Some(5))).unwrap();
        assert_eq!((solution.best.objective, solution.reads.len(), solution.failure), (optimum, 70, None));
    }
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn every_plane_keeps_the_best_of_coolings_that_stall() {
    let (network, mut options) = (random_network(100, 0.1, false, sign), options(Some(256), Some(8000)));
    // The stall is long enough for a descent to end.
    (options.budget.stall, options.schedule.temperatures) = (Some(30), vec![0.0]);
    let (once, variance) = mean_and_variance(&network, &options);
    options.schedule.restarts = 7;
    // The best of 8 is about 1.4 deviations lower, and the difference of the means has an error of
    // 0.08 deviations, so chance fails this less than once in a billion.
    assert!(mean_and_variance(&network, &options).0 < once - 0.8 * variance.sqrt());
}

/// Runs for ever, and calls `end` once a state has been measured.
fn ended_by(gpu: &Gpu, method: Method, end: impl Fn(&Hooks<'_>) + Sync) -> Solution {
    let network = random_network(400, 0.02, true, sign);
    let (plain, has_ended) = (Hooks::default(), AtomicBool::new(false));
    let watch = |progress: Progress| {
        if progress.best.is_some() && progress.fraction > 0.0 && !has_ended.swap(true, Ordering::Relaxed) {
            end(&plain);
        }
    };
    let hooks = Hooks { progress: Some(&watch), cancel: plain.cancel.clone(), ..Hooks::default() };
    let solution =
        solve_on(gpu, &network, &SolveOptions { method, ..options(None, Some(1 << 40)) }, &hooks).unwrap();
    assert_rescored(&network, &solution);
    // Random states have a mean of 0 and a deviation of about 45.
    assert!(solution.best.objective < -500.0, "{}", solution.best.objective);
    solution
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn a_lost_device_and_a_cancelled_run_keep_the_best_so_far() {
    for method in [Method::Auto, Method::Anneal] {
        let gpu = Gpu::open(adapter()).unwrap();
        assert_eq!(ended_by(&gpu, method, |hooks| hooks.cancel.request()).stop, Stop::Interrupted);
        let lost = ended_by(&gpu, method, |_| gpu.device.destroy());
        assert_eq!(lost.stop, Stop::Failed);
        assert!(lost.failure.unwrap().contains("stopped working"));
    }
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn a_time_limit_ends_the_run_and_may_cost_reads() {
    let (network, mut options) = (random_network(400, 0.02, false, sign), options(Some(4_000_000), None));
    options.budget.time = Some(0.3);
    let solution = solve(&network, &options).unwrap();
    assert!(solution.stop == Stop::Time && (64..4_000_000).contains(&solution.reads.len()));
    assert_rescored(&network, &solution);
}

#[test]
#[cfg_attr(not(has_adapter), ignore = "set BOLTZKIT_ADAPTER")]
fn what_the_device_cannot_do_is_refused() {
    let refusal = |network: &Network, options| {
        solve_with(network, &options, &Hooks::default()).unwrap_err().to_string()
    };
    let (network, usual) = (random_network(40, 0.1, false, sign), options(Some(1), None));
    assert!(
        refusal(&network, SolveOptions { method: Method::Gaussian, ..usual.clone() })
            .contains("auto or anneal")
    );
    assert!(
        refusal(&network, SolveOptions { device: Some(Device::Cpu), ..usual.clone() })
            .contains("`device` is cpu")
    );

    let one_huge = Network::ising(&[0.0; 40], network.links().chain([(0, 1, 1e13)])).unwrap();
    let state = solve(&one_huge, &usual).unwrap().best.state;
    assert_eq!(state[0], -state[1]);
    let graded = (1..14).map(|unit| (0, unit, 10f64.powi(unit as i32)));
    let lopsided = Network::ising(&[0.0; 40], network.links().chain(graded)).unwrap();
    assert!(refusal(&lopsided, usual).contains("too wide a range"));
    let past_memory = Gpu::shared(Some(adapter())).unwrap().require_room(5_000_000_000);
    assert!(
        matches!(past_memory, Err(Error::TooLarge(message)) if message.contains("5000 MB in one buffer"))
    );
}

#[test]
fn the_library_alone_does_not_pass_the_cpu_off_as_a_gpu() {
    let options = SolveOptions { device: Some(Device::Gpu), ..SolveOptions::default() };
    let refusal = boltzkit::solve(&random_network(5, 1.0, false, sign), &options).unwrap_err();
    assert!(refusal.to_string().contains("boltzkit-gpu"));
}
