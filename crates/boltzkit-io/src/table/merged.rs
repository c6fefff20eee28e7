//! Gives the value of a worksheet's merged range to each of its cells.

use calamine::Dimensions;

pub(super) struct MergedCells {
    /// The ranges that have not begun, the next one last.
    waiting: Vec<Dimensions>,
    /// The ranges that cover the current row, with their values.
    open: Vec<(Dimensions, String)>,
    is_below_header: bool,
}

impl MergedCells {
    pub fn new(mut ranges: Vec<Dimensions>) -> Self {
        ranges.sort_unstable_by_key(|range| std::cmp::Reverse(range.start));
        Self { waiting: ranges, open: Vec::new(), is_below_header: false }
    }

    /// Fills the merged cells of the row `down`. `spend` is told the bytes of each, and may refuse.
    pub fn fill<E>(
        &mut self,
        down: u32,
        row: &mut Vec<String>,
        mut spend: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.waiting.is_empty() && self.open.is_empty() {
            return Ok(());
        }
        self.open.retain(|(range, _)| range.end.0 >= down);
        let is_alone = self.open.is_empty() && row.iter().filter(|cell| !cell.is_empty()).count() < 2;
        while let Some(mut range) = self.waiting.pop_if(|range| range.start.0 <= down) {
            let value =
                row.get(range.start.1 as usize).filter(|cell| range.start.0 == down && !cell.is_empty());
            // A title, a note, or a heading over several others stays one cell, by which it is known.
            let is_caption = range.end.1 > range.start.1
                && (is_alone
                    || !self.is_below_header && value.is_some_and(|cell| cell.parse::<f64>().is_err()));
            if is_caption {
                range.end = range.start;
            }
            self.open.extend(value.map(|value| (range, value.clone())));
        }
        self.is_below_header |= !is_alone;
        for (range, value) in &self.open {
            for across in range.start.1 as usize..=range.end.1 as usize {
                spend(value.len() + size_of::<String>())?;
                row.resize(row.len().max(across + 1), String::new());
                row[across].clone_from(value);
            }
        }
        Ok(())
    }
}
