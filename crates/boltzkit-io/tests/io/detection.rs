//! What a file is taken for, and what the user is told of it.

use boltzkit_io::{Model, ModelFormat, parse_model_with_notes};

/// The model in brief and then the notes, or else the refusal. A tour's length is that of the file's order.
fn outcome(words: &str, content: impl AsRef<[u8]>) -> String {
    let format = if words.is_empty() { ModelFormat::default() } else { words.parse().unwrap() };
    let (model, notes) = match parse_model_with_notes("file", content.as_ref().to_vec(), &format) {
        Ok(read) => read,
        Err(error) => return format!("refused: {error}"),
    };
    let model = match model {
        Model::Network(network) => {
            let total: f64 = network.terms().map(|term| term.2).sum();
            format!("network of {} weighing {}", network.len(), total + 0.0)
        }
        Model::Tour(cities) => {
            let length = cities.length(&Vec::from_iter(0..cities.len())).unwrap();
            format!("tour of {} measuring {}", cities.len(), (length * 1e4).round() / 1e4)
        }
        Model::Assignment(layout) => format!("assignment of {}", layout.len()),
        Model::Vehicles(_) => "vehicles".into(),
        Model::Constrained(_) | Model::Mixed(_) => "constrained".into(),
        Model::Polynomial(_) => "polynomial".into(),
    };
    [model].into_iter().chain(notes).collect::<Vec<_>>().join("; ")
}

/// Each case is a `--format`, a file and its outcome. In that, `…` stands for any text.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    let fits = |found: &str, pattern: &str| {
        let mut parts = pattern.split('…');
        let rest = found.strip_prefix(parts.next().unwrap());
        let rest = parts.fold(rest, |rest, part| Some(rest?.split_once(part)?.1));
        rest.is_some_and(|rest| rest.is_empty() || pattern.ends_with('…'))
    };
    let wrong = cases.iter().map(|&(words, text, expected)| (text, outcome(words, text), expected));
    let wrong = wrong.filter(|(_, found, expected)| !fits(found, expected));
    let wrong = Vec::from_iter(wrong.map(|(text, found, _)| format!("{text:?} gave: {found}")));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const ROADS: &str = "A,B,5\nB,C,4\nC,D,2\nA,D,3\nA,C,7\n";
const ITEMS: &str = "item,value,weight\n1,10,5\n2,30,4\n3,35,6\n4,50,3\n";
const DEGREES: &str = "A;125.0;51.0\nB;120.5;48.0\nC;124.5;51.0\nD;113.5;48.5\nE;121.0;46.0\n";

#[test]
fn known_headings_decide_and_ignored_columns_are_named() {
    let headed = |header: &str| format!("{header}\n{ROADS}");
    check(&[
        (
            "",
            "id,from,to\n1,4,5\n2,5,6\n3,6,7\n4,7,4\n",
            "network of 4 weighing 4; the column `id` is ignored",
        ),
        (
            "",
            "from,to,id\n4,5,1\n5,6,2\n6,7,3\n7,4,4\n",
            "network of 4 weighing 4; the column `id` is ignored",
        ),
        ("", "from,to,kind\na,b,x\nb,c,y\n", "network of 3 weighing 2; the column `kind` is ignored"),
        (
            "",
            "id,from,to,score\n1,a,b,3\n2,b,c,4\n",
            "network of 3 weighing 7; …`score`; the column `id` is ignored",
        ),
        ("", "from,to,a,b\nx,y,1,2\n", "refused: …`a` may or may not hold the weights…"),
        ("", &headed("From,To,Distance"), "tour of 4 measuring 14"),
        ("", &headed("fromCity,toCity,Length (km)"), "tour of 4 measuring 14"),
        ("", &headed("one,other,km"), "tour of 4 measuring 14"),
        ("", &headed("起点,终点,距离"), "tour of 4 measuring 14"),
        ("maxcut", &headed("from,to,distance"), "network of 4 weighing 21"),
        ("distances", &headed("from,to,distance"), "tour of 4 measuring 14"),
        ("", "a,b,distance\n1,2,3\n2,3,4\n3,1,5\n", "tour of 3 measuring 12"),
        ("", "from,to,km\nMill,Ford,1\nFord.,Inn,2\n", "refused: …could be one node or two…"),
        ("", "from,to\n1,2\n2,3\n3,NaN\n4,1\n", "refused: file, line 4: `NaN` stands where…"),
        ("roads", ROADS, "tour of 4 measuring 14"),
        ("", ROADS, "network of 4 weighing 21"),
        ("", &headed("one,other,strength"), "network of 4 weighing 21"),
        (
            "",
            "name,x,y,demand,note\nA,0,0,1,u\nB,3,4,2,v\n",
            "tour of 2 measuring 10; the columns `demand`, `note` are ignored; this is one tour; --capacity shares the demands among vehicles",
        ),
        ("", "city x y\n1 0 0\n2 3 0\n3 3 4\n4 0 4\n", "tour of 4 measuring 14"),
        (
            "",
            "from,to,from_x,from_y,to_x,to_y,weight\na,b,0,0,1,1,5\n",
            "network of 2 weighing 5; the columns `from_x`…",
        ),
    ]);
}

#[test]
fn a_refusal_offers_each_format_that_reads_the_file() {
    for (text, offered) in [
        (ITEMS, "edges roads places latlon lonlat"),
        ("item,value,weight\n1,2,500\n2,300,4\n3,350,6\n4,50,3\n", "edges roads places"),
        ("task,start,end\na,100,300\nb,300,500\nc,200,400\nd,100,200\n", "edges roads places"),
        (DEGREES, "places lonlat"),
        (&format!("from,to,cost\n{ROADS}"), "edges roads"),
        ("from,to,weight,x,y\na,b,1,0,0\nb,c,2,3,4\n", "edges roads places"),
        ("1 12 20\n2 15 20\n3 15 24\n4 12 24\n5 12 22\n", "maxcut qubo ising places roads"),
    ] {
        let refusal = outcome("", text);
        let offers = Vec::from_iter(
            refusal.split("--format ").skip(1).filter_map(|rest| rest.split([' ', ',']).next()),
        );
        assert_eq!(offers.join(" "), offered, "{refusal}");
        offers
            .iter()
            .for_each(|words| assert!(!outcome(words, text).starts_with("refused"), "{words}: {text}"));
    }
}

/// The lengths on the globe are from the haversine formula.
#[test]
fn places_are_read_under_any_usual_headings() {
    let square = |header: &str| format!("{header}\n1,110.0,30.0\n2,110.5,30.0\n3,110.5,30.4\n4,110.0,30.4\n");
    for header in ["站点,基站经度,基站纬度", "id,store_lon,store_lat", "id,StoreLongitude,StoreLatitude"]
    {
        check(&[("", &square(header), "tour of 4 measuring 185.0585")]);
    }
    let quarter = "tour of 2 measuring 20015.1144";
    check(&[
        ("lonlat", &square("id,x,y"), "tour of 4 measuring 185.0585"),
        ("lonlat", square("").trim(), "tour of 4 measuring 185.0585"),
        ("latlon", "45°N,10°E\n45°S,10°E\n", quarter),
        ("", "lat,NS,lon,EW\n45,N,10,E\n45,s,10,E\n", quarter),
        ("", "lat,lat_ref,lon,lon_ref\n0,N,45,East\n0,N,45,West\n", quarter),
        (
            "",
            "lat,lon,region\n45,10,N\n-45,10,N\n",
            "tour of 2 measuring 20015.1144; the column `region` is ignored",
        ),
        (
            "",
            "lat,NS,lon,EW\n45,N,10,E\n-45,N,10,E\n",
            "refused: file, line 3: `N` in column 2 is not the hemisphere…",
        ),
        ("", "lat_deg,lat_min,lon_deg,lon_min\n45,30,10,15\n", "refused: …`lat_min` holds the minutes…"),
        ("", "编号,门店X坐标,门店Y坐标\n1,0,0\n2,3,4\n", "tour of 2 measuring 10"),
        ("", "name,x (km),y (m)\nA,0,0\nB,3,4000\n", "refused: …different units, km and m…"),
        ("", "name,x_m,y (metres)\nA,0,0\nB,3,4\n", "tour of 2 measuring 10"),
        ("places", "12 20 15 20\n15 24 12 24\n12 22 13 20\n", "refused: …one place to a row…"),
        ("", "x,y,x,y\n0,0,3,0\n3,4,0,4\n", "refused: …one place to a row…"),
        ("", "pickup_lat,pickup_lon,drop_lat,drop_lon\n1,2,3,4\n", "refused: …one place to a row…"),
        ("places", "1 12 20\n2 15 20\n3 15 24\n4 12 24\n5 12 22\n", "tour of 5 measuring 14"),
    ]);
}

#[test]
fn totals_averages_and_notes_below_places_are_not_visited() {
    let below = |rows: &str| format!("name,x,y\nA,0,0\nB,3,0\nC,3,4\nD,0,4\n{rows}");
    let skipped = "tour of 4 measuring 14; …line 6…";
    check(&[
        ("", &below("Average,1.5,2\n"), skipped),
        ("", &below("Total,6,8\nMean,2,2\nMax,3,4\n"), skipped),
        ("", &below("Total,,\n"), skipped),
        ("", &below("Note: in km\n"), skipped),
        ("", &below("Max,0,2\n"), "tour of 5 measuring 14"),
        ("", &below("Average,9,9\n"), "refused: file, line 6: `Average` could be a place…"),
    ]);
}

#[test]
fn edges_listed_both_ways_and_free_roads_are_pointed_out() {
    let twice = "network of 3 weighing 6; every edge is listed both ways, and so counts twice…";
    check(&[
        ("", "from,to,weight\nA,B,1\nB,A,1\nB,C,2\nC,B,2\n", twice),
        ("", "3 4\n1 2 1\n2 1 1\n2 3 2\n3 2 2\n", twice),
        ("", "from,to\nA,B\nB,C\nC,D\nD,A\nB,A\nA,C\n", "network of 4 weighing 6"),
        (
            "distances",
            ",A,B,C\nA,0,5,0\nB,5,0,4\nC,0,4,0\n",
            "tour of 3 measuring 9; the 0 from `A` to `C`…Inf means no road",
        ),
        ("distances", ",A,B,C\nA,0,5,0\nB,5,0,5\nC,0,5,0\n", "tour of 3 measuring 10"),
        (
            "",
            "from,to,km\nA,B,1\nB,A,2\nB,C,4\n",
            "tour of 3 measuring 11; …one direction only (1) run both ways…",
        ),
        ("", "from,to,km\nA,B,1\nB,C,1\nA,C,1\nC,A,Inf\n", "tour of 3 measuring 4"),
    ]);
}

#[test]
fn infinity_in_a_matrix_is_no_road_and_no_label() {
    for none in ["Inf", "inf", "+Infinity", "∞"] {
        for diagonal in ["0", none] {
            let matrix = "D,3,X,4\n3,D,4,X\nX,4,D,3\n4,X,3,D\n".replace('X', none).replace('D', diagonal);
            check(&[
                ("distances", &matrix, "tour of 4 measuring 14"),
                ("", &matrix, "refused: …--format distances…"),
            ]);
        }
    }
    check(&[("distances", "0,-Inf\n1,0\n", "refused: …")]);
    let array = crate::npy(
        "<f8",
        "False",
        "(2, 2)",
        [f64::INFINITY, 1.0, 2.0, 0.0].into_iter().flat_map(f64::to_le_bytes),
    );
    assert_eq!(outcome("distances", array), "tour of 2 measuring 3");
}

#[test]
fn matrix_market_takes_what_scipy_writes() {
    let file = |kind: &str, rest: &str| format!("%%MatrixMarket matrix {kind}\n{rest}");
    check(&[
        ("qubo", &file("coordinate unsigned-integer general", "2 2 1\n1 2 3\n"), "network of 2 weighing 3"),
        // xᵀQx is 0 for a skew-symmetric Q.
        ("qubo", &file("coordinate real skew-symmetric", "2 2 1\n2 1 3\n"), "network of 2 weighing 0"),
        ("qubo", &file("array integer skew-symmetric", "3 3\n1\n2\n3\n"), "network of 3 weighing 0"),
        (
            "ising",
            &file("array integer skew-symmetric", "2 2\n3\n"),
            "refused: …row 1, column 2 is -3, but row 2, column 1 is 3…",
        ),
    ]);
}

#[test]
fn foreign_formats_are_named() {
    let shop = "refused: …job-shop…";
    check(&[
        ("", "2 2\n0 3 1 2\n1 4 0 1\n", shop),
        ("qaplib", "# ft02\n2 2\n0 3 1 2\n1 4 0 1\n", shop),
        ("", "3 2\n1 3 2 2\n2 4 1 1\n1 7 2 9\n", shop),
        ("", "3 3\n5 6 7\n8 9 4\n2 2 9\n1 2 3\n3 1 2\n2 3 1\n", shop),
        ("qaplib", "2 2\n0 1\n0 0\n0 2\n2 0\n", "assignment of 2"),
        ("maxcut", "c a graph\np edge 3 2\ne 1 2\ne 2 3\n", "refused: …DIMACS graph…"),
        ("", "p cnf 2 1\n1 -2 0\n", "polynomial"),
        ("", ">one\nACGT\n>two\nAC-T\n", "refused: …FASTA…"),
        ("", "<?xml version=\"1.0\"?>\n<graphml/>", "refused: …XML…"),
        ("", "%PDF-1.7\n", "refused: …PDF…"),
    ]);
    assert!(
        boltzkit_io::Table::parse("a.fas", b">one\nACGT\n".to_vec())
            .unwrap_err()
            .to_string()
            .contains("FASTA")
    );
}

#[test]
fn a_guessed_encoding_is_named_and_can_be_corrected() {
    let bytes = encoding_rs::GBK.encode("from,to\n王,李\n李,刘\n").0.into_owned();
    assert!(outcome("", &bytes).contains("the encoding was guessed to be"));
    assert_eq!(outcome("", "from,to\n王,李\n李,刘\n"), "network of 3 weighing 2");
    let format = ModelFormat::default().with_encoding(Some("gbk".parse().unwrap()));
    let (Model::Network(network), notes) = parse_model_with_notes("a.csv", bytes, &format).unwrap() else {
        panic!()
    };
    assert_eq!((crate::names(&network).concat(), notes), ("王李刘".into(), Vec::new()));
}
