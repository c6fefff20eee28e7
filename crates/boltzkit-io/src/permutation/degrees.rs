//! Latitudes and longitudes as people write them, with signs, letters or a column for the hemisphere.

use crate::error::{Parsed, quoted};
use crate::headings::{Axis, is_among, mentions, words_of};
use crate::names::folded;
use crate::table::Row;

/// The positive and the negative hemisphere of a latitude, and of a longitude.
const HEMISPHERES: [[&str; 2]; 2] =
    [["n north 北 北纬", "s south 南 南纬"], ["e east 东 东经", "w west 西 西经"]];
const HEMISPHERE_HEADINGS: &str = "ns ew n s e w hemisphere hemi hem dir direction ref 半球";

/// Whether a cell names the negative hemisphere of `axis`, if it names one at all.
fn is_negative(cell: &str, axis: usize) -> Option<bool> {
    HEMISPHERES[axis].iter().position(|words| is_among(&folded(cell), words)).map(|side| side == 1)
}

/// The columns that hold the hemisphere of the latitude and of the longitude.
pub(super) fn hemisphere_columns(header: Row, first: Row, angles: &[usize]) -> Parsed<[Option<usize>; 2]> {
    let others = || (0..header.len()).filter(|column| !angles.contains(column));
    let is_part = |heading: &str| {
        Axis::of_heading(heading).is_some_and(|(_, rest)| is_among(&rest, "min minute minutes 分"))
    };
    if let Some(column) = others().find(|&column| is_part(&header.text(column))) {
        return Err(header.fault(format!(
            "{} holds the minutes of an angle; give each angle in one column, as 48.85 or 48°51′N",
            quoted(&header.text(column))
        )));
    }
    let found = [0, 1].map(|axis| {
        let candidates = others().filter(|&column| is_negative(&first.text(column), axis).is_some());
        candidates.min_by_key(|&column| {
            (!mentions(&header.text(column), HEMISPHERE_HEADINGS), column.abs_diff(angles[axis]))
        })
    });
    // One such column under a heading like `region` is no hemisphere.
    let is_plain = |&column: &usize| {
        let heading = header.text(column);
        words_of(&heading).is_empty() || mentions(&heading, HEMISPHERE_HEADINGS) || !found.contains(&None)
    };
    Ok(found.map(|column| column.filter(is_plain)))
}

/// The angle in a cell, in degrees. `axis` is 0 for a latitude and 1 for a longitude.
pub(super) fn read(row: Row, column: usize, axis: usize, hemisphere: Option<usize>) -> Parsed<Option<f64>> {
    let angle = written_out(&row.text(column), ["NS", "EW"][axis]);
    let angle = angle.map_or_else(|| row.value(column), |angle| Ok(Some(angle)))?;
    let (Some(degrees), Some(side)) = (angle, hemisphere) else { return Ok(angle) };
    match is_negative(&row.text(side), axis) {
        Some(true) => Ok(Some(-degrees.abs())),
        Some(false) if degrees >= 0.0 => Ok(angle),
        _ => Err(row.fault(format!(
            "{} in column {} is not the hemisphere of {degrees}; write {}",
            quoted(&row.text(side)),
            row.column_number(side),
            ["N or S", "E or W"][axis]
        ))),
    }
}

/// Degrees that are written like `48.85° N` or `48°51′24″N`. `sides` are the letters for + and −.
fn written_out(text: &str, sides: &str) -> Option<f64> {
    let is_side = |c: char| sides.contains(c.to_ascii_uppercase());
    let is_mark = |c: char| c.is_whitespace() || "°º′″'\"’”".contains(c);
    let side = text.chars().next().filter(|&c| is_side(c)).or(text.chars().last().filter(|&c| is_side(c)));
    if side.is_none() && !text.contains(['°', 'º']) {
        return None;
    }
    let bare = text.trim_matches(is_side).replace('−', "-").replace(',', ".");
    let (is_negative, bare) =
        bare.strip_prefix('-').filter(|_| side.is_none()).map_or((false, &*bare), |rest| (true, rest));
    let parts = bare.split(is_mark).filter(|part| !part.is_empty()).map(|part| part.parse().ok());
    let parts: Vec<f64> = parts.collect::<Option<_>>()?;
    let fits = |(at, part): (usize, &f64)| at < 3 && (0.0..if at == 0 { 361.0 } else { 60.0 }).contains(part);
    let degrees: f64 =
        parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, per_degree)| part / per_degree).sum();
    let is_negative = is_negative || side.is_some_and(|side| sides.ends_with(side.to_ascii_uppercase()));
    (!parts.is_empty() && parts.iter().enumerate().all(fits)).then_some(if is_negative {
        -degrees
    } else {
        degrees
    })
}
