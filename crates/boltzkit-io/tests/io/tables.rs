//! Edge lists and matrices as people save them.

use boltzkit::View;
use boltzkit_io::Table;
use rust_xlsxwriter::Workbook;

use crate::{assert_refused, names, npy, read, terms};

#[test]
fn an_edge_list_reads_the_same_however_it_is_saved() {
    let text = "from,to,weight\nAnn,Bo,1.5\nBo,Cy,-2\nCy,Ann,1000\n";
    let clean = read("a.csv", "", text);
    assert_eq!((clean.view(), names(&clean)), (View::MaxCut, vec!["Ann".into(), "Bo".into(), "Cy".into()]));
    assert_eq!(terms(&clean), [(0, 1, 1.5), (0, 2, 1000.0), (1, 2, -2.0)]);
    for variant in [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "  \n\n,,\n"),
        text.replace(',', "\t"),
        text.replace(',', " | "),
        text.replace(',', "  "),
        text.replace(',', ",,"),
        text.replace(',', ";").replace('.', ",").replace("1000", "1.000"),
        text.replace("1000", "\"1,000\"").replace('-', "−"),
        text.replace(",Bo", ", \"Bo\""),
        text.replace("from,to,weight", "SOURCE,Target,Weight"),
        text.replace("from,to,weight", "one,other,strength"),
        text.replace("from,to,weight\n", ""),
        format!("sep=;\n{}", text.replace(',', ";")),
        format!("\u{feff}Friends,,\nSpring, 2024\n\n{text}"),
        format!("# made by us, in May, at home\n{text}"),
        ",weight,source,target,type\n0,1.5,Ann,Bo,x\n1,-2,Bo,Cy,y\n2,1000,Cy,Ann,z\n".to_string(),
    ] {
        assert_eq!(read("A.CSV", "", &variant), clean, "{variant}");
        assert_eq!(read("piped", "", &variant), clean, "{variant}");
    }
}

#[test]
fn other_encodings_keep_their_names() {
    let text = "起点,终点,权重\n北京,上海,1\n上海,广州,2\n广州,深圳,3\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, encoding_rs::GBK.encode(text).0.into_owned()] {
        assert_eq!(names(&read("a.csv", "", bytes)), ["北京", "上海", "广州", "深圳"]);
    }
}

#[test]
fn numbered_nodes_are_in_numeric_order_and_weights_are_optional() {
    let network = read("a.csv", "", "from,to\n10,2\n2,7\n");
    assert_eq!(
        (names(&network).join(" "), terms(&network)),
        ("2 7 10".into(), vec![(0, 1, 1.0), (0, 2, 1.0)])
    );
}

#[test]
fn a_doubtful_edge_list_names_the_cause() {
    for (text, expected) in [
        ("from,to,weight\na,b,1\n\nb,c\n", "line 4: column 3 is empty"),
        ("from,to,weight\r\na,b,1\r\nb,c,1,5\r\n", "line 3: there are 4 cells"),
        ("from,to,weight\na,b,NaN\n", "line 2: `NaN` in column 3 is not a finite number"),
        ("a,b,x\nb,c,1\nc,d,1\n", "line 1: `x` in column 3 is not a number"),
        ("from,to,weight\na,a,1\n", "line 2: `a` is linked to itself"),
        ("from,to\na,b\n\"c,d\ne,f\n", "line 3: a quote opens"),
        ("from\tto\tweight\na\tb\t1,234\n", "thousands separator"),
        ("from;to;weight\na;b;1,5\nb;c;2.5\nc;d;1.250\n", "line 4: `1.250` in column 3 could have"),
        ("who,whom\na,b\nb,c\n", "line 1: this row could be a header or an edge"),
        ("a\nb,c,1\nc,d,1\n", "line 1: this row could be a title"),
        ("from,to\nAda,Bo\nBo,ADA\n", "line 3: `Ada` and `ADA` could be one node or two"),
        ("from,to\nZo\u{eb},Bo\nBo,Zoe\u{308}\n", "one node or two"),
        ("from,to,weight\n", "no edges"),
        ("from,to\n1,2.0\n2,3.0\n", "one node or two"),
        ("1,2,1\n2,3,1\n1,3,1\n", "could be an edge list or a matrix"),
    ] {
        assert_refused("a.csv", "", text, expected);
    }
    assert_eq!(read("a.csv", "edges", "1,2,1\n2,3,1\n1,3,1\n").link_count(), 3);
}

#[test]
fn a_matrix_reads_the_same_with_any_labels() {
    for (text, labels) in [
        ("1,2,0\n2,0,-3.5\n0,-3.5,4\n", "1 2 3"),
        ("1 2 0\n0 0 -3.5\n0 0 4\n", "1 2 3"),
        ("1\n2,0\n0,-3.5,4\n", "1 2 3"),
        ("Couplings\n\n1;2;0\n2;0;-3,5\n0;-3,5;4\n", "1 2 3"),
        ("a,b,c\n1,2,0\n2,0,-3.5\n0,-3.5,4\n", "a b c"),
        ("u,v,w\n1,2,0\n2,0,-3.5\n0,-3.5,4\n", "u v w"),
        ("0,1,2\n1,2,0\n2,0,-3.5\n0,-3.5,4\n", "0 1 2"),
        ("a,1,2,0\nb,2,0,-3.5\nc,0,-3.5,4\n", "a b c"),
        (",0,1,2\n0,1,2,0\n1,2,0,-3.5\n2,0,-3.5,4\n", "0 1 2"),
        (",i,j,k\ni,1,2,0\nj,,0,-3.5\nk,,,4\n", "i j k"),
        ("Title\nspin,a,b,c\nc,0,-3.5,4\nA,1,2,0\nb,2,0,-3.5\n", "a b c"),
        ("a,b,c\na,1,2,0\nb,2,0,-3.5\nc,0,-3.5,4\n", "a b c"),
    ] {
        let network = read("a.csv", "ising", text);
        assert_eq!(terms(&network), [(0, 0, 1.0), (2, 2, 4.0), (0, 1, 2.0), (1, 2, -3.5)], "{text}");
        assert_eq!(names(&network).join(" "), labels);
    }
    assert_eq!(terms(&read("a.csv", "qubo", "1,2\n3,4\n")), [(0, 0, 1.0), (1, 1, 4.0), (0, 1, 5.0)]);
    assert_eq!(read("a.txt", "maxcut", "0 1 1\n1 0 1\n1 1 0\n").link_count(), 3);
}

#[test]
fn a_doubtful_matrix_names_the_cause() {
    for (words, text, expected) in [
        ("", "-1,2\n3,4\n", "--format qubo"),
        ("ising", "0,2\n3,0\n", "row `1`, column `2` is 2, but row `2`, column `1` is 3"),
        ("qubo", "-1,2,3\n4,5,6\n", "2 rows and 3 columns"),
        ("qubo", "-1,2,3\n4,5,6\n7,8\n", "line 3: column 3 is empty"),
        ("qubo", ",2,-3\n2,5,6\n-3,6,1\n", "line 1: column 1 is empty"),
        ("qubo", "-1,2,3\n4,inf,6\n7,8,9\n", "line 2: `inf` in column 2"),
        ("qubo", ",a,b\na,1,2\nz,3,4\n", "line 3: the row label `z`"),
    ] {
        assert_refused("a.csv", words, text, expected);
    }
}

#[test]
fn npy_arrays_take_any_number_type_and_order() {
    let doubles = npy("<f8", "False", "(2, 2)", [1.0, 2.0, 3.0, 4.0].into_iter().flat_map(f64::to_le_bytes));
    let shorts = npy(">i2", "True", "(2, 2)", [1, 3, 2, 4].into_iter().flat_map(i16::to_be_bytes));
    for bytes in [doubles, shorts] {
        assert_eq!(Table::parse("a.npy", bytes.clone()).unwrap().row(0).number(1).unwrap(), Some(2.0));
        assert_eq!(terms(&read("piped", "qubo", &bytes)), [(0, 0, 1.0), (1, 1, 4.0), (0, 1, 5.0)]);
        assert_refused("a.npy", "qubo", &bytes[..bytes.len() - 1], "cut short");
    }
    assert_refused("a.npy", "qubo", npy("<c16", "False", "(1, 1)", [0; 16]), "astype(float)");
    assert_refused("a.npy", "qubo", npy("<f8", "False", "(1, 1)", f64::NAN.to_le_bytes()), "not a finite");
}

#[test]
fn a_workbook_may_have_a_title_a_margin_and_labels() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 0, "My model").unwrap();
    sheet.write_row(2, 2, ["a", "b"]).unwrap().write_column(3, 1, ["a", "b"]).unwrap();
    sheet.write_row_matrix(3, 2, [[1.125, 2.0], [3.0, 4.0]]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    let network = read("a.XLSX", "qubo", &bytes);
    assert_eq!(
        (names(&network).join(" "), terms(&network)),
        ("a b".into(), vec![(0, 0, 1.125), (1, 1, 4.0), (0, 1, 5.0)])
    );
    assert_refused("a.xlsx", "qubo", &bytes[..bytes.len() / 2], "not a whole xlsx");

    workbook.add_worksheet().write(0, 0, 1).unwrap();
    assert_refused("a.xlsx", "qubo", workbook.save_to_buffer().unwrap(), "`Sheet2` and `Sheet3`");
}
