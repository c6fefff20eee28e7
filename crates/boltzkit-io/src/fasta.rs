//! Reads an alignment in FASTA, A2M or A3M as a table with a column for each position.

use std::collections::HashSet;

use boltzkit::learn::Data;
use boltzkit::limits::{CELLS, LEARNING_UNITS, SEQUENCES};

use crate::error::{Fault, Parsed, Result, quoted};
use crate::format::ending;
use crate::input::Input;
use crate::notes::Notes;
use crate::{Table, foreign};

const ENDINGS: [&str; 8] = ["fasta", "fas", "fa", "faa", "fna", "afa", "a2m", "a3m"];
/// Records of HH-suite that describe the columns, and are not sequences.
const ANNOTATIONS: [&str; 5] = ["ss_dssp", "sa_dssp", "ss_pred", "ss_conf", "Consensus"];
const UNKNOWN: u8 = b'?';

/// Sequences of one length, in capitals, with `-` for a gap and `?` for an unknown letter.
pub(crate) struct Alignment {
    sequences: Vec<Vec<u8>>,
    pub notes: Notes,
}

struct Record<'a> {
    name: &'a str,
    line: usize,
    letters: Vec<u8>,
}

/// The lines that are neither empty nor comments, with their numbers.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let trimmed = lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || c.is_control()));
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';']))
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || "-.~?*".contains(c)
}

/// Whether a text begins as FASTA does.
pub(crate) fn begins(text: &str) -> bool {
    let mut lines = content(text).map(|(_, line)| line);
    let name = lines.next().and_then(|line| line.strip_prefix('>'));
    let is_annotation = name.is_some_and(|name| ANNOTATIONS.iter().any(|known| name.starts_with(known)));
    name.is_some()
        && lines.next().is_some_and(|line| {
            line.chars().all(|c| is_letter(c) || c == ' ' || (is_annotation && c.is_ascii_digit()))
        })
}

fn is_insertion(letter: u8) -> bool {
    letter.is_ascii_lowercase() || letter == b'.'
}

impl Alignment {
    /// The alignment in `input`, or `None` if it holds something else.
    pub fn of(input: &Input) -> Parsed<Option<Self>> {
        let has_ending = ENDINGS.contains(&ending(&input.name).as_str());
        let could_be =
            input.bytes.iter().find(|byte| byte.is_ascii_graphic()).is_some_and(|byte| b">#;".contains(byte));
        let text = (has_ending || could_be).then(|| input.text());
        let Some(text) = text.filter(|text| has_ending || begins(text)) else { return Ok(None) };
        foreign::check_alignment(&text)?;
        Self::align(records(&text)?).map(Some)
    }

    /// Small letters are insertions where that gives all sequences one length, and otherwise plain letters.
    fn align(mut records: Vec<Record>) -> Parsed<Self> {
        let matches =
            |record: &Record| record.letters.iter().filter(|&&letter| !is_insertion(letter)).count();
        let has_capitals = records.iter().any(|record| record.letters.iter().any(u8::is_ascii_uppercase));
        let [first_matches, first_length] = [matches(&records[0]), records[0].letters.len()];
        let uneven = records.iter().find(|record| matches(record) != first_matches);
        let ragged = records.iter().find(|record| record.letters.len() != first_length);
        let mut notes = Notes::new();
        match (uneven, ragged) {
            (None, _) if has_capitals => {
                if records.iter().any(|record| record.letters.len() > first_matches) {
                    notes.push(
                        "small letters and dots are insertions, as in A2M and A3M, and were left out".into(),
                    );
                }
                records.iter_mut().for_each(|record| record.letters.retain(|&letter| !is_insertion(letter)));
            }
            (_, None) => {}
            (uneven, Some(ragged)) => {
                let (record, found, wanted) = match uneven.filter(|_| has_capitals) {
                    Some(record) => (record, matches(record), first_matches),
                    None => (ragged, ragged.letters.len(), first_length),
                };
                let name = quoted(record.name);
                return Err(Fault::at(
                    record.line,
                    format!(
                        "sequence {name} has {found} positions, but the first has {wanted}; align the sequences first"
                    ),
                ));
            }
        }
        let mut sequences: Vec<Vec<u8>> = records.into_iter().map(|record| record.letters).collect();
        let length = sequences[0].len();
        if length * sequences.len() > CELLS {
            return Err(Fault::new(format!(
                "the alignment is past the limit of {CELLS} letters; take a part of it"
            )));
        }
        sequences.iter_mut().for_each(|letters| letters.make_ascii_uppercase());
        let letters = || sequences.iter().flatten().filter(|letter| letter.is_ascii_alphabetic());
        let is_nucleic =
            10 * letters().filter(|letter| b"ACGTUN".contains(letter)).count() >= 9 * letters().count();
        for letter in sequences.iter_mut().flatten() {
            *letter = match *letter {
                b'.' | b'~' => b'-',
                b'X' | b'*' => UNKNOWN,
                b'N' if is_nucleic => UNKNOWN,
                other => other,
            };
        }
        Ok(Self { sequences, notes })
    }

    /// The names of the columns: 1, 2, 3 and so on.
    pub fn columns(&self) -> Vec<String> {
        (1..=self.sequences[0].len()).map(|position| position.to_string()).collect()
    }

    /// Refuses more units than can be learned, in the positions that are not `ignored`.
    pub fn check_units(&self, ignored: &[String]) -> Parsed<()> {
        let mut seen = vec![0u128; self.sequences[0].len()];
        for letters in &self.sequences {
            seen.iter_mut().zip(letters).for_each(|(seen, letter)| *seen |= 1 << letter);
        }
        let ignored: HashSet<usize> = ignored.iter().filter_map(|name| name.trim().parse().ok()).collect();
        let kept = (1..).zip(seen).filter(|(position, _)| !ignored.contains(position));
        let levels = Vec::from_iter(kept.map(|(_, seen)| (seen & !(1 << UNKNOWN)).count_ones() as usize));
        // Two letters share one unit.
        let units: usize = levels.iter().map(|&count| if count <= 2 { 1 } else { count }).sum();
        if units <= LEARNING_UNITS {
            return Ok(());
        }
        Err(Fault::new(format!(
            "the letters at the alignment's {} positions make {units} units, past the limit of {LEARNING_UNITS}; \
             take one domain, of up to about {} positions",
            levels.len(),
            levels.len() as u64 * LEARNING_UNITS as u64 / units as u64
        )))
    }

    /// Makes a letter unknown where `known` has no level for it, as is usual in a new sequence.
    pub fn restrict_to(&mut self, known: &Data) {
        let mut count = 0;
        for category in &known.legend().categories {
            let Some(place) =
                category.column.parse::<usize>().ok().and_then(|position| position.checked_sub(1))
            else {
                continue;
            };
            let is_level = |letter: u8| {
                category.levels.iter().any(|level| level.as_bytes().eq_ignore_ascii_case(&[letter]))
            };
            for letter in self.sequences.iter_mut().filter_map(|letters| letters.get_mut(place)) {
                if *letter != UNKNOWN && !is_level(*letter) {
                    (*letter, count) = (UNKNOWN, count + 1);
                }
            }
        }
        if count > 0 {
            self.notes.push(format!(
                "letters that the model never saw at their position were taken as unknown: {count}"
            ));
        }
    }

    /// The table, with a header.
    pub fn table(&self, name: &str) -> Result<Table> {
        let columns = self.columns();
        Table::from_cells(name, (1 + self.sequences.len(), columns.len()), |row, column, text| match row {
            0 => text.push_str(&columns[column]),
            _ => text.push(self.sequences[row - 1][column].into()),
        })
    }
}

/// There is at least one, and each has letters.
fn records(text: &str) -> Parsed<Vec<Record<'_>>> {
    let (mut records, mut is_annotation) = (Vec::<Record>::new(), false);
    for (number, line) in content(text) {
        if let Some(heading) = line.strip_prefix('>') {
            let name = heading.split_whitespace().next().unwrap_or_default();
            is_annotation = ANNOTATIONS.contains(&name);
            records.extend((!is_annotation).then(|| Record { name, line: number, letters: Vec::new() }));
            if records.len() > SEQUENCES {
                let problem =
                    format!("the alignment is past the limit of {SEQUENCES} sequences; filter it first");
                return Err(Fault::at(number, problem));
            }
        } else if !is_annotation {
            let problem =
                "a FASTA file begins with `>` and a name; add that line, or correct the file's ending";
            let record = records.last_mut().ok_or_else(|| Fault::at(number, problem))?;
            for c in line.chars().filter(|c| !c.is_whitespace()) {
                if !is_letter(c) {
                    let (odd, name) = (quoted(&c.to_string()), quoted(record.name));
                    let problem = format!(
                        "{odd} in sequence {name} is not a letter or a gap; write X if it is unknown"
                    );
                    return Err(Fault::at(number, problem));
                }
                record.letters.push(c as u8);
            }
        }
    }
    // A star may end a sequence, or stand at its last position for a stop.
    let is_ended = |record: &Record| record.letters.last() == Some(&b'*');
    let plain = records.iter().find(|record| !is_ended(record)).map(|record| record.letters.len());
    for record in &mut records {
        if is_ended(record) && plain != Some(record.letters.len()) {
            record.letters.pop();
        }
        if record.letters.is_empty() {
            let name = quoted(record.name);
            return Err(Fault::at(
                record.line,
                format!("sequence {name} has no letters; add them, or delete this line"),
            ));
        }
    }
    if records.is_empty() {
        Err(Fault::new("the alignment has no sequences; check that it was saved"))
    } else {
        Ok(records)
    }
}
