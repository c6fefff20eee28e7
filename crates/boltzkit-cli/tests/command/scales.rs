//! Huge penalties, and jobs too large for the memory.

use crate::Folder;

#[test]
fn a_huge_penalty_forbids_and_hides_nothing() {
    let folder = Folder::new();
    folder.write("model.qubo", "p qubo 0 3 3 2\n0 0 -1\n1 1 -2\n2 2 -1.5\n0 1 1e20\n1 2 1e20\n");
    let solved = folder.json("solve model.qubo --top 3");
    let top = solved["top"].as_array().unwrap().iter().map(|answer| answer["objective"].as_f64().unwrap());
    assert_eq!((top.collect(), solved["stop"].as_str()), (vec![-2.5, -2.0, -1.5], Some("proved")));
}

#[test]
fn a_cost_that_is_added_to_a_penalty_survives_conversion() {
    let folder = Folder::new();
    folder.write("a.coo", "# vartype=BINARY\n0 0 -1e30\n0 0 2\n1 1 -1e30\n1 1 1\n0 1 2e30\n");
    folder.text("convert a.coo -o b.coo");
    assert_eq!(folder.json("solve b.coo")["solution"], serde_json::json!([0, 1]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_that_cannot_fit_in_memory_is_refused_with_its_size() {
    let folder = Folder::new();
    folder.write("empty", "20000000 1\n1 2 1\n");
    folder.write("ring", "1000 1\n1 2 1\n");
    let matrix = "DIMENSION: 10000\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW";
    folder.write("big.tsp", &format!("TYPE: TSP\n{matrix}\nEDGE_WEIGHT_SECTION\n1 2 3\n"));
    for (job, size) in [
        ("solve empty", "20000000 variables: about 320.0 MB"),
        ("solve ring --reads 1000000", "about 2.1 GB"),
        ("sample ring --reads 1000000", "about 2.1 GB"),
        ("solve big.tsp", "about 800.0 MB"),
    ] {
        let outcome = folder.sh(&format!("ulimit -v 300000; boltzkit {job}")).assert().code(2);
        crate::assert_has(&String::from_utf8_lossy(&outcome.get_output().stderr), size);
    }
}
