//! Alignments as people and their tools save them.

use boltzkit::learn::Data;
use boltzkit_io::{DataColumns, DataOptions, Dataset, data_csv, read_data};

use crate::{gzip, with_named_file};

const PLAIN: &str = ">a first\nMKTAY\n>b\nMKTAF\n>c\nM-NEF\n";

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Data, String> {
    with_named_file(name, content, |path| {
        read_data(&[path], &DataOptions::default()).map_err(|error| error.to_string())
    })
}

fn letters(data: &Data) -> String {
    String::from_utf8(data_csv(data)).unwrap().replace([',', '\''], "")
}

#[test]
fn every_position_is_a_category_and_near_duplicates_share_a_weight() {
    let data = read("a.fasta", PLAIN).unwrap();
    assert_eq!(letters(&data), "12345\nMKTAY\nMKTAF\nM-NEF\n");
    assert_eq!(([0, 1, 2].map(|row| data.weight(row)), data.is_alignment()), ([0.5, 0.5, 1.0], true));
    let options = DataOptions { identity: Some(0.9), ignore: vec!["1".into()], ..DataOptions::default() };
    let apart = with_named_file("a.fa", PLAIN, |path| read_data(&[path], &options).unwrap());
    assert_eq!((apart.weight(0), &letters(&apart)[..5]), (1.0, "2345\n"));
}

#[test]
fn other_spellings_give_the_same_rows() {
    let spellings = [
        ">a\r\nMKT\r\nAY\r\n\r\n>b\r\nMKT AF \r\n>c\r\nM-N\r\nEF",
        "\u{feff}>a\rMKTAY\r>b\rMKTAF\r>c\rM~NEF\r",
        ">a\nmktay\n>b\nmktaf\n>c\nm.nef\n",
        "; soft-masked\n>a\nMKtaY\n>b\nMKTAF\n>c\nM.NEF\n",
        ">a\n..MKTggAY\n>b\nssMKT..AF\n>c\n..M-N.wEF\n",
        "#A3M#\n>ss_conf\n99887\n>a\nMKTggAY\n>b\nssMKTAF\n>c\nM-NwwwEF\n\0",
        ">a\nMKTAY*\n>b\nMKTAF\n>c\nM-NEF*\n",
    ];
    let plain = read("a.fasta", PLAIN);
    for text in spellings {
        assert_eq!(read("sequences.txt", text), plain, "{text}");
    }
    assert_eq!(read("a.a3m.gz", gzip(PLAIN.as_bytes())), plain);
}

#[test]
fn x_is_unknown_and_so_is_n_among_nucleotides() {
    assert_eq!(letters(&read("a", ">a\nMKX\n>b\nNKF\n>c\nMWL\n").unwrap()), "123\nMK?\nNKF\nMWL\n");
    assert_eq!(letters(&read("a", ">a\nACN\n>b\nGCT\n>c\nATA\n").unwrap()), "123\nAC?\nGCT\nATA\n");
}

#[test]
fn a_letter_that_a_position_never_had_is_unknown_in_further_rows() {
    let known = read("a.fasta", PLAIN).unwrap();
    let further = with_named_file("b.fasta", ">d\nMKWAT\n", |path| {
        Dataset::read(&[path], &DataOptions::default(), DataColumns::Like(&known)).unwrap()
    });
    assert_eq!(letters(&further.data), "12345\nMK?A?\n");
    assert!(further.notes[0].ends_with("unknown: 2"));
}

#[test]
fn faults_have_their_place_and_remedy() {
    for (text, expected) in [
        (">a\nMKT\n>b\nMK\n", "line 3: sequence `b` has 2 positions, but the first has 3; align"),
        (">a\nacg\n>b\nacgt\n", "line 3: sequence `b` has 4 positions"),
        (">a\nMKT\n>b\nM4T\n", "line 4: `4` in sequence `b`"),
        (">a\nMKT\n>b\n", "line 3: sequence `b` has no letters"),
        ("MKT\n", "line 1: a FASTA file begins with `>`"),
        ("", "no sequences"),
        (&">a\nA\n".repeat(boltzkit::limits::SEQUENCES + 1), "past the limit of 500000 sequences"),
        (&format!(">a\n{}\n", "A".repeat(100_000)), "100000 positions make 100000 units"),
        (
            &String::from_iter(
                "ACDEFGHIKLMNPQRSTVWY-".chars().map(|c| format!(">a\n{}\n", c.to_string().repeat(239))),
            ),
            "239 positions make 5019 units, past the limit of 5000; take one domain, of up to about 238",
        ),
    ] {
        let refusal = read("a.fasta", text).unwrap_err();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn other_formats_of_alignment_are_refused_by_name() {
    for (text, format) in [
        ("# STOCKHOLM 1.0\na MKT\nb MKS\n//\n", "Stockholm"),
        ("CLUSTAL W (1.83) multiple sequence alignment\n\na MKT\nb MKS\n", "Clustal"),
    ] {
        for name in ["a.aln", "a.fasta"] {
            let refusal = read(name, text).unwrap_err();
            assert!(refusal.contains(format) && refusal.contains("to aligned FASTA"), "{refusal}");
        }
    }
}
