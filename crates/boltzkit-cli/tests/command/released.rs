//! Files that the first release saved. They must go on opening, whole, so never save them again.

use std::path::{Path, PathBuf};

use boltzkit::{Category, Legend, Network, Sense, Values};
use boltzkit_io::{DataOptions, Format, Model, read_data, read_integers, read_model, read_network};
use serde_json::{Value, json};

use crate::Folder;

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

/// The examples, and a copy of the released file `name`.
fn folder_with(name: &str) -> Folder {
    let folder = Folder::with_examples();
    std::fs::copy(released(name), folder.path(name)).unwrap();
    folder
}

/// `numbers` are the thresholds, and then the matrix of weights row by row.
fn assert_holds(network: &Network, numbers: &[f64]) {
    let (size, (thresholds, weights)) = (network.len(), numbers.split_at(network.len()));
    assert_eq!((network.thresholds(), weights.len()), (thresholds, size * size));
    let mut found = vec![0.0; size * size];
    for (i, j, weight) in network.links() {
        (found[i * size + j], found[j * size + i]) = (weight, weight);
    }
    assert_eq!(found, weights);
    assert_eq!((network.values(), network.sense()), (Values::Binary, Sense::Minimize));
    assert_eq!((network.temperature(), network.constant()), (1.0, 0.0));
}

#[test]
fn a_trained_model_keeps_its_numbers_and_its_words() {
    let network = read_network(&released("pets.toml"), &Format::default()).unwrap();
    let text = std::fs::read_to_string(released("pets.toml")).unwrap();
    let words = text.split_once("thresholds").unwrap().1.split(['[', ']', ',']);
    assert_holds(&network, &words.filter_map(|word| word.trim().parse().ok()).collect::<Vec<_>>());
    assert_eq!(network.thresholds()[0], 1.1207703538647413);
    let names = ["kind=cat", "kind=dog", "kind=fish", "kind=parrot", "furry", "swims", "noisy"];
    assert!(network.names().iter().eq(names));
    let category = |column: &str, levels: &[&str], units: &[usize]| Category {
        column: column.into(),
        levels: levels.iter().map(|&level| level.into()).collect(),
        units: units.into(),
    };
    let mut categories = vec![category("kind", &["cat", "dog", "fish", "parrot"], &[0, 1, 2, 3])];
    categories.extend((4..7).map(|unit| category(names[unit], &["no", "yes"], &[unit])));
    assert_eq!(network.legend(), &Legend { categories, ..Legend::default() });

    let folder = folder_with("pets.toml");
    folder.write("cues.csv", "kind,furry,swims,noisy\n?,no,yes,no\nparrot,?,?,?\n");
    assert_eq!(
        folder.text("recall pets.toml cues.csv"),
        "kind,furry,swims,noisy\nfish,no,yes,no\nparrot,no,no,yes\n"
    );
}

#[test]
fn a_memory_keeps_its_numbers_and_its_pictures() {
    let (name, folder) = ("letters.safetensors", folder_with("letters.safetensors"));
    let network = read_network(&released(name), &Format::default()).unwrap();
    let bytes = std::fs::read(released(name)).unwrap();
    let (tensors, _) = bytes[bytes.len() - 8 * 65 * 64..].as_chunks();
    assert_holds(&network, &tensors.iter().copied().map(f64::from_le_bytes).collect::<Vec<_>>());
    assert_eq!(network.thresholds()[63], -1.8923497629498294);
    let letters = read_data(&[folder.path("examples/letters")], &DataOptions::default()).unwrap();
    let patterns = (0..6).map(|row| (0..64).map(|unit| letters.get(row, unit).unwrap()).collect()).collect();
    assert_eq!(network.legend(), &Legend { picture: Some((8, 8)), patterns, ..Legend::default() });
    assert_eq!(
        folder.json("recall letters.safetensors examples/noisy-letters")["nearest"],
        json!([1, 3, 6].map(|pattern| json!({"pattern": pattern, "distance": 0})))
    );
}

#[test]
fn a_solution_keeps_its_values_and_its_worth() {
    let folder = folder_with("roster.json");
    let saved: Value = serde_json::from_str(&folder.read("roster.json")).unwrap();
    let scored = folder.json("evaluate examples/roster.lp roster.json");
    assert_eq!((&scored["objective"], &scored["feasible"]), (&json!(44.0), &json!(true)));
    let Model::Constrained(model) =
        read_model(&folder.path("examples/roster.lp"), &Default::default()).unwrap()
    else {
        panic!("the roster has constraints")
    };
    assert_eq!(json!(read_integers(&released("roster.json"), model.names()).unwrap()), saved["solution"]);
    let values = |answer: &Value| -> Vec<Value> {
        let constraints = answer["constraints"].as_array().unwrap();
        constraints.iter().map(|row| json!([row["name"], row["value"]])).collect()
    };
    assert_eq!(values(&scored), values(&saved));
}
