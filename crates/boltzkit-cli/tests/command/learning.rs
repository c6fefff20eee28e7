//! The examples of learning and of memories, as the manual runs them.

use serde_json::json;

use crate::{Folder, assert_has};

#[test]
fn xor_is_learned_scored_predicted_and_solved() {
    let folder = Folder::with_examples();
    let trained = folder.json(
        "train examples/xor.csv --hidden 2 --outputs xor --seed 1 -o xor.safetensors --curve curve.csv",
    );
    let score = folder.json("score xor.safetensors examples/xor.csv");
    assert!(score["log_likelihood"].as_f64().unwrap() > -0.1);
    assert_eq!((&score["exact"], &score["conditional"]), (&json!(true), &json!(true)));
    assert_eq!(folder.read("curve.csv").lines().count(), trained["curve"].as_array().unwrap().len() + 1);
    folder.write("inputs.csv", "b,a\n0,0\n1,0\n0,1\n1,1\n");
    assert_eq!(folder.text("recall xor.safetensors inputs.csv"), "b,a,xor\n0,0,0\n1,0,1\n0,1,1\n1,1,0\n");
    assert_eq!(folder.json("solve xor.safetensors --clamp a=1 --clamp b=0")["solution"][2], 1);
}

#[test]
fn the_encoder_passes_four_words_through_two_units() {
    let folder = Folder::with_examples();
    assert_has(
        &folder.text("memorize examples/encoder.csv --outputs out --hidden 2 --seed 1 -o encoder.toml"),
        "4 of 4",
    );
    folder.write("cues.csv", "in,out\nc,?\na,\n");
    assert_eq!(folder.text("recall encoder.toml cues.csv"), "in,out\nc,c\na,a\n");
}

#[test]
fn noisy_and_half_hidden_letters_are_recalled() {
    let folder = Folder::with_examples();
    assert_eq!(folder.json("memorize examples/letters -o letters.toml")["unstable"], json!([]));
    let recalled = folder.json("recall letters.toml examples/noisy-letters");
    assert_eq!(
        recalled["nearest"],
        json!([1, 3, 6].map(|pattern| json!({"pattern": pattern, "distance": 0})))
    );
    assert_eq!(recalled["changed"], json!([9, 9, 0]));
    folder.text("recall letters.toml examples/noisy-letters/K.png -o clean.png");
    assert_eq!(folder.json("recall letters.toml clean.png")["changed"], json!([0]));
}

#[test]
fn unknown_cells_are_filled_and_known_ones_kept_and_training_goes_on() {
    let folder = Folder::with_examples();
    folder.text("train examples/pets.csv --seed 1 -o pets.toml");
    folder.text("train examples/pets.csv --seed 1 --start pets.toml -o pets.toml");
    folder.write("cues.csv", "kind,furry,swims,noisy\n?,no,yes,no\nfish,yes,no,yes\nparrot,,,\n");
    folder.text("recall pets.toml cues.csv -o filled.csv");
    assert_eq!(
        folder.read("filled.csv"),
        "kind,furry,swims,noisy\nfish,no,yes,no\nfish,yes,no,yes\nparrot,no,no,yes\n"
    );
    assert_has(&folder.text("recall pets.toml cues.csv --probabilities"), "kind=cat,kind=dog,kind=fish");
}

#[test]
fn recall_gives_back_the_users_table_which_reads_again() {
    let (folder, options) = (Folder::new(), "--ignore id --threshold age=40");
    folder.write("people.csv", "id,age,a\nP1,30,1\nP2,50,0\nP3,35,1\nP4,60,0\n");
    folder.refuses("train people.csv --threshold age=40 -o people.toml", "leave it out with --ignore id");
    folder.text(&format!("train people.csv {options} -o people.toml"));
    folder.write("cues.csv", "id,age,a\nP7,33,?\nP8,55,?\n\nP9,,0\n,?,1\n");
    let filled = "id,age,a\nP7,33,1\nP8,55,0\n\nP9,>40,0\n,<=40,1\n";
    folder.text("recall people.toml cues.csv -o filled.csv");
    assert_eq!(folder.read("filled.csv"), filled);
    assert_eq!(folder.text("recall people.toml filled.csv"), filled);
    let scored = |file| folder.json(&format!("score people.toml {file}"))["log_likelihood"].as_f64().unwrap();
    assert!((scored("filled.csv") - scored("people.csv")).abs() < 1e-12);
    assert_eq!(
        folder.json(&format!("train filled.csv {options} -o again.toml"))["variables"],
        json!(["age", "a"])
    );
}

#[test]
fn a_guessed_encoding_is_named_and_can_be_corrected() {
    let folder = Folder::new();
    std::fs::write(folder.path("names.csv"), b"name,a\n\xcd\xf5,1\n\xc0\xee,0\n\xc1\xf5,1\n").unwrap();
    assert_has(&folder.text("train names.csv -o names.toml"), "the encoding was guessed to be");
    let printed = folder.command("recall names.toml names.csv").unwrap();
    assert_has(&String::from_utf8_lossy(&printed.stderr), "the encoding was guessed to be");
    assert_eq!(String::from_utf8_lossy(&printed.stdout).lines().count(), 4);
    let named = folder.json("train names.csv --encoding gbk -o names.toml");
    assert_eq!(named["variables"], json!(["name=刘", "name=李", "name=王", "a"]));
}

#[test]
fn a_teaching_rule_prints_each_step() {
    let arguments =
        "train examples/equal-ends.csv --weights p --start examples/equal-ends.toml --hold-thresholds";
    let text = Folder::with_examples().text(&format!("{arguments} --rule share --steps 1 -o taught.toml"));
    ["G = 1.0795", "P⁺ = 0.2007   P⁻ = 0.5227", "G = 0.7145"].iter().for_each(|part| assert_has(&text, part));
}

#[test]
fn refusals_name_the_option_and_leave_no_file() {
    let folder = Folder::with_examples();
    for (options, cause) in [
        ("-o m.qubo", ".toml or .safetensors"),
        ("-o m.toml --outputs xro", "the nearest name is `xor`"),
        ("-o m.toml --hidden 99999", "past the limit"),
        ("-o m.toml --hidden 2 --estimator pl", "--estimator of this kind cannot learn hidden units"),
        ("-o m.toml --l1 -1", "--l1 must be"),
        ("-o m.toml --start examples/equal-ends.toml", "column `a` is not expected"),
    ] {
        folder.refuses(&format!("train examples/xor.csv {options}"), cause);
    }
    folder.refuses("memorize examples/pets.csv -o m.toml", "pattern 3 has unknown cells");
    folder.refuses("score examples/xor.csv examples/equal-ends.toml", "is a model; name it first");
    assert!(!folder.path("m.toml").exists());
}

#[test]
fn a_score_says_whether_its_chains_mixed() {
    let folder = Folder::with_examples();
    folder.text("memorize examples/letters -o letters.toml");
    let hurried = "score letters.toml examples/letters --sweeps 40 --seed 1";
    assert_eq!(folder.json(hurried)["mixed"], json!(false));
    assert_has(&folder.text(hurried), "NOT REACHED");
    let [alone, together] = [("/K.png", 1), ("", 2)].map(|(file, seed)| {
        let score =
            folder.json(&format!("score letters.toml examples/letters{file} --sweeps 6000 --seed {seed}"));
        assert_eq!(score["mixed"], json!(true));
        ["log_z", "standard_error"].map(|field| score[field].as_f64().unwrap())
    });
    // Four errors are a false alarm in under 1,000 seeds.
    assert!((alone[0] - together[0]).abs() < 4.0 * alone[1].hypot(together[1]), "{alone:?} {together:?}");
}
