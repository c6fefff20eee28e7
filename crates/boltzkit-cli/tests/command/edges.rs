//! The file, the summary and the figure of `train --edges`.

use crate::{Folder, assert_has};

fn cells(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split(',').collect()).collect()
}

#[test]
fn the_file_has_each_pair_of_columns() {
    let folder = Folder::new();
    let row = |row: usize| {
        format!("{},{},{}\n", row % 2, (row + usize::from(row >= 24)) % 2, ["x", "y", "z"][row % 3])
    };
    folder.write("rows.csv", &format!("=a,b,word\n{}", (0..240).map(row).collect::<String>()));
    assert_has(
        &folder.text("train rows.csv -o m.toml --edges e.csv --report r.html"),
        "1 of 3 pairs selected",
    );
    let text = folder.read("e.csv");
    let rows = cells(&text);
    assert_eq!(rows[0], ["from", "to", "weight", "score", "low", "high", "selected"]);
    assert_eq!([0, 1, 6].map(|at| rows[1][at]), ["'=a", "b", "1"]);
    let [low, weight, high] = [4, 2, 5].map(|at| rows[1][at].parse::<f64>().unwrap());
    assert!(low < weight && weight < high && (low..high).contains(&-f64::ln(81.0)));
    assert_eq!([0, 1, 2, 4, 5, 6].map(|at| rows[3][at]), ["b", "word", "", "", "", "0"]);
    assert_has(&folder.read("r.html"), "The links that are real");

    let record = folder.json("train rows.csv -o m.toml --edges e.csv --bootstrap 50");
    assert_eq!(
        (&record["edges"]["resamples"], &record["edges"]["pairs"][0]["weight"]),
        (&50.into(), &weight.into())
    );
    assert_eq!(cells(&folder.read("e.csv"))[1][7], "1");
    folder.refuses("train rows.csv -o m.toml --edges rows.csv", "also an input");
    folder.refuses("train rows.csv -o m.toml --bootstrap 1e9", "--bootstrap must be from 0 to 1000000");
}

#[test]
fn the_positions_of_an_alignment_that_vary_together_score_highest() {
    let folder = Folder::new();
    let letter = |row: u64, position: u64| {
        let source = if position == 10 && !row.is_multiple_of(3) { 2 } else { position };
        b"ADEKL-"[(boltzkit::Seed::new(row).child(source).value() % 6) as usize] as char
    };
    let record =
        |row| format!(">s{row}\nM{}\n", (2..=14).map(|position| letter(row, position)).collect::<String>());
    folder.write("family.fas", &(0..400).map(record).collect::<String>());
    assert_has(&folder.text("train family.fas -o m.toml --edges e.csv"), "average-product correction");
    let text = folder.read("e.csv");
    let mut rows = cells(&text).split_off(1);
    rows.sort_by(|a, b| b[3].parse::<f64>().unwrap().total_cmp(&a[3].parse().unwrap()));
    assert_eq!((rows.len(), [0, 1, 2, 6].map(|at| rows[0][at])), (91, ["2", "10", "", "1"]));
}

#[test]
fn links_are_the_selected_rows_of_a_table_of_edges() {
    let folder = Folder::new();
    folder.write("rows.csv", "a,b,c\n0,0,1\n1,1,0\n0,1,1\n1,1,1\n0,0,0\n");
    let links = |edges: &str| {
        folder.write("edges.csv", &format!("from,to,weight,score,low,high,selected\n{edges}"));
        folder.json("train rows.csv -o model.toml --links edges.csv")["links"].take()
    };
    assert_eq!(links("a,b,2,3,1,3,1\na,c,0.1,0.2,-1,1,0\nb,c,,0.1,,,0\n"), 1);
    assert_eq!(links("a,b,,3,,,TRUE\na,c,0.1,0.2,-1,1,1.0\nb,c,,0.1,,,false\n"), 2);
    folder.write("edges.csv", "from,to,selected\na,b,perhaps\n");
    folder.refuses("train rows.csv -o model.toml --links edges.csv", "line 2: `perhaps` does not say");
}
