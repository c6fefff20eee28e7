//! The file of `--trace`, which a run writes beside that of `--output`.

use std::path::Path;

use boltzkit::TracePoint;

use super::{Extension, FileKind, OutputFile};
use crate::failure::{Failure, Result};

/// The file of `--trace`, refused now if it could not be written, or is an input or the `result`.
pub fn check_trace<Kind: Extension>(
    path: Option<&Path>,
    inputs: &[&Path],
    result: Option<&OutputFile<Kind>>,
) -> Result<Option<OutputFile>> {
    let trace = path.map(|path| OutputFile::check("trace", path, &[FileKind::Csv], inputs)).transpose()?;
    if result.zip(trace.as_ref()).is_some_and(|(result, trace)| result.is_same_as(trace)) {
        return Err(Failure::option("trace", "names the same file as --output; give each its own"));
    }
    Ok(trace)
}

pub fn save_trace(file: &OutputFile, trace: &[TracePoint]) -> Result<()> {
    file.save(|out| {
        // The header is written apart, since a model that was enumerated has no points to derive it from.
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        table.write_record(["seconds", "sweep", "temperature", "current", "best", "acceptance"])?;
        trace.iter().try_for_each(|point| table.serialize(point))?;
        table.flush()
    })
}
