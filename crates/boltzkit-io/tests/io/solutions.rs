//! Solution files.

use boltzkit::{Names, Network};
use boltzkit_io::{answers_csv, read_solution};

fn named() -> Network {
    Network::qubo(3, []).unwrap().with_names(Names::listed(["a", "b", "c"]).unwrap()).unwrap()
}

fn solution(network: &Network, content: impl AsRef<[u8]>) -> Result<Vec<i8>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    read_solution(file.path(), network).map_err(|error| error.to_string())
}

#[test]
fn every_form_gives_the_same_state() {
    for text in [
        r#"{"objective": 3, "variables": ["c", "a", "b"], "solution": [0, 1, 1]}"#,
        r#"{"solution": [1, 1, -1]}"#,
        "variable,value\nc,0\nb,1\na,1\n",
        "Best\n\nValue;Variable\n1;a\n1,0;b\n-1;c\n",
        "A 1\nｂ 1\nc 0",
        "c,b,a\n0,1,1\n",
        "side\n1\n1\n0\n",
        "[1, 1, 0]",
        "+1 1.0\n-1\n",
    ] {
        assert_eq!(solution(&named(), text), Ok(vec![1, 1, 0]), "{text}");
    }
    assert_eq!(solution(&Network::ising(&[0.0; 2], []).unwrap(), "0 1"), Ok(vec![-1, 1]));
    assert_eq!(solution(&Network::qubo(2, []).unwrap(), "1,0\n0,1\n"), Ok(vec![1, 0]));
}

#[test]
fn the_first_of_several_answers_is_read_back() {
    let table = answers_csv(&named(), &[(-2.5, &[0, 1, 1]), (4.0, &[1, 0, 0])]);
    assert!(table.starts_with(b"variable,answer 1 (objective -2.5),answer 2 (objective 4)\na,0,1\n"));
    assert_eq!(solution(&named(), table), Ok(vec![0, 1, 1]));
}

#[test]
fn rows_that_are_numbered_out_of_order_are_no_decimals() {
    let read =
        |text| crate::with_named_file("a.csv", text, |path| boltzkit_io::read_point(path, named().names()));
    assert_eq!(read("value\n2,5\n0,3\n1\n").unwrap(), [2.5, 0.3, 1.0]);
    assert!(read(",value\n2,5\n0,3\n1,1\n").is_err());
}

#[test]
fn a_solution_that_does_not_fit_is_refused() {
    for (text, expected) in [
        ("1 0", "2 values, but the model has 3"),
        ("1 0 1 1", "4 values, but the model has 3"),
        ("", "0 values"),
        ("1 0 -1", "both 0 and -1"),
        ("1\n2\n0\n", "line 2: `2` is not a variable's value"),
        ("a,1\nc,0\n", "`b` has no value"),
        ("a,1\nb,0\na,0\n", "line 3: `a` is given twice"),
        ("a,1\nbb,0\nc,0\n", "line 2: there is no variable `bb`"),
        ("{\"solution\": [1,\n0", "line 2: the JSON is not valid"),
    ] {
        let message = solution(&named(), text).unwrap_err();
        assert!(message.contains(expected), "{text:?} gave: {message}");
    }
}

#[test]
fn a_point_is_read_as_each_solver_saves_it() {
    let names = boltzkit::Names::listed(["x", "y", "z"]).unwrap();
    let read =
        |text: &str| crate::with_named_file("a.sol", text, |path| boltzkit_io::read_point(path, &names));
    let highs = "Model status\nOptimal\n\n# Primal solution values\nFeasible\nObjective 7\n";
    let duals = "# Rows 1\nc 3\n\n# Dual solution values\nFeasible\n# Columns 3\nx 9\ny 9\nz 9\n";
    let element = |name, value| {
        format!("  <variable name=\"{name}\" index=\"0\" value=\"{value}\" reducedCost=\"9\"/>\n")
    };
    let cplex = [("x", "1"), ("y", "-0"), ("z", "2.5")].map(|(name, value)| element(name, value)).concat();
    for text in [
        "# Solution for model cost\n# Objective value = 7\nx 1\ny 0\nz 2.5\n",
        &format!("{highs}# Columns 3\nx 1\ny 0\nz 2.5\n{duals}"),
        &format!("{highs}# Columns -2\nx 1 0\nz 2.5 2\n"),
        "Columns\n Index Status Lower Upper Primal Dual Type Name\n 0 0 1 1 Integer x\n 1 LB 0 inf -0 9 Continuous y\n \
         2 BS -inf inf 2.5 0 Continuous z\nRows\n Index Status Lower Upper Primal Dual Name\n 0 0 3 3 c\n",
        "solution status: optimal solution found\nobjective value:   7\nx   1 \t(obj:3)\nz   2.5 \t(obj:1)\n",
        "Optimal - objective value 7.00000000\n      0 x   1   -5\n      2 z   2.5   0\n",
        "Stopped on time - objective value 7\n  0 c  3  0\n  0 x  1  -5\n  1 y  0  9\n**  2 z  2.5  0\n",
        &format!(
            "<?xml version = \"1.0\"?>\n<CPLEXSolution version=\"1.2\">\n <variables>\n{cplex} </variables>\n"
        ),
    ] {
        assert_eq!(read(text).unwrap(), [1.0, 0.0, 2.5], "{text}");
        assert_eq!(read(&text.replace('\n', "\r\n")).unwrap(), [1.0, 0.0, 2.5], "{text}");
        for edited in [
            format!("# run 3\n{text}"),
            format!("# x 3\n\n# objective value: 8\n{text}# checked\n"),
            text.replace(" - ", " – "),
            text.replace("objective value", "objective\u{a0}value"),
        ] {
            assert_eq!(read(&edited).unwrap(), [1.0, 0.0, 2.5], "{edited}");
        }
    }
    for text in [
        "Model status\nInfeasible\n\n# Primal solution values\nNone\n",
        "solution status: infeasible\nno solution available\n",
        "solution status: infeasible\n",
        "solution status: time limit reached\n",
        "Infeasible - objective value 0\n",
        "Integer infeasible - objective value 0\n",
    ] {
        assert!(read(text).unwrap_err().to_string().contains("saved no point"), "{text}");
    }
    for text in
        ["Optimal - objective value 0\n", "solution status: optimal solution found\nobjective value: 0\n"]
    {
        assert_eq!(read(text).unwrap(), [0.0; 3], "{text}");
    }
    assert_eq!(read("Run of Monday\nOptimal - objective value 7\n 0 x 1 -5\n").unwrap(), [1.0, 0.0, 0.0]);
    assert_ne!(read("x 1\ny 0\nz 2.5\nobjective value: 7\n").ok(), Some(vec![0.0; 3]));
}

#[test]
fn the_names_in_a_cplex_file_are_unescaped() {
    let text = "<CPLEXSolution>\n<variable name=\"a&amp;b\" value=\"2\"/>\n<variable name=\"c&apos;d\" value=\"1\"/>\n";
    let names = Names::listed(["c'd", "a&b"]).unwrap();
    let point = crate::with_named_file("a.sol", text, |path| boltzkit_io::read_point(path, &names));
    assert_eq!(point.unwrap(), [1.0, 2.0]);
}

#[test]
fn every_listed_pair_is_a_link_whatever_its_weight() {
    for text in [
        "from,to\na,b\nb,c\n",
        "from,to,weight\na,b,0\nb,c,1\nc,c,2\n",
        "from,to,weight,score\na,b,,3\nb,c,1.5,2\n",
        "one,other,strength\na,b,0\nb,c,1\n",
        "a,b,0\nb,c,1\n",
        "a b 0\nb c 1\n",
    ] {
        for name in ["links.csv", "links.txt"] {
            let links = crate::with_named_file(name, text, boltzkit_io::read_links).unwrap();
            assert_eq!(links, [("a".into(), "b".into()), ("b".into(), "c".into())], "{text}");
        }
    }
}
