//! Tables of cues that come back with their unknown cells filled, and the columns that `train` reads.

use boltzkit::Network;
use boltzkit::learn::Data;
use boltzkit_io::{DataColumns, DataOptions, Dataset, Result};

use crate::data::{options, shown};
use crate::with_named_file;

const PEOPLE: &str = "id,age,kind,ok,n\nP1,30,cat,1,2\nP2,50,dog,0,1\nP3,35,fish,1,1\n";

fn read(text: &str, options: &DataOptions, columns: DataColumns) -> Result<Dataset> {
    with_named_file("a.csv", text, |path| Dataset::read(&[path], options, columns))
}

fn trained(text: &str, thresholds: &[&str]) -> String {
    let options = options(|options| options.threshold = thresholds.iter().map(|&text| text.into()).collect());
    shown(read(text, &options, DataColumns::Own).map(|rows| rows.data))
}

fn people_options() -> DataOptions {
    options(|options| {
        (options.threshold, options.ignore) = (vec!["age=40".into()], vec!["id".into()]);
        options.weights = Some("n".into());
    })
}

fn model() -> Network {
    let data = read(PEOPLE, &people_options(), DataColumns::Own).unwrap().data;
    let network = Network::qubo(data.width(), []).unwrap().with_names(data.names().clone()).unwrap();
    network.with_legend(data.legend().clone()).unwrap()
}

/// The first `rows` cues, with `>40`, `dog` and off for whatever is unknown.
fn completed(cues: &Data, rows: usize) -> Data {
    let mut completed = cues.emptied();
    for row in 0..rows.min(cues.len()) {
        let cells = (0..5).map(|unit| cues.get(row, unit).or(Some(unit == 0 || unit == 2)));
        completed.push(&Vec::from_iter(cells), 1.0).unwrap();
    }
    completed
}

/// Also checks that the result reads back as the completed rows.
#[track_caller]
fn filled(text: &str) -> String {
    let (model, plain) = (model(), DataOptions::default());
    let cues = read(text, &plain, DataColumns::Cues(&model)).unwrap();
    let recalled = completed(&cues.data, usize::MAX);
    let written = String::from_utf8(cues.filled(&recalled).unwrap().csv()).unwrap();
    let again = read(&written, &plain, DataColumns::Cues(&model)).unwrap().data;
    assert_eq!(shown(Ok(again)), shown(Ok(recalled)), "{written}");
    written
}

#[test]
fn only_the_unknown_cells_change() {
    for (cues, expected) in [
        (
            "ok,id,Kind,age,n\n?,007,CAT,33.50,\nY,P8,,?,0\n",
            "ok,id,Kind,age,n\n0,007,CAT,33.50,\nY,P8,dog,>40,0\n",
        ),
        ("id,age,kind,ok\nNA,-3,Dog,-1\n,$70,?,\n", "id,age,kind,ok\nNA,-3,Dog,-1\n,$70,Dog,-1\n"),
        (",age,kind,ok\n0,<=40,cat,no\n1,>60,NA,?\n", ",age,kind,ok\n0,<=40,cat,no\n1,>60,dog,no\n"),
        ("age;kind;ok;id\n1,250;?;1;a,b\n", "age;kind;ok;id\n1,250;dog;1;\"a,b\"\n"),
        ("age\tkind\tok\tid\n41,5\t?\t1\t=1+1\n", "age,kind,ok,id\n\"41,5\",dog,1,'=1+1\n"),
        ("age,Remarks,kind,ok\n33,?,?,1\n", "age,Remarks,kind,ok\n33,?,dog,1\n"),
        ("33,?,1\n?,cat,1\n", "33,dog,1\n>40,cat,1\n"),
        ("?,?,1\n33,cat,1\n", ">40,dog,1\n33,cat,1\n"),
    ] {
        assert_eq!(filled(cues), expected);
    }
}

#[test]
fn empty_rows_keep_their_places() {
    for (cues, expected) in [
        ("id,age,kind,ok\n,,,\nP7,33,cat,1\n,,,\n", "id,age,kind,ok\n,>40,dog,0\nP7,33,cat,1\n,>40,dog,0\n"),
        (
            "id,age,kind,ok\n\"a\nb\",33,cat,1\n\nP9,,,\n\n",
            "id,age,kind,ok\n\"a\nb\",33,cat,1\n\nP9,>40,dog,0\n",
        ),
        (",,\n33,cat,1\n", ">40,dog,0\n33,cat,1\n"),
        ("kind\ncat\n\nfish\n\"\"\n", "kind,age,ok\ncat,>40,0\ndog,>40,0\nfish,>40,0\ndog,>40,0\n"),
        (
            "People,,\n,,\nage,kind,ok\n33,cat,1\n,,\nSource: a survey,,\n",
            "People\n\nage,kind,ok\n33,cat,1\n\n\"Source: a survey\"\n",
        ),
    ] {
        assert_eq!(filled(cues), expected);
    }
}

#[test]
fn missing_columns_are_added_and_rows_that_were_not_reached_stay() {
    assert_eq!(filled("ok,id\n1,P7\n"), "ok,id,age,kind\n1,P7,>40,dog\n");
    assert_eq!(filled("kind=cat\n0\n"), "kind=cat,age,kind=dog,kind=fish,ok\n0,>40,1,0,0\n");
    let cues = read("age,kind,ok\n?,cat,1\n?,cat,1\n", &DataOptions::default(), DataColumns::Cues(&model()))
        .unwrap();
    assert_eq!(cues.filled(&completed(&cues.data, 1)).unwrap().csv(), b"age,kind,ok\n>40,cat,1\n?,cat,1\n");
}

#[test]
fn a_filled_table_is_data_too() {
    assert_eq!(trained("age,ok\n33,1\n>40,0\n<=40,1\n", &["age=40"]), "age,ok <=40,1 >40,0 <=40,1");
    assert_eq!(trained(">40,1\n33,0\n", &["1=40"]), "1,2 >40,1 <=40,0");
    assert_eq!(trained("age,ok\n>40,0\n<=40,1\n", &["40"]), "age,ok >40,0 <=40,1");
    assert_eq!(trained("age,ok\n>40,0\n<=40,1\n", &[]), "age,ok >40,0 <=40,1");
    assert!(trained("age,ok\n33,1\n>40,0\n", &[]).contains("say --threshold age=40"));
    assert!(
        trained("age,ok\n33,1\n>30,0\n", &["age=40"])
            .contains("line 3: `>30` in column `age` could be above 40")
    );
}

#[test]
fn a_row_of_totals_is_left_out() {
    let rows = read(&format!("{PEOPLE}Total,115,,2,4\n"), &people_options(), DataColumns::Own).unwrap();
    assert_eq!(rows.data, read(PEOPLE, &people_options(), DataColumns::Own).unwrap().data);
    assert_eq!(rows.notes, ["`Total` on line 5 sums up the rows above, so the data end there"]);
    assert_eq!(trained("loss,a\nnone,1\npartial,0\ntotal,1\n", &[]), "loss,a none,1 partial,0 total,1");
}

#[test]
fn rows_of_statistics_are_left_out_but_rows_with_such_names_are_kept() {
    let count = |text: &str| {
        let (columns, notes) = crate::with_named_file("a.csv", text, boltzkit_io::read_columns).unwrap();
        let rows = read(text, &DataOptions::default(), DataColumns::Own).unwrap();
        assert_eq!(columns.iter().last().unwrap().1.unwrap().len(), rows.data.len(), "{text}");
        assert_eq!(notes.len(), rows.notes.iter().filter(|note| note.contains("sums up")).count(), "{text}");
        (rows.data.len(), notes.len())
    };
    for below in
        ["Average,3,4", "Mean value,3,4.0", "Total,9,12\nAverage,3,4\nMax,6,6\nStd dev,2.65,2\nCount,3,3"]
    {
        assert_eq!(count(&format!("kind,x,y\na,1,2\nb,2,4\nc,6,6\n{below}\n")), (3, 1), "{below}");
    }
    assert_eq!(count("kind,x,y\na,1,2\nb,,4\nc,6,6\nAverage,3.5,4\n"), (3, 1));
    for text in [
        "kind,x,y\na,1,2\nb,2,4\nc,6,6\naverage,5,4\n",
        "kind,x,y\naverage,1,2\nb,2,4\nc,6,6\nAverage,3,4\n",
        "kind,pet,y\na,cat,2\nb,dog,4\nc,cat,6\naverage,dog,4\n",
        "kind,y\nradio,2\nprint,4\nfilm,6\nsocial media,4\n",
        "kind,y\nAda,2\nBo,4\nCy,6\nMax,6\n",
        "kind,y\ngood,1\npoor,0\nfine,1\naverage,1\n",
    ] {
        assert_eq!(count(text), (4, 0), "{text}");
    }
}

#[test]
fn percentages_and_money_are_numbers() {
    for thresholds in [["a=50", "b=20"], ["a=50%", "b=$20"]] {
        assert_eq!(
            trained("a,b\n10%,$23\n80%,$7.50\n35%,\"$1,200.00\"\n", &thresholds),
            "a,b <=50,>20 >50,<=20 <=50,>20"
        );
    }
}

#[test]
fn no_threshold_is_ignored() {
    for (text, thresholds, cause) in [
        ("a,b\n10 kg,1\n70 kg,0\n", &["a=50"][..], "line 2: `10 kg` in column `a` is not a number"),
        ("a,b\nyes,1\nno,0\n", &["a=50"], "column `a`, which is read as words"),
        ("a,b\n1kg,3\n7kg,60\n9kg,4\n9kg,4\n", &["50"], "cannot act on `1kg` in column `a`"),
        ("a,b\nlow,1\nhigh,0\n", &["50"], "no column of numbers"),
        ("a,b\n10,1\n70,0\n", &["50", "60"], "both 50 and 60"),
        ("a,b\n10,1\n70,0\n", &["a=50", "A=60"], "both 50 and 60"),
    ] {
        let refusal = trained(text, thresholds);
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(trained("a,b\n1,1\n0,1\n", &["0.5"]), "a,b 1,1 0,1");
    let mut options = people_options();
    options.threshold.push("n=1".into());
    assert!(
        read(PEOPLE, &options, DataColumns::Own).unwrap_err().to_string().contains("is not learned from")
    );
}

#[test]
fn initials_are_booleans_only_beside_whole_ones() {
    assert_eq!(trained("a,b\nyes,1\nY,0\nno,1\nN,0\nYes ,1\n", &[]), "a,b yes,1 yes,0 no,1 no,0 yes,1");
    assert_eq!(trained("T,1\nfalse,0\ntrue,1\n", &[]), "1,2 true,1 false,0 true,1");
    assert_eq!(trained("x,y\nyes,no\nno,yes\n", &[]), "x,y yes,no no,yes");
    assert_eq!(trained("base,sex\nT,F\nA,M\nN,F\n", &[]), "base,sex T,F A,M N,F");
}

#[test]
fn ids_are_refused_in_a_table_of_any_length() {
    let table = |rows: usize| String::from_iter((0..rows).map(|row| format!("P{row},{}\n", row % 2)));
    let refusals = [2, 4, 49, 50].map(|rows| trained(&format!("who,a\n{}", table(rows)), &[]));
    for refusal in refusals {
        assert!(refusal.contains("`who` has a different word in each row; leave it out with --ignore who"));
    }
    assert!(trained("User ID,a\nx,1\ny,0\n?,1\nz,1\nw,1\n", &[]).contains("a different word in each row"));
    assert_eq!(trained("kind,a\ncat,1\ndog,0\nfish,0\n", &[]), "kind,a cat,1 dog,0 fish,0");
    assert_eq!(trained("site,a\nP1,1\nP2,0\nP1,0\n", &[]), "site,a P1,1 P2,0 P1,0");
}

#[test]
fn a_title_and_notes_come_back_with_the_table() {
    let table =
        |kind: &str| format!("\"Pets, 2024\"\n\nage,kind,ok\n30,{kind},1\n50,cat,0\n\n\"Source: the vet\"\n");
    assert_eq!(filled(&table("?")), table("dog"));
    assert_eq!(filled("=SUM(A3)\nage,kind,ok\n30,?,1\n"), "'=SUM(A3)\nage,kind,ok\n30,dog,1\n");
}

#[test]
fn a_full_stop_after_a_word_makes_no_new_level() {
    let clean = "kind,ok,size\ncat,yes,low\ndog,no,high\nfish,?,low\ncat,Y,high\n";
    let typed = "kind,ok,size\ncat.,yes.,low\ndog,no,high\nfish,NA.,low。\ncat,Y.,high\n";
    assert_eq!(trained(typed, &[]), trained(clean, &[]));
    assert_eq!(filled("age,kind,ok\n30,cat.,?\n"), "age,kind,ok\n30,cat.,0\n");
}

#[test]
fn the_answers_of_a_survey_show_their_own_order() {
    let ordered = options(|options| (options.ordered, options.header) = (vec!["answer".into()], Some(true)));
    for words in [
        ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"],
        ["very unlikely", "somewhat unlikely", "neutral", "likely.", "extremely likely"],
        ["Not important", "Slightly important", "Moderately important", "Important", "Very important"],
    ] {
        let text = format!("answer\n{}\n", [3, 0, 4, 2, 1].map(|at| words[at]).join("\n"));
        assert_eq!(read(&text, &ordered, DataColumns::Own).unwrap().data.legend().scales[0].words, words);
    }
}
