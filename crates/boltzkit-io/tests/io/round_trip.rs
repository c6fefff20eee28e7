//! What is written reads back.

use boltzkit::{Names, Network, NetworkBuilder, Role, Sense, Values, View};
use boltzkit_io::{answers_csv, read_network, read_solution, write_network};
use proptest::prelude::*;

use crate::{format, names, seeded, terms};

/// Writes and reads, with the `--format` that the notes ask for.
fn through(file: &str, words: &str, network: &Network) -> (Network, String) {
    // Each write waits for the disk, so a folder in memory is many times quicker.
    let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let path = folder.path().join(file);
    let notes = write_network(&path, network, &format(words)).unwrap();
    let meaning = notes.iter().find_map(|note| note.split_once("--format ")).map_or("", |found| found.1);
    let back = read_network(&path, &format(meaning));
    (back.unwrap_or_else(|error| panic!("{error}: {:?}", std::fs::read_to_string(path))), notes.join("\n"))
}

/// Coefficients in eighths, so that every conversion is exact.
fn networks() -> impl Strategy<Value = Network> {
    let views = vec![
        View::MaxCut,
        View::Qubo,
        View::Ising,
        View::Weights(Values::Binary),
        View::Weights(Values::Spin),
    ];
    let entries = prop::collection::vec((0..6usize, 0..6usize, -40..40), 0..12);
    (prop::sample::select(views), 1..6usize, entries, -2..3, any::<bool>()).prop_map(
        |(view, size, entries, constant, max)| {
            let mut builder = NetworkBuilder::new(view, size).unwrap();
            for (i, j, value) in entries {
                builder.add(i % size, j % size, f64::from(value) / 8.0).unwrap();
            }
            builder.add_constant(f64::from(constant)).unwrap();
            builder.sense(if max { Sense::Maximize } else { Sense::Minimize });
            builder.build()
        },
    )
}

/// The energy of every state of the first `size` units, with any others on.
fn energies(network: &Network, size: usize) -> Vec<f64> {
    let state = |bits: usize| {
        (0..network.len()).map(move |i| network.values().value(i >= size || bits >> i & 1 == 1))
    };
    (0..1 << size).map(|bits| network.energy(&state(bits).collect::<Vec<_>>()).unwrap()).collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_format_keeps_the_energies_or_says_what_it_lost(
        network in networks(),
        (file, words) in prop::sample::select(vec![
            ("a", ""), ("a.gset", ""), ("a.gset", "ising"), ("a.sparse", ""), ("a.qubo.gz", ""), ("a.coo", ""),
            ("a.coo", "maxcut"), ("a.mtx", ""), ("a.toml", ""), ("a.csv", ""), ("a.csv", "matrix"), ("a.npy", ""),
        ]),
    ) {
        let (back, notes) = through(file, words, &network);
        let (before, after) = (energies(&network, network.len()), energies(&back, network.len()));
        let shift = after[0] - before[0];
        prop_assert!(before.iter().zip(&after).all(|(before, after)| after - before == shift));
        prop_assert_eq!(shift != 0.0, notes.contains("constant"));
        prop_assert_eq!(back.sense() != network.sense(), notes.contains("negated"));
        prop_assert_eq!(back.len() != network.len(), notes.contains("last node"));
        prop_assert_eq!(back.names().first_number() != Some(0), notes.contains("numbered"));
    }

    #[test]
    fn numbers_keep_every_bit(value in prop::num::f64::NORMAL.prop_filter("in range", |x| (1e-100..1e100).contains(&x.abs()))) {
        let network = Network::qubo(2, [(0, 0, value), (0, 1, value)]).unwrap();
        for file in ["a.sparse", "a.qubo", "a.coo", "a.mtx", "a.csv", "a.npy", "a.toml"] {
            prop_assert_eq!(terms(&through(file, "", &network).0.to_view(View::Qubo)), terms(&network));
        }
    }

    #[test]
    fn names_read_back_and_never_start_a_formula(
        labels in prop::collection::btree_set("[-=+@'\" ,;|#\t\n1é]{0,3}[aAbé=,'][-'\" ,;\t\n1]{0,2}", 1..5),
    ) {
        let size = labels.len();
        let network = Network::qubo(size, [(0, size - 1, 1.5)]).unwrap().with_names(Names::listed(labels).unwrap()).unwrap();
        for (file, words) in [("a.csv", ""), ("a.csv", "matrix"), ("a.toml", "")] {
            prop_assert_eq!(names(&through(file, words, &network).0), names(&network));
        }
        let state: Vec<i8> = (0..size).map(|i| (i % 2) as i8).collect();
        let table = answers_csv(&network, &[(0.0, &state)]);
        for record in csv::Reader::from_reader(table.as_slice()).records() {
            prop_assert!(!record.unwrap()[0].starts_with(['=', '+', '-', '@', '\t', '\r']));
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, table).unwrap();
        prop_assert_eq!(read_solution(file.path(), &network).unwrap(), state);
    }
}

#[test]
fn only_the_network_file_keeps_roles_and_temperature() {
    let network = Network::from_weights(Values::Spin, &[0.1, 0.2], [(0, 1, 0.3)]).unwrap();
    let network = network.with_names(Names::listed(["in", "out"]).unwrap()).unwrap();
    let network = network.with_roles(vec![Role::Input, Role::Output]).unwrap().with_temperature(0.5).unwrap();
    assert_eq!(through("a.toml", "", &network), (network.clone(), String::new()));
    let notes = through("a.coo", "", &network).1;
    assert!(["names", "roles", "temperature"].iter().all(|lost| notes.contains(lost)), "{notes}");
}
