//! Names the common formats that are not read, so that none is misread or refused with a puzzle.

use crate::error::{Fault, Parsed};
use crate::format::ending;
use crate::lines::{Lines, starts_with_number, words};

const AS_TABLE: &str = "save its table as CSV, xlsx or npy";
const UNPACK: &str = "unpack it, or pack it with gzip";
const AS_EDGES: &str = "to cut the graph, list its edges as CSV under the headings `from` and `to`";
const AS_LP: &str = "write the model as an LP or MPS file";
const AS_PROBLEM: &str = "state the problem in Python, and solve it with boltzkit.anneal";
const AS_DATA: &str = "give an alignment to `train`";

/// A format, and what to do with a file in it.
type ForeignFormat = (&'static str, &'static str);

const FIRST_BYTES: [(&[u8], ForeignFormat); 12] = [
    (b"%PDF-", ("a PDF document", AS_TABLE)),
    (b"PAR1\x15", ("a Parquet file", AS_TABLE)),
    (b"ARROW1\0", ("an Arrow or Feather file", AS_TABLE)),
    (b"\x89HDF", ("an HDF5 file", AS_TABLE)),
    (b"MATLAB ", ("a MATLAB file", AS_TABLE)),
    (b"SQLite format", ("an SQLite database", AS_TABLE)),
    (b"\x80\x04\x95", ("a Python pickle", AS_TABLE)),
    (b"\x80\x05\x95", ("a Python pickle", AS_TABLE)),
    (b"BZh91AY", ("a bzip2 archive", UNPACK)),
    (b"\xfd7zXZ", ("an xz archive", UNPACK)),
    (b"\x28\xb5\x2f\xfd", ("a Zstandard archive", UNPACK)),
    (b"\xff\xd8\xff", ("a JPEG picture", "`train` takes pictures as PNG")),
];

/// Formats that have no mark of their own in the file.
const ENDINGS: [(&str, ForeignFormat); 7] = [
    ("npz", ("a NumPy npz archive", "save one array with numpy.save")),
    ("ods", ("an OpenDocument spreadsheet", AS_TABLE)),
    ("zip", ("a zip archive", UNPACK)),
    ("graph", ("a METIS graph", AS_EDGES)),
    ("opb", ("a pseudo-Boolean OPB model", AS_LP)),
    ("mod", ("an AMPL model", AS_LP)),
    ("png", ("a PNG picture", "give pictures to `train` or `memorize`")),
];

fn refusal((format, remedy): ForeignFormat) -> Fault {
    Fault::new(format!("this is {format}, a format that is not read here; {remedy}"))
}

pub(crate) fn check_bytes(bytes: &[u8]) -> Parsed<()> {
    FIRST_BYTES.iter().find(|known| bytes.starts_with(known.0)).map_or(Ok(()), |known| Err(refusal(known.1)))
}

/// Replaces the `fault` of a file that could not be read, if its ending tells why.
pub(crate) fn explain(fault: Fault, name: &str) -> Fault {
    let ending = ending(name);
    ENDINGS.iter().find(|known| known.0 == ending).map_or(fault, |known| refusal(known.1))
}

/// Replaces the `fault` of an LP file whose statements end in semicolons, as those of another dialect do.
pub(crate) fn explain_lp(fault: Fault, text: &str) -> Fault {
    let lines = || text.lines().map(|line| line.trim().to_lowercase());
    let is_lp_solve = lines().any(|line| line.starts_with("max:") || line.starts_with("min:"))
        && lines().any(|line| line.ends_with(';'));
    if is_lp_solve {
        refusal(("lp_solve's own LP dialect", "have lp_solve write it as an MPS file"))
    } else {
        fault
    }
}

/// Refuses an alignment that is not in FASTA.
pub(crate) fn check_alignment(text: &str) -> Parsed<()> {
    const AS_FASTA: &str =
        "convert it to aligned FASTA, as `esl-reformat afa` does, and give that to `train`";
    let opens = |marks: &[&str]| marks.iter().any(|mark| text.trim_start().starts_with(mark));
    match () {
        () if opens(&["# STOCKHOLM"]) => Err(refusal(("a Stockholm alignment", AS_FASTA))),
        () if opens(&["CLUSTAL ", "CLUSTALW "]) => Err(refusal(("a Clustal alignment", AS_FASTA))),
        () => Ok(()),
    }
}

pub(crate) fn check_text(text: &str) -> Parsed<()> {
    check_alignment(text)?;
    let top = &text[..text.floor_char_boundary(20_000)];
    let mut lines = Lines::with_c_comments(top);
    let top = Vec::from_iter(std::iter::from_fn(|| lines.line().ok().flatten()).take(4));
    let first = Vec::from_iter(top.first().into_iter().flat_map(|line| line.split_whitespace()).take(4));
    let opens = |marks: &[&str]| marks.iter().any(|mark| text.trim_start().starts_with(mark));
    Err(refusal(match first[..] {
        ["p", "edge" | "edges" | "col" | "clq", _, _] => ("a DIMACS graph (.col or .clq)", AS_EDGES),
        ["p", "sp" | "max" | "min", _, _] => ("a DIMACS flow or shortest-path network", AS_EDGES),
        ["*Vertices" | "*vertices", _, ..] => ("a Pajek graph", AS_EDGES),
        ["graph", "["] => ("a GML graph", AS_EDGES),
        ["graph" | "digraph", .., "{"] => ("a Graphviz DOT graph", AS_EDGES),
        ["@relation" | "@RELATION", _, ..] => ("a Weka ARFF file", AS_TABLE),
        ["*", "#variable=", ..] => ("a pseudo-Boolean OPB model", AS_LP),
        _ if crate::fasta::begins(text) => ("a FASTA file of sequences", AS_DATA),
        _ if opens(&["<?xml", "<graphml", "<!DOCTYPE", "<!doctype", "<html"]) => {
            ("an XML or HTML document", AS_TABLE)
        }
        _ if opens(&["{\"", "{\n", "{\r", "[{", "[\n"]) => ("a JSON document", AS_TABLE),
        _ if is_shop(text) == Some(true) => ("a job-shop or flow-shop problem", AS_PROBLEM),
        _ => return Ok(()),
    }))
}

/// Whether a line `jobs machines` is followed by each job's machines and times. With as many jobs as
/// machines, that makes as many numbers as a QAPLIB file has.
fn is_shop(text: &str) -> Option<bool> {
    let mut lines = Lines::new(text);
    lines.skip_title(starts_with_number).ok()?;
    let mut numbers = |most: usize| -> Option<Vec<usize>> {
        words(lines.line().ok()??).take(most.saturating_add(1)).map(|word| word.parse().ok()).collect()
    };
    let [jobs, machines @ 2..=usize::MAX] = numbers(2)?[..] else { return None };
    let first = numbers(machines.checked_mul(2)?)?;
    let are_machines = |row: &[usize], step| row.iter().step_by(step).all(|&machine| machine <= machines);
    if first.len() == 2 * machines {
        // The OR-Library has pairs of a machine and a time.
        let is_job = |row: Vec<usize>| row.len() == first.len() && are_machines(&row, 2);
        return Some(are_machines(&first, 2) && (1..jobs).all(|_| numbers(first.len()).is_some_and(is_job)));
    }
    // Taillard has all the times, and then the order of the machines for each job.
    let mut rows = std::iter::from_fn(|| numbers(machines).filter(|row| row.len() == machines));
    let is_order = |mut row: Vec<usize>| {
        row.sort_unstable();
        row.into_iter().eq(1..=machines)
    };
    // Three numbers on each line are a graph's edges, of which there would be only three.
    let may_be = first.len() == machines && machines > 2 && jobs > 1;
    Some(
        may_be
            && rows.by_ref().skip(jobs - 1).take(jobs).map_while(|row| is_order(row).then_some(())).count()
                == jobs,
    )
}
