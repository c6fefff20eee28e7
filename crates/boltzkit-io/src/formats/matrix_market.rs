//! Matrix Market files: coordinate or array; real, integer or pattern; with any symmetry.

use boltzkit::{Network, View};

use super::push_terms;
use super::square_matrix::{SquareMatrix, require_meaning};
use crate::directives::Directives;
use crate::error::{AtLine, Fault, Parsed, quoted};
use crate::format::agreed;
use crate::lines::MOST_TITLES;
use crate::lines::{Lines, Term, numbered_lines, starts_with_number};

struct Banner {
    array: bool,
    pattern: bool,
    /// Whether only one triangle is stored.
    symmetric: bool,
    /// Whether the other triangle has the opposite signs, and the diagonal is 0.
    skew: bool,
}

pub(crate) fn has_banner(text: &str) -> bool {
    top(text).any(is_banner)
}

/// The first lines, in which a title may stand above the banner.
fn top(text: &str) -> impl Iterator<Item = &str> {
    let top = &text[..text.floor_char_boundary(10_000)];
    numbered_lines(top).map(|line| line.1.trim()).filter(|line| !line.is_empty()).take(MOST_TITLES)
}

fn is_banner(line: &str) -> bool {
    let start = line.trim_start_matches('%').get(..12);
    start.is_some_and(|word| word.eq_ignore_ascii_case("MatrixMarket"))
}

fn banner(text: &str) -> Parsed<Banner> {
    let line = top(text).find(|line| is_banner(line)).or(top(text).next()).unwrap_or_default();
    let lower = line.to_lowercase();
    match lower.split_whitespace().collect::<Vec<_>>()[..] {
        [
            _,
            "matrix",
            layout @ ("coordinate" | "array"),
            field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry @ ("general" | "symmetric" | "skew-symmetric" | "hermitian"),
        ] if is_banner(line) && (layout, field) != ("array", "pattern") => Ok(Banner {
            array: layout == "array",
            pattern: field == "pattern",
            symmetric: symmetry != "general",
            skew: symmetry == "skew-symmetric",
        }),
        _ => Err(Fault::at(
            1,
            format!(
                "{} is not the banner of a real matrix; start with one such as \
                 `%%MatrixMarket matrix coordinate real general`",
                quoted(line)
            ),
        )),
    }
}

pub(crate) fn read(text: &str, meaning: Option<View>) -> Parsed<Network> {
    let banner = banner(text)?;
    let mut lines = Lines::new(text);
    lines.skip_title(starts_with_number)?;
    let (size, promised) = sizes(&mut lines, &banner)?;
    let view = require_meaning(agreed(lines.directives.meaning, meaning)?)?;
    let mut square = SquareMatrix::new(view, size).at_line(lines.number)?;
    let first_row = |column: usize| if banner.symmetric { column + usize::from(banner.skew) } else { 0 };
    let mut places = (0..size).flat_map(|j| (first_row(j)..size).map(move |i| (i, j)));
    let (mut found, mut upper) = (0, None);
    while let Some(term) = entry(&mut lines, &banner)? {
        found += 1;
        let (i, j) = if banner.array {
            let Some(place) = places.next() else { continue };
            place
        } else {
            (lines.locate(term.i, 1, size)?, lines.locate(term.j, 1, size)?)
        };
        if banner.symmetric && i != j && *upper.get_or_insert(i < j) != (i < j) {
            return Err(lines.fault(
                "there are entries on both sides of the diagonal, but a symmetric file lists one side; \
                 keep the lower one, or write `general` in the banner",
            ));
        }
        if banner.skew && i == j && term.value != 0.0 {
            return Err(lines
                .fault("a skew-symmetric matrix has zeros on its diagonal; write `general` in the banner"));
        } else if banner.skew {
            square.add(j, i, -term.value).at_line(lines.number)?;
        }
        let add =
            if banner.symmetric && !banner.skew { SquareMatrix::add_mirrored } else { SquareMatrix::add };
        add(&mut square, i, j, term.value).at_line(lines.number)?;
    }
    lines.check_count(found, promised, "entries")?;
    lines.finish(square.finish(|index| (index + 1).to_string())?, 1)
}

/// The number of variables and of entries.
fn sizes(lines: &mut Lines, banner: &Banner) -> Parsed<(usize, usize)> {
    let fields = if banner.array {
        lines.fields("the numbers of rows and columns")?.map(|[rows, columns]| [rows, columns, "0"])
    } else {
        lines.fields("the numbers of rows, columns and entries")?
    };
    let [rows, columns, listed] =
        fields.ok_or_else(|| lines.fault("the file ends before the matrix's size; copy it again"))?;
    let (rows, columns) = (lines.whole(rows)?, lines.whole(columns)?);
    if rows != columns {
        return Err(lines.fault(format!("the matrix is {rows} by {columns}; a model needs a square one")));
    }
    let entries = match (banner.array, banner.symmetric) {
        (false, _) => lines.whole(listed)?,
        (true, false) => rows.saturating_mul(rows),
        (true, true) if banner.skew => rows.saturating_mul(rows.saturating_sub(1)) / 2,
        (true, true) => rows.saturating_mul(rows.saturating_add(1)) / 2,
    };
    Ok((rows, entries))
}

/// The next entry. An array's has no indices.
fn entry(lines: &mut Lines, banner: &Banner) -> Parsed<Option<Term>> {
    if banner.array {
        let Some([value]) = lines.fields("one value")? else { return Ok(None) };
        Ok(Some(Term { i: 0, j: 0, value: lines.real(value)? }))
    } else if banner.pattern {
        let Some([i, j]) = lines.fields("two indices")? else { return Ok(None) };
        Ok(Some(Term { i: lines.whole(i)?, j: lines.whole(j)?, value: 1.0 }))
    } else {
        lines.term()
    }
}

/// A QUBO is written as an upper triangle, and the others as symmetric matrices.
pub(crate) fn write(network: &Network) -> String {
    let symmetric = network.view() != View::Qubo;
    let (size, entries, comment) = (network.len(), network.terms().count(), Directives::comment(network));
    let symmetry = if symmetric { "symmetric" } else { "general" };
    let mut text =
        format!("%%MatrixMarket matrix coordinate real {symmetry}\n% {comment}\n{size} {size} {entries}\n");
    let terms = network.terms().map(|(i, j, value)| if symmetric { (j, i, value) } else { (i, j, value) });
    push_terms(&mut text, terms, 1);
    text
}
