//! The subcommands that learn from data or use what was learned, and what they share.

pub mod memorize;
pub mod recall;
pub mod score;
pub mod train;

use std::path::{Path, PathBuf};

use boltzkit::Network;
use boltzkit_io::{DataColumns, DataOptions, Dataset, Format};

use crate::failure::{Failure, Result};
use crate::invocation::Invocation;
use crate::output::{FileKind, OutputFile};

/// The formats that hold all of a learned network.
const MODEL_FILES: &[FileKind] = &[FileKind::TOML, FileKind::SAFETENSORS];

fn read_model(path: &Path) -> Result<Network> {
    Ok(boltzkit_io::read_network(path, &Format::default())?)
}

/// Reads the model of a command that takes `data` after it, and says so if the two seem swapped.
fn read_model_before(path: &Path, data: &[PathBuf]) -> Result<Network> {
    let is_model = |path: &Path| MODEL_FILES.iter().any(|kind| kind.suits(path));
    match data.last().filter(|last| is_model(last) && !is_model(path)) {
        Some(model) => Err(Failure::Message(format!("{} is a model; name it first", model.display()))),
        None => read_model(path),
    }
}

/// Reads rows, and keeps for the summary what was guessed or left out.
fn read_rows(
    call: &Invocation,
    paths: &[PathBuf],
    options: &DataOptions,
    columns: DataColumns,
) -> Result<Dataset> {
    let mut rows = Dataset::read(paths, options, columns)?;
    call.keep_input_notes(std::mem::take(&mut rows.notes));
    Ok(rows)
}

fn save_model(file: &OutputFile, network: &Network) -> Result<()> {
    Ok(boltzkit_io::write_network(&file.path, network, &file.kind.0.parse()?).map(drop)?)
}
