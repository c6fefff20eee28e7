//! What a square matrix means as a model, whatever file it came from.

use boltzkit::{Network, NetworkBuilder, View};

use crate::error::{Fault, Parsed};
use crate::format::ASK_MEANING;

type Entry = (u32, u32, f64);

/// Collects a matrix's entries. A QUBO is xᵀQx, whole. Other models take each pair once, from one
/// triangle or from a symmetric matrix.
pub(super) struct SquareMatrix {
    view: View,
    builder: NetworkBuilder,
    /// The entries above and below the diagonal, each with its smaller index first.
    upper: Vec<Entry>,
    lower: Vec<Entry>,
}

pub(super) fn require_meaning(meaning: Option<View>) -> Parsed<View> {
    meaning.ok_or_else(|| {
        let choices = format!("{ASK_MEANING}, or --format distances for a tour");
        Fault::new(format!("a matrix does not say what kind of model it is; {choices}"))
    })
}

/// Whether two mirrored entries differ by no more than rounding.
pub(super) fn mirrors(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().max(b.abs())
}

impl SquareMatrix {
    pub fn new(view: View, size: usize) -> boltzkit::Result<Self> {
        Ok(Self { view, builder: NetworkBuilder::new(view, size)?, upper: Vec::new(), lower: Vec::new() })
    }

    /// Adds to the entry in row `i` and column `j`, both within the size.
    pub fn add(&mut self, i: usize, j: usize, value: f64) -> boltzkit::Result<()> {
        if value == 0.0 {
            return Ok(());
        }
        if i == j && self.view == View::MaxCut {
            return Err(boltzkit::Error::Model(format!(
                "the diagonal has the entry {value}, but a graph's weight matrix has zeros there; \
                 clear the diagonal, or use --format qubo or --format ising"
            )));
        }
        // The builder refuses an oversized value, and the caller still knows its line.
        if i == j || self.view == View::Qubo || value.abs() > boltzkit::limits::COEFFICIENT {
            self.builder.add(i, j, value)?;
        } else if i < j {
            self.upper.push((i as u32, j as u32, value));
        } else {
            self.lower.push((j as u32, i as u32, value));
        }
        Ok(())
    }

    /// Adds an entry that stands for its mirror image too.
    pub fn add_mirrored(&mut self, i: usize, j: usize, value: f64) -> boltzkit::Result<()> {
        if i == j {
            return self.add(i, j, value);
        }
        self.builder.add(i, j, if self.view == View::Qubo { 2.0 * value } else { value }).map(drop)
    }

    /// `label` names a row or a column in the message for an asymmetric matrix.
    pub fn finish(mut self, label: impl Fn(usize) -> String) -> Parsed<NetworkBuilder> {
        let (upper, lower) = (merged(self.upper), merged(self.lower));
        if let Some((i, j, above, below)) = first_difference(&upper, &lower) {
            let (i, j) = (label(i as usize), label(j as usize));
            return Err(Fault::new(format!(
                "row {i}, column {j} is {above}, but row {j}, column {i} is {below}; \
                 make the matrix symmetric, or fill only one triangle"
            )));
        }
        for (i, j, value) in if upper.is_empty() { lower } else { upper } {
            self.builder.add(i as usize, j as usize, value)?;
        }
        Ok(self.builder)
    }
}

/// The entries in order, with repeats added.
fn merged(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_by_key(|&(i, j, _)| (i, j));
    entries.dedup_by(|next, kept| {
        let repeats = (next.0, next.1) == (kept.0, kept.1);
        kept.2 += if repeats { next.2 } else { 0.0 };
        repeats
    });
    entries.retain(|entry| entry.2 != 0.0);
    entries
}

/// The first pair on which two filled triangles disagree, with its value in each.
fn first_difference(upper: &[Entry], lower: &[Entry]) -> Option<(u32, u32, f64, f64)> {
    if upper.is_empty() || lower.is_empty() {
        return None;
    }
    (0..upper.len().max(lower.len())).find_map(|at| {
        let sides = [upper.get(at), lower.get(at)];
        let (i, j) = sides.iter().flatten().map(|entry| (entry.0, entry.1)).min()?;
        let [above, below] = sides.map(|side| side.filter(|e| (e.0, e.1) == (i, j)).map_or(0.0, |e| e.2));
        (!mirrors(above, below)).then_some((i, j, above, below))
    })
}

/// The matrix that reads back as `network`, row by row.
pub(crate) fn dense(network: &Network) -> Parsed<Vec<f64>> {
    let size = network.len();
    if size.saturating_mul(size) > boltzkit::limits::CELLS {
        return Err(Fault::new(format!(
            "a full matrix of {size} variables is too large; write an .mtx file"
        )));
    }
    let mut values = vec![0.0; size * size];
    for (i, j, value) in network.terms() {
        values[i * size + j] = value;
        if network.view() != View::Qubo {
            values[j * size + i] = value;
        }
    }
    Ok(values)
}
