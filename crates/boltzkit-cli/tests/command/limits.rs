//! Counts, limits, and what a model keeps of the way in which its data was read.

use crate::Folder;

#[test]
fn a_count_may_have_an_exponent() {
    let folder = Folder::new();
    assert_eq!(folder.json("solve triangle --reads 1e1 --sweeps 2e1")["reads"].as_array().unwrap().len(), 10);
    assert_eq!(folder.json("solve triangle --seed 18446744073709551615")["seed"], u64::MAX);
    for command in ["solve", "sample"] {
        folder.refuses(&format!("{command} triangle --reads 1e12"), "--reads must be from 1 to 10000000");
        folder.refuses(&format!("{command} triangle --reads 1.5"), "needs a whole number");
    }
}

#[test]
fn all_constraints_share_one_limit_on_their_parts() {
    let side = "--subject-to sum(i=1..3e6,1)>=x";
    Folder::new().refuses(&format!("minimize x --var x=0..1 {side} {side}"), "in constraint 2");
}

#[test]
fn score_reads_a_file_as_train_did() {
    let folder = Folder::new();
    folder.write("people.csv", "id,children,car\nAda,2,1\nBo,1,0\nCy,3,1\nDee,0,0\nEd,1,1\n");
    folder.write("bits.csv", "children,car\n1,1\n0,0\n1,1\n0,0\n0,1\n");
    folder.text("train people.csv --ignore id --threshold children=1 -o model.toml");
    let score = |data: &str| folder.json(&format!("score model.toml {data}"))["log_likelihood"].clone();
    assert_eq!(score("people.csv"), score("bits.csv --threshold 0.5"));
    folder.refuses("score model.toml bits.csv", "could be a bit, or a number");
}
