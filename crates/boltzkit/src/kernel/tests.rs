//! Each kernel against a plain scalar sweep that reads the same thresholds.

use rand::{Rng, RngExt};

use super::lane::Lane;
use super::layout::Layout;
use super::thresholds::ThresholdTable;
use super::*;
use crate::Seed;

const RULE: Rule = Rule::Metropolis;
const WARMS_ABOVE: f64 = 2.0;
const TEMPERATURES: [f64; 5] = [1e9, 3.0, 1.0, 0.3, 0.0];

/// A network whose links are present with probability `density`, and whose values come from `draw`.
pub fn random_network(size: usize, density: f64, mut draw: impl FnMut(&mut Stream) -> f64) -> Network {
    let mut stream = Seed::new(size as u64).stream();
    let fields: Vec<f64> = (0..size).map(|_| draw(&mut stream)).collect();
    let mut links = Vec::new();
    for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
        if stream.random_bool(density) {
            links.push((i, j, draw(&mut stream)));
        }
    }
    Network::ising(&fields, links).unwrap()
}

pub fn whole(limit: i32) -> impl FnMut(&mut Stream) -> f64 {
    move |stream| f64::from(stream.random_range(-limit..=limit))
}

/// Sweeps `kernel` and the reference side by side. `visits` lists, for each vector of thresholds
/// that is drawn, the unit and the replica that each of its lanes is for. The last of them are hubs,
/// with these `warmths` above the temperature [`WARMS_ABOVE`].
fn assert_follows_reference<L: Lane>(
    network: &Network,
    kernel: &dyn Kernel,
    step: f64,
    visits: &[Vec<(usize, usize)>],
    warmths: &[f32],
) {
    let mut stream = Seed::new(7).stream();
    let mut packed: Vec<u64> = (0..network.len()).map(|_| stream.next_u64()).collect();
    let mut states: Vec<Vec<i8>> = (0..kernel.lanes()).map(|lane| unpack(&packed, lane)).collect();
    let mut replicas = kernel.replicas(&packed, stream.clone());
    let mut noise = ThresholdTable::<L>::new(stream, RULE);
    for temperature in TEMPERATURES.map(|temperature| temperature * step * 4.0) {
        replicas.advance(Stage { temperature, progress: 0.0 }, 2);
        noise.set_temperature(temperature, step);
        for _ in 0..2 {
            let mut draws = noise.draws();
            for (place, visit) in visits.iter().enumerate() {
                let thresholds: Vec<f64> = match (place + warmths.len()).checked_sub(visits.len()) {
                    None => draws.next().iter().map(|&threshold| threshold.into()).collect(),
                    Some(hub) => {
                        let height = (temperature - WARMS_ABOVE).max(0.0);
                        let own = temperature + f64::from(warmths[hub] - 1.0) * height;
                        let threshold = |&quantile: &f32| f64::from(quantile) * own / (2.0 * step);
                        draws.next_quantiles().iter().map(threshold).collect()
                    }
                };
                for (&(unit, replica), threshold) in visit.iter().zip(thresholds) {
                    let state = &mut states[replica];
                    let pull: f64 =
                        network.row(unit).iter().map(|(other, w)| w * f64::from(state[other])).sum();
                    if f64::from(state[unit]) * (pull - network.thresholds()[unit]) / step <= threshold {
                        state[unit] = -state[unit];
                    }
                }
            }
        }
        let mut energies = vec![0.0; kernel.lanes()];
        replicas.measure(&mut energies);
        replicas.export(&mut packed);
        for (lane, state) in states.iter().enumerate() {
            assert_eq!(&unpack(&packed, lane), state, "{} at T = {temperature}", kernel.name());
            assert_eq!(energies[lane], network.energy(state).unwrap());
        }
    }
}

fn check_both_kernels<L: Lane, Field: Lane>(network: &Network, precision: &Precision) {
    let sparse = Sparse::<L::Row>::new(network, precision, RULE, None);
    let all_replicas = |&unit: &u32| (0..L::LANES).map(|replica| (unit as usize, replica)).collect();
    let visits: Vec<_> = sparse.units().iter().map(all_replicas).collect();
    assert_follows_reference::<L>(network, &sparse, precision.step, &visits, &[]);

    let units: Vec<_> = (0..network.len()).map(|unit| (unit, 0)).collect();
    let visits: Vec<_> = units.chunks(Field::LANES).map(<[_]>::to_vec).collect();
    for storage in [Storage::Matrix(1), Storage::Lists(1)] {
        let kernel = single_kernel(network, precision, RULE, storage);
        assert_follows_reference::<Field>(network, &*kernel, precision.step, &visits, &[]);
    }
}

#[test]
fn every_lane_type_follows_the_reference() {
    for (size, density) in [(1, 0.0), (31, 0.15), (70, 0.07), (45, 1.0)] {
        for limit in [1, 2, 31, 100, 300] {
            let network = random_network(size, density, whole(limit));
            let fitted = Precision {
                step: 1.0,
                whole_weights: Some(f64::from(limit)),
                ..Precision::fit(&network, 1.0, RULE)
            };
            let with = |width| Precision { width, ..fitted };
            if limit <= 2 {
                check_both_kernels::<i8, i16>(&network, &with(NumberType::I8));
            }
            check_both_kernels::<i16, i16>(&network, &with(NumberType::I16));
            check_both_kernels::<f32, f32>(&network, &with(NumberType::F32));
            // Eighths are exact in floating point, so the order of a sum cannot matter.
            let real = |width| Precision { step: 8.0, whole_weights: None, ..with(width) };
            check_both_kernels::<f32, f32>(&network, &real(NumberType::F32));
            check_both_kernels::<f64, f64>(&network, &real(NumberType::F64));
        }
    }
}

/// A sparse network with one unit of 300 links, one of 50, and one whose bias outgrows a byte.
fn network_with_hubs(limit: i32) -> Network {
    let (mut stream, mut draw) = (Seed::new(5).stream(), whole(limit));
    let mut fields: Vec<f64> = (0..400).map(|_| draw(&mut stream)).collect();
    fields[2] = 200.0;
    let ends = (3..400).flat_map(|unit| [(unit, 3 + unit * 7 % 397), (unit, 3 + unit * 11 % 397)]);
    let ends = ends.chain((100..400).map(|unit| (0, unit))).chain((2..52).map(|unit| (1, unit)));
    let links = ends.filter(|(a, b)| a != b).map(|(a, b)| (a, b, draw(&mut stream)));
    Network::ising(&fields, links.collect::<Vec<_>>()).unwrap()
}

fn check_hubs<R: SpinRow>(network: &Network, warms_above: Option<f64>, hubs: usize) {
    let precision = Precision::fit(network, 1.0, RULE).for_sparse(network, RULE);
    assert_eq!((precision.width.bytes(), precision.step), (size_of::<R::Lane>(), 1.0));
    let sparse = Sparse::<R>::new(network, &precision, RULE, warms_above);
    let warmths: Vec<f32> = sparse.hubs.hubs.iter().map(|hub| hub.warmth).collect();
    assert_eq!((warmths.len(), warmths.iter().any(|&warmth| warmth > 1.0)), (hubs, warms_above.is_some()));
    let all_replicas = |&unit: &u32| (0..R::LANES).map(|replica| (unit as usize, replica)).collect();
    let visits: Vec<_> = sparse.units().iter().map(all_replicas).collect();
    assert_follows_reference::<R::Lane>(network, &sparse, 1.0, &visits, &warmths);
}

#[test]
fn hubs_follow_the_reference() {
    check_hubs::<RowI8>(&network_with_hubs(1), None, 2);
    check_hubs::<HalfRowI8>(&network_with_hubs(1), Some(WARMS_ABOVE), 3);
    check_hubs::<RowI16>(&network_with_hubs(40), Some(WARMS_ABOVE), 2);
}

#[test]
fn copied_lanes_hold_their_sources() {
    let network = random_network(40, 0.1, whole(1));
    let fitted = Precision::fit(&network, 1.0, RULE);
    let widths = [NumberType::I8, NumberType::I16, NumberType::F32, NumberType::F64];
    let kernels = widths.map(|width| sparse_kernel(&network, &Precision { width, ..fitted }, RULE, None));
    let half: Box<dyn Kernel> = Box::new(Sparse::<HalfRowI8>::new(&network, &fitted, RULE, None));
    let mut stream = Seed::new(2).stream();
    let before: Vec<u64> = (0..network.len()).map(|_| stream.next_u64()).collect();
    for kernel in kernels.into_iter().chain([half]) {
        let sources: Vec<usize> =
            (0..kernel.lanes()).map(|_| stream.random_range(0..kernel.lanes())).collect();
        let (mut replicas, mut after) = (kernel.replicas(&before, stream.clone()), before.clone());
        assert!(replicas.copy_lanes(&sources));
        replicas.export(&mut after);
        for (lane, &source) in sources.iter().enumerate() {
            assert_eq!(unpack(&after, lane), unpack(&before, source), "{}", kernel.name());
        }
    }
}

#[test]
fn the_kernel_of_bits_follows_the_reference() {
    // The largest has more words in a row than one tally holds.
    for (size, density) in [(1, 0.0), (33, 0.5), (1030, 1.0)] {
        let network = random_network(size, density, whole(1));
        let precision = Precision { step: 1.0, ..Precision::fit(&network, 1.0, RULE) };
        let visits: Vec<_> = (0..size).map(|unit| (0..32).map(|lane| (unit, lane)).collect()).collect();
        assert_follows_reference::<i16>(
            &network,
            &DenseBits::new(&network, &precision, RULE),
            1.0,
            &visits,
            &[],
        );
    }
}

#[test]
fn a_hub_that_outgrows_a_lane_gets_a_wider_one() {
    for (leaves, width) in
        [(126, NumberType::I8), (128, NumberType::I16), (32_766, NumberType::I16), (40_000, NumberType::F32)]
    {
        let star = Network::ising(&vec![0.0; leaves + 1], (1..=leaves).map(|leaf| (0, leaf, -1.0))).unwrap();
        let precision = Precision::fit(&star, 0.1, RULE);
        assert_eq!(precision.width, width);
        let kernel = sparse_kernel(&star, &precision, RULE, None);
        let mut energies = vec![0.0; kernel.lanes()];
        kernel.replicas(&pack(&[vec![1; leaves + 1]]), Seed::new(0).stream()).measure(&mut energies);
        assert_eq!(energies[0], -(leaves as f64));
    }
}

#[test]
fn real_weights_are_measured_within_the_stated_error() {
    let network = random_network(200, 0.05, |stream| stream.random_range(-1.0..1.0));
    for (coldest, width) in [(0.1, NumberType::I16), (1e-3, NumberType::F32), (1e-7, NumberType::F64)] {
        let precision = Precision::fit(&network, coldest, RULE);
        assert_eq!(precision.width, width);
        for kernel in [
            sparse_kernel(&network, &precision, RULE, None),
            single_kernel(&network, &precision, RULE, Storage::Matrix(1)),
        ] {
            let (mut packed, mut energies) = (vec![0; 200], vec![0.0; kernel.lanes()]);
            let mut replicas = kernel.replicas(&packed, Seed::new(1).stream());
            replicas.advance(Stage { temperature: 1.0, progress: 0.0 }, 300);
            replicas.measure(&mut energies);
            replicas.export(&mut packed);
            let exact = network.energy(&unpack(&packed, 0)).unwrap();
            assert!((energies[0] - exact).abs() <= kernel.energy_error(), "{}", kernel.name());
        }
    }
}

#[test]
fn decimal_weights_are_whole_multiples_of_one_step() {
    let network = Network::ising(&[0.3, 0.0, -0.1], [(0, 1, 0.7), (1, 2, -0.2)]).unwrap();
    let precision = Precision::fit(&network, 0.05, RULE);
    assert_eq!((precision.width, precision.whole_weights), (NumberType::I8, Some(7.0)));
}

#[test]
fn the_table_accepts_at_the_metropolis_rate() {
    let mut noise = ThresholdTable::<i16>::new(Seed::new(3).stream(), RULE);
    noise.set_temperature(4.0, 1.0);
    let mut draws = noise.draws();
    let thresholds: Vec<i16> = (0..200_000).map(|_| draws.next()[0]).collect();
    for half_cost in 1..8 {
        let expected = (-2.0 * f64::from(half_cost) / 4.0).exp();
        let found = thresholds.iter().filter(|&&threshold| threshold >= half_cost).count() as f64 / 2e5;
        // Five standard errors, seven times: a false alarm in 250,000. The rest is the table's grain.
        assert!((found - expected).abs() < 5.0 * (expected / 2e5).sqrt() + 3e-4, "{found} for {expected}");
    }
}
