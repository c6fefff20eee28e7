//! The file of `--trace`, which a run writes beside that of `--output`.

use boltzkit::TracePoint;

use super::OutputFile;
use crate::failure::Result;

pub fn save_trace(file: &OutputFile, trace: &[TracePoint]) -> Result<()> {
    file.save(|out| {
        // The header is written apart, since a model that was enumerated has no points to derive it from.
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        table.write_record(["seconds", "sweep", "temperature", "current", "best", "acceptance"])?;
        trace.iter().try_for_each(|point| table.serialize(point))?;
        table.flush()
    })
}
