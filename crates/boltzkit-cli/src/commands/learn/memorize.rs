//! `boltzkit memorize`: a network in which some patterns are stable.

use std::io::{self, Write};
use std::path::PathBuf;

use boltzkit::learn::{Data, MemorizeOptions, Memory, memorize_with};
use boltzkit_io::{DataColumns, DataOptions};
use boltzkit_report::Report;
use boltzkit_report::words::{describe_data, describe_machine};

use super::{MODEL_FILES, read_rows, save_model};
use crate::ending::Ending;
use crate::failure::Result;
use crate::inputs::Inputs;
use crate::invocation::Invocation;
use crate::output::{self, OutputWriter, Outputs, Reproducibility, row};
use crate::watch::watched_saving;

const MOST_LISTED: usize = 40;

/// Store patterns, or pairs of inputs and outputs, in an associative memory
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("output", |output| output.required(true).value_name("MODEL").help("Save the memory as NAME.toml or NAME.safetensors")))]
#[command(after_help = "Example:\n  boltzkit memorize examples/letters -o letters.toml")]
pub struct Arguments {
    /// A table with a pattern in each row, or PNG pictures, or a folder of them
    #[arg(value_name = "PATTERNS", required = true)]
    patterns: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    options: MemorizeOptions,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(serde::Serialize)]
struct Record<'a> {
    patterns: usize,
    /// Counted from 1.
    unstable: &'a [usize],
    #[serde(flatten)]
    memory: &'a Memory,
}

pub fn run(arguments: Arguments, call: &Invocation) -> Result<Ending> {
    let Arguments { patterns, outputs, options, reading } = arguments;
    let plan = outputs.plan(call, Inputs::new(&patterns)?, MODEL_FILES)?;
    let patterns = read_rows(call, &patterns, &reading, DataColumns::Own)?.data;
    let (memory, ending) = watched_saving(call, plan.result.as_ref(), save_model, |hooks| {
        memorize_with(&patterns, &options, hooks)
    });
    let memory = memory?;

    let unstable: Vec<usize> = memory.unstable.iter().map(|row| row + 1).collect();
    let record = Record { patterns: patterns.len(), unstable: &unstable, memory: &memory };
    let mut writer = OutputWriter::begin(plan);
    writer.result(
        |file| save_model(file, &memory.network),
        |out| output::json(out, &record),
        |out, kept| write_summary(out, &patterns, &record).and_then(|()| kept.write(out)),
    );
    let repeat = Reproducibility { seed: Some(memory.seed), time: options.time, ending };
    Ok(writer.finish(repeat, || Ok(Report::of_memory(&patterns, &memory))))
}

fn write_summary(out: &mut impl Write, patterns: &Data, record: &Record) -> io::Result<()> {
    let Record { unstable, memory, .. } = record;
    row(out, "patterns", describe_data(patterns))?;
    row(out, "model", describe_machine(&memory.network))?;
    row(out, "stable", format_args!("{} of {}", patterns.len() - unstable.len(), patterns.len()))?;
    if !unstable.is_empty() {
        let listed: Vec<String> = unstable.iter().take(MOST_LISTED).map(usize::to_string).collect();
        let more = if unstable.len() > MOST_LISTED { " and more, which --json lists" } else { "" };
        row(out, "unstable", format_args!("{}{more}", listed.join(", ")))?;
    }
    row(out, "stopped", memory.stop)?;
    row(out, "seconds", format_args!("{:.3}", memory.seconds))
}
