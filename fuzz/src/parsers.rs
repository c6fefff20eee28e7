//! The first byte picks a parser, and the rest is its input. It may refuse, but not panic or run away.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use boltzkit::assignment::Layout;
use boltzkit::constrained::ModelBuilder;
use boltzkit::minimize::{Columns, Declarations, Formula};
use boltzkit::tour::Cities;
use boltzkit::vehicles::{Deliveries, Fleet, Visit};
use boltzkit::{Names, Network};
use boltzkit_io::{self as io, DataOptions, FleetOptions, ModelFormat, Source};
use tempfile::TempDir;

/// This table is read with a capacity.
const WITH_DEMANDS: &str = "demands.csv";
/// A file's name and its `--format`.
const MODELS: [(&str, &str); 24] = [
    ("any", ""),
    ("any", "gset"),
    ("a.sparse", ""),
    ("a.qubo", ""),
    ("a.coo", "ising"),
    ("a.mtx", "qubo"),
    ("a.toml", ""),
    ("a.csv", ""),
    ("a.csv", "ising"),
    ("a.csv", "edges"),
    ("a.csv", "distances"),
    ("a.csv", "places"),
    ("a.csv", "lonlat"),
    ("a.csv", "roads"),
    ("a.tsp", ""),
    ("a.vrp", ""),
    ("a.txt", "solomon"),
    (WITH_DEMANDS, ""),
    ("a.dat", "qaplib"),
    ("a.lp", ""),
    ("a.mps", ""),
    ("a.cnf", ""),
    ("a.wcnf", ""),
    ("a.hubo", ""),
];
const OTHERS: usize = 15;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let choice = usize::from(choice) % (MODELS.len() + OTHERS);
    match MODELS.get(choice) {
        Some((name, words)) => {
            let format = if words.is_empty() { ModelFormat::default() } else { words.parse().unwrap() };
            let fleet =
                FleetOptions { capacity: (*name == WITH_DEMANDS).then_some(9.0), ..FleetOptions::default() };
            drop(io::parse_model(name, bytes.to_vec(), &format.with_fleet(fleet)));
        }
        None => other(choice - MODELS.len(), bytes),
    }
});

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn other(choice: usize, bytes: &[u8]) {
    let (text, path) = (String::from_utf8_lossy(bytes), &saved("input.csv", bytes));
    match choice {
        0 => formula(&text),
        1 => drop(io::read_assignment(path, &Layout::new(3, vec![1.0; 9], vec![2.0; 9]).unwrap())),
        2 => {
            drop(io::read_columns(path));
            data(path, &DataOptions::default());
        }
        3 => data(path, &DataOptions { threshold: vec!["2".into()], ..DataOptions::default() }),
        4 => data(&saved("input.fasta", bytes), &DataOptions::default()),
        5 => drop(io::read_links(path)),
        6 => {
            let model = include_bytes!("../../crates/boltzkit-io/tests/models/version-1.toml");
            let model = io::parse_network("a.toml", model.to_vec(), &io::Format::default()).unwrap();
            drop(io::read_cues(&[path], &DataOptions::default(), &model));
        }
        7 => {
            for encoding in ["gbk", "utf-16"].map(|label| label.parse().ok()) {
                drop(io::parse_model("any", bytes.to_vec(), &ModelFormat::default().with_encoding(encoding)));
                drop(io::read_point(Source { path, encoding }, &Names::numbered(1, 3)));
                data(path, &DataOptions { encoding, ..DataOptions::default() });
            }
        }
        // A solution is read through only under its own names, so it is tried under each.
        _ => {
            let numbered = [(1, 3), (0, 3), (0, 2), (1, 1)].map(|(first, size)| Names::numbered(first, size));
            for names in numbered.into_iter().chain(Names::listed(["a", "b", "c"])) {
                solution(choice - 8, path, &text, names);
            }
        }
    }
}

fn solution(choice: usize, path: &Path, text: &str, names: Names) {
    let size = names.len();
    let cities =
        |names| Cities::from_matrix(size, vec![1.0; size * size]).unwrap().with_names(names).unwrap();
    match choice {
        0 => drop(io::parse_point("start", text, &names)),
        1 => drop(io::read_solution(path, &Network::qubo(size, []).unwrap().with_names(names).unwrap())),
        2 => drop((io::read_point(path, &names), io::read_integers(path, &names))),
        3 => drop(io::read_distribution(path, size)),
        4 => drop(io::read_tour(path, &cities(names))),
        5 => {
            let deliveries =
                Deliveries::new(cities(names), 0, vec![Visit::default(); size], Fleet::default());
            drop(io::read_routes(path, &deliveries.unwrap()));
        }
        _ => {
            let mut builder = ModelBuilder::default();
            names.iter().for_each(|name| _ = builder.binary(name));
            drop(io::read_qubo_solution(path, &builder.build().unwrap().to_qubo().unwrap()));
        }
    }
}

/// The text is a formula, then perhaps `$` and a declaration, then perhaps `$` and a constraint.
fn formula(text: &str) {
    let mut parts = text.splitn(3, '$');
    let (text, declared) = (parts.next().unwrap_or_default(), parts.next().unwrap_or("y[1..3]=0..1"));
    let variables = Declarations::default().real("x=-5..5").integer(declared);
    let columns = Columns::default().with("t", [1.0, 2.0, 3.0]).with("u", [0.5, f64::NAN, 2.0]);
    if let Ok(formula) = Formula::compile_with_data(text, &Vec::from_iter(parts), &variables, &columns) {
        let point = vec![1.0; formula.variables().len()];
        formula.value(&point).and_then(|_| formula.slacks(&point)).unwrap();
        formula.fits(&point).unwrap().for_each(drop);
    }
}

/// Data that was read is written out, and read again like itself.
fn data(path: &Path, options: &DataOptions) {
    if let Ok(data) = io::read_data(&[path], options) {
        drop((io::data_csv(&data), io::read_data_like(&[path], &DataOptions::default(), &data)));
    }
}
