//! Where data begins, and the options that a model keeps for reading more.

use boltzkit::Network;
use boltzkit::learn::Data;
use boltzkit_io::{self as io, DataOptions, Format};

use crate::data::{options, shown};
use crate::with_named_file;

fn read(text: &str, options: &DataOptions) -> io::Result<Data> {
    with_named_file("a.csv", text, |path| io::read_data(&[path], options))
}

/// A model of `data` that has been saved and opened.
fn saved(data: &Data, name: &str) -> Network {
    let network = Network::qubo(data.width(), []).unwrap().with_names(data.names().clone()).unwrap();
    let network = network.with_legend(data.legend().clone()).unwrap();
    let through = |path: &std::path::Path| {
        io::write_network(path, &network, &Format::default())
            .and_then(|_| io::read_network(path, &Format::default()))
    };
    with_named_file(name, "", through).unwrap()
}

#[test]
fn no_row_is_dropped_and_no_header_becomes_a_row() {
    for (text, expected) in [
        (
            "cat,,\ndog,big,no\ncat,big,yes\ndog,small,no\n",
            "1,2,3 cat,?,? dog,big,no cat,big,yes dog,small,no",
        ),
        ("cat,big,\ndog,big,no\ncat,small,yes\n", "1,2,3 cat,big,? dog,big,no cat,small,yes"),
        ("?,,\nyes,no,no\nno,no,yes\n", "1,2,3 ?,?,? yes,no,no no,no,yes"),
        ("# b,a\n1,0\n1,1\n", "b,a 1,0 1,1"),
        ("# b a\n1 0\n1 1\n", "b,a 1,0 1,1"),
        ("# b, a\n1,0\n1,1\n", "b,a 1,0 1,1"),
        ("# a matrix\n1 0\n1 1\n", "1,2 1,0 1,1"),
        ("# made in May, by us\n1,0\n1,1\n", "1,2 1,0 1,1"),
        ("a,b\n1,0\na,b\n1,1\n", "a,b 1,0 1,1"),
        ("yes,no\n1,0\n1,1\n", "yes,no 1,0 1,1"),
        ("kind,2020,2021\ncat,1,0\ndog,1,1\n", "kind,2020,2021 cat,1,0 dog,1,1"),
        ("town\nNew York\nParis\nNew York\n", "town \"New York\" Paris \"New York\""),
    ] {
        assert_eq!(shown(read(text, &DataOptions::default())), expected);
    }
    let numbered = read("No,kind\n1,cat\n2,dog\n", &options(|options| options.ignore = vec!["No".into()]));
    assert_eq!(shown(numbered), "kind cat dog");
}

#[test]
fn a_doubtful_header_is_named() {
    let titled = format!("Survey, spring\nkind,size\n{}", "cat,small\ndog,big\n".repeat(3));
    for (text, cause) in [
        ("Ada,Paris,cat\nBo,Rome,cat\n", "line 1: this row could be a header or data"),
        (&titled, "line 2: this row could be the header under a title"),
    ] {
        let refusal = shown(read(text, &DataOptions::default()));
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_model_reads_further_rows_as_it_read_its_own() {
    let text = "id,children,ok,n\nx,2,1,3\ny,1,0,2\n";
    let trained = options(|options| {
        (options.threshold, options.ignore) = (vec!["children=1".into()], vec!["id".into()]);
        options.weights = Some("n".into());
    });
    let (data, plain) = (read(text, &trained).unwrap(), DataOptions::default());
    for name in ["a.toml", "a.safetensors"] {
        let model = saved(&data, name);
        let rows = |text, options| {
            with_named_file("a.csv", text, |path| io::read_data_for(&[path], options, &model))
        };
        assert_eq!(rows(text, &plain).unwrap(), data);
        assert_eq!(shown(rows("ok,children\n1,1\n1,4\n", &plain)), "children,ok <=1,1 >1,1");
        let only_bits = "children,ok\n1,1\n";
        assert!(shown(rows(only_bits, &plain)).contains("line 2: `1` in column `children` could be a bit"));
        let [as_bits, as_numbers] =
            ["0.5", "1"].map(|above| options(|options| options.threshold = vec![above.into()]));
        let with = |options| {
            shown(with_named_file("a.csv", only_bits, |path| io::read_data_for(&[path], options, &model)))
        };
        assert_eq!([with(&as_bits), with(&as_numbers)], ["children,ok >0.5,1", "children,ok <=1,1"]);
    }
}

#[test]
fn a_model_keeps_the_darkness_of_its_pictures() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 1);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header().unwrap().write_image_data(&[255, 235, 100]).unwrap();
    let faint = options(|options| options.threshold = vec!["10".into()]);
    let data =
        with_named_file("a.png.gz", crate::gzip(&bytes), |path| io::read_data(&[path], &faint)).unwrap();
    let model = saved(&data, "a.toml");
    let again =
        with_named_file("a.png", bytes, |path| io::read_cues(&[path], &DataOptions::default(), &model));
    assert_eq!(shown(again), "1,2,3 0,1,1");
}
