//! Files that are cut short or corrupt.

use boltzkit_io::parse_network;
use proptest::prelude::*;

use crate::{assert_refused, format, gzip, npy, seeded};

const COUNTED: [(&str, &str); 4] = [
    ("g", "3 3\n1 2 1\n2 3 2\n1 3 4\n"),
    ("a.qubo", "c x\np qubo 0 3 1 2\n0 0 1\n0 1 2\n1 2 3\n"),
    ("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n2 3 2\n"),
    ("a.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n"),
];
const OTHERS: [(&str, &str); 4] = [
    ("a.coo", "# vartype=BINARY\n# boltzkit: sense=max offset=1\n0 0 1\n0 1 2\n"),
    ("a.toml", "names = ['a', 'b']\nhidden = ['a']\nweights = [[0, 1], [1, 0]]\nthresholds = [1, 2]\n"),
    ("a.csv", "Title\nfrom;to;weight\n\"a\";b;1,5\nb;é;2\n"),
    ("a.csv", ",a,b\na,1,2\nb,3,4\n"),
];

#[test]
fn a_file_cut_anywhere_is_refused() {
    for (name, text) in COUNTED {
        let packed = gzip(text.as_bytes());
        let cuts = (0..text.len() - 1).map(|end| &text.as_bytes()[..end]);
        for cut in cuts.chain((0..packed.len()).map(|end| &packed[..end])) {
            assert_refused(name, if name == "g" { "" } else { "qubo" }, cut, name);
        }
    }
}

#[test]
fn a_bad_line_is_named() {
    for (text, expected) in [
        ("3 3\n1 2 1\n2 3 1\n", "g, line 3: the file ends after 2 entries, but its header gives 3"),
        ("3 1\n1 2 1\n2 3 1\n", "ends after 2 entries, but its header gives 1"),
        ("3 2\n1 2 1\n\n0 3 1\n", "line 4: index 0 is out of range"),
        ("3 1\n1 4 1\n", "line 2: index 4 is out of range"),
        ("3 1\n1 2 nan\n", "line 2: `nan` is not a finite number"),
        ("3 1\n1 2 1e999\n", "line 2: `1e999` is not a finite number"),
        ("3 1\n1 2 1e200\n", "line 2: the coefficient 1e200 is past the limit"),
        ("3 1\n1 2 1,500\n", "line 2: `1,500` could have a decimal mark"),
        ("3 1\n1 2.5 1\n", "line 2: `2.5` is not a count or an index"),
        ("3 1\n1 2 3 4\n", "line 2: expected two indices and a value"),
        (" \n", "empty"),
    ] {
        assert_refused("g", "", text, expected);
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn edited_files_never_panic(
        sample in 0..9usize,
        edits in prop::collection::vec((0..200usize, 0..4usize, "[-0-2,;.e\"'#a-c \t\r\n=\\[(é\0]{0,2}"), 1..5),
        words in prop::sample::select(vec!["", "qubo", "ising", "maxcut", "edges", "matrix,qubo"]),
        unnamed: bool,
    ) {
        let text = COUNTED.iter().chain(&OTHERS).nth(sample).map(|(name, text)| (*name, text.as_bytes().to_vec()));
        let (name, mut bytes) = text.unwrap_or(("a.npy", npy("|u1", "True", "(2, 2)", [1, 2, 3, 4])));
        for (at, removed, inserted) in edits {
            let at = at % (bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
        }
        if let Ok(network) = parse_network(if unnamed { "piped" } else { name }, bytes, &format(words)) {
            prop_assert!(network.terms().all(|term| term.2.is_finite()));
        }
    }
}
