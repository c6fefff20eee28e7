//! `boltzkit convert`: the same model in another format, and the way back from a QUBO's solution.

use std::io::Write;
use std::path::{Path, PathBuf};

use boltzkit::constrained::{self, Form};
use boltzkit_io::{Model, ModelFormat};
use boltzkit_report::{Describe, Record, Report};

use crate::ending::Ending;
use crate::failure::{Failure, Result};
use crate::inputs::Inputs;
use crate::invocation::Invocation;
use crate::model::{ModelFile, RouteArguments};
use crate::output::{
    self, FileKind, OutputFile, OutputPlan, OutputWriter, PageArgument, Reproducibility, describe, row,
};
use crate::search::write_facts;

/// Write a network, a constrained model, clauses or products in another format, or as a QUBO
#[derive(clap::Args)]
#[command(after_help = "Examples:
  boltzkit convert examples/petersen -o petersen.toml
  boltzkit convert examples/ring20.qubo -o - --to coo
  boltzkit convert examples/queens.lp -o queens.qubo
  boltzkit solve queens.qubo -o bits.csv
  boltzkit convert examples/queens.lp --decode bits.csv -o queens.csv")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// The file to write; `-` is standard output
    #[arg(short, long, value_name = "OTHER")]
    output: PathBuf,
    /// The format to write, named as for --format; by default the one that OTHER's extension stands for
    #[arg(long, value_name = "FORMAT")]
    to: Option<ModelFormat>,
    /// Replace products by helper variables in an LP or MPS file, for a solver that takes only linear models
    #[arg(long)]
    linear: bool,
    /// Turn this solution of the model's QUBO into the model's own variables, and write those as CSV or JSON
    #[arg(long, value_name = "SOLUTION", conflicts_with_all = ["to", "linear"])]
    decode: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgument,
}

pub fn run(arguments: Arguments, call: &Invocation) -> Result<Ending> {
    let Arguments { model: file, output: path, to, linear, decode, page } = arguments;
    let mut plan = page.plan(call, Inputs::new([&file.path].into_iter().chain(&decode))?, false)?;
    plan.claim("output", &path)?;
    let no_route = RouteArguments::default();
    let model = match file.read_any(&no_route, call)? {
        Model::Network(network) => Model::Network(file.adjust(network, &no_route)?),
        Model::Constrained(model) => Model::Constrained(file.adjust(model, &no_route)?),
        Model::Mixed(model) => Model::Mixed(file.adjust(model, &no_route)?),
        Model::Polynomial(model) => Model::Polynomial(file.adjust(model, &no_route)?),
        other => other,
    };
    if let Some(solution) = decode {
        let Some(model) = boltzkit_io::model_for_qubo(&model)? else {
            return Err(Failure::option(
                "decode",
                "needs the model of integers, clauses or products that the QUBO was made from",
            ));
        };
        let values = boltzkit_io::read_qubo_solution(file.solution(&solution), &model.to_qubo()?)?;
        return write_point(&model, &values, &path, plan);
    }
    let form = if linear { Form::Linear } else { Form::Quadratic };
    match boltzkit_io::write_model(&path, &model, &to.unwrap_or_default(), form).map_err(Failure::from) {
        Err(failure) if failure.is_closed_pipe() => {}
        notes => notes?.iter().for_each(|note| call.note("note", note)),
    }
    let (words, report): (_, &dyn Fn() -> Report) = match &model {
        Model::Network(network) => (describe(network).to_string(), &|| Report::of_network(network)),
        Model::Constrained(model) => (model.describe(model.sense()), &|| Report::of_model(model)),
        Model::Mixed(model) => (model.describe(model.sense()), &|| Report::of_model(model)),
        Model::Polynomial(model) => (model.describe(model.sense()), &|| Report::of_model(model)),
        other => unreachable!("{} is never written", other.noun()),
    };
    let mut writer = OutputWriter::begin(plan);
    writer.print(|_| Ok(()), |out| row(out, "model", words).and_then(|()| row(out, "saved", path.display())));
    Ok(writer.finish(Reproducibility::default(), || Ok(report().with_setting("saved as", path.display()))))
}

fn write_point(model: &constrained::Model, values: &[i64], path: &Path, plan: OutputPlan) -> Result<Ending> {
    let file = OutputFile::new("output", path.into(), &[FileKind::CSV, FileKind::JSON])?;
    let answer = model.evaluate(values)?;
    let record = Record::of_answer(model, model.sense(), &answer);
    file.save(|out| match file.kind {
        FileKind::JSON => output::json(out, &record),
        kind => out.write_all(&record.file(kind.0)),
    })?;
    let mut writer = OutputWriter::begin(plan);
    writer
        .print(|_| Ok(()), |out| write_facts(out, &record).and_then(|()| row(out, "saved", path.display())));
    let ending = writer.finish(Reproducibility::default(), || Ok(record.report()));
    Ok(ending.unless_infeasible(answer.feasible))
}
