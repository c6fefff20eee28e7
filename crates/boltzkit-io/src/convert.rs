//! Writes a network, a constrained model or a polynomial in any format that can hold it, and reads a QUBO's solution back.

use std::borrow::Cow;
use std::path::Path;

use boltzkit::constrained::{self, Form, PenaltyQubo};
use boltzkit::{Names, Sense, Values};

use crate::answers::state::read_state;
use crate::constrained::write;
use crate::error::{Error, Result};
use crate::format::{Format, ending};
use crate::input::Source;
use crate::model::{Model, ModelFormat, ModelKind};
use crate::polynomial;
use crate::write::{write_network, write_packed};

impl ModelFormat {
    /// The format of a file that is to be written, unless it is one of a network's.
    fn written_kind(&self, path: &Path, model: &Model) -> Option<ModelKind> {
        let ending = ending(&path.to_string_lossy());
        let by_default = match model {
            _ if !ending.is_empty() => None,
            Model::Network(_) => None,
            Model::Polynomial(model) => Some(polynomial::write::usual_kind(model)),
            _ => Some(ModelKind::Lp),
        };
        let by_ending =
            ModelKind::named(&ending).or(by_default).filter(|_| self.network == Format::default());
        self.kind.or(by_ending)
    }
}

/// The model of integers whose QUBO [`write_model`] writes, if there is one.
pub fn model_for_qubo(model: &Model) -> boltzkit::Result<Option<Cow<'_, constrained::Model>>> {
    Ok(match model {
        Model::Constrained(model) => Some(Cow::Borrowed(model)),
        Model::Polynomial(model) => {
            Some(Cow::Owned(polynomial::write::builder_of(model, usize::MAX).build()?))
        }
        _ => None,
    })
}

/// Writes `model` atomically, and returns notes on what had to change.
///
/// The path's ending gives the format unless `format` does, and `.gz` compresses. An LP or MPS file has
/// products where `form` allows them. In a network's format, a constrained model or a polynomial becomes its
/// [QUBO](constrained::Model::to_qubo).
pub fn write_model(path: &Path, model: &Model, format: &ModelFormat, form: Form) -> Result<Vec<String>> {
    let refusal = |problem: String| Error::Format(format!("cannot write {}: {problem}", path.display()));
    let kind = format.written_kind(path, model);
    if form == Form::Linear && !matches!(kind, Some(ModelKind::Lp | ModelKind::Mps)) {
        return Err(refusal(
            "only LP and MPS files can be made linear; end the name with .lp or .mps".into(),
        ));
    }
    if kind.is_none()
        && let Some(model) = model_for_qubo(model).map_err(|error| refusal(error.to_string()))?
    {
        let qubo = model.to_qubo().map_err(|error| refusal(error.to_string()))?;
        let notes = write_network(path, &qubo.network, &format.network)?;
        return Ok(qubo_notes(&model, &qubo).into_iter().chain(notes).collect());
    }
    let builder = match (model, kind) {
        (Model::Tour(_) | Model::Vehicles(_) | Model::Assignment(_), _) => {
            let problem = "those are only read; use `solve` or `evaluate`";
            return Err(refusal(format!("the model is {}, and {problem}", model.noun())));
        }
        (Model::Network(network), None) => return write_network(path, network, &format.network),
        (_, None) => {
            return Err(refusal(
                "only LP and MPS files hold real variables; end the name with .lp or .mps".into(),
            ));
        }
        (Model::Polynomial(model), Some(kind @ (ModelKind::Cnf | ModelKind::Wcnf | ModelKind::Products))) => {
            write_packed(path, polynomial::write::text(model, kind).map_err(refusal)?.into_bytes())?;
            return Ok(polynomial::write::notes(model, kind));
        }
        (_, Some(kind)) if !matches!(kind, ModelKind::Lp | ModelKind::Mps) => {
            let problem = "is not written in that format; give lp, mps or a network's format";
            return Err(refusal(format!("{} {problem}", model.noun())));
        }
        (Model::Network(network), _) => write::builder_of(network),
        (Model::Constrained(model), _) => model.to_builder(),
        (Model::Mixed(model), _) => model.to_builder(),
        // Rows keep a model of clauses linear.
        (Model::Polynomial(model), _) => polynomial::write::builder_of(model, 1),
    };
    let (text, mut notes) = write::text(builder, form, kind == Some(ModelKind::Lp))
        .map_err(|error| refusal(error.to_string()))?;
    if matches!(model, Model::Network(network) if network.values() == Values::Spin) {
        notes.push("each spin is now a bit, which is 0 for -1".into());
    }
    write_packed(path, text.into_bytes())?;
    Ok(notes)
}

fn qubo_notes(model: &constrained::Model, PenaltyQubo { network, penalty, .. }: &PenaltyQubo) -> Vec<String> {
    let (bits, variables) = (network.len(), model.names().len());
    let mut notes = vec![format!(
        "the model is now a QUBO, with {bits} bits for its {variables} variables; decode a solution to get those back"
    )];
    notes.extend((*penalty > 0.0).then(|| format!("breaking a row costs {penalty} or more")));
    notes.extend(
        (model.sense() == Sense::Maximize)
            .then(|| "the objective was negated, since a QUBO is minimised".into()),
    );
    notes
}

/// Reads a solution of `qubo`, and returns the values of the variables of the model that it was made from.
///
/// The bits may have their own names, or the numbers from 0 or 1 that a format gave them.
pub fn read_qubo_solution<'a>(file: impl Into<Source<'a>>, qubo: &PenaltyQubo) -> Result<Vec<i64>> {
    let (file, size) = (file.into(), qubo.network.len());
    let namings = [qubo.network.names().clone(), Names::numbered(0, size), Names::numbered(1, size)];
    let state = read_state(file, &namings, Values::Binary)?;
    Ok(qubo.decode(&state).expect("a state that was read has a value for each bit"))
}
