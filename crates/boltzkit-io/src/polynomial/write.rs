//! Writes clauses and products in their own formats, or restates them as a constrained model.

use boltzkit::constrained::{Expression, ModelBuilder, Operator, SoftWeight, decimal_sum};
use boltzkit::polynomial::{ClauseWeight, Literal, Polynomial};
use boltzkit::{Sense, Values};

use crate::formats::push;
use crate::model::ModelKind;

const OTHER_FORMATS: &str = "or convert to .lp, .mps or .qubo";

/// The model's own format, which holds all of it.
pub(crate) fn usual_kind(model: &Polynomial) -> ModelKind {
    if model.clause_weights().is_empty() { ModelKind::Products } else { ModelKind::Wcnf }
}

/// The text of a file of this `kind`, or why it cannot hold the model.
pub(crate) fn text(model: &Polynomial, kind: ModelKind) -> Result<String, String> {
    let weights = model.clause_weights();
    let has_products = model.products().len() + model.constants().len() > 0;
    match kind {
        ModelKind::Products if weights.is_empty() => products(model),
        ModelKind::Products => {
            Err(format!("a list of products cannot hold clauses; use .wcnf, {OTHER_FORMATS}"))
        }
        _ if has_products => {
            Err(format!("a file of clauses cannot hold products; use .hubo, {OTHER_FORMATS}"))
        }
        // A formula that is all hard, or all of one weight, keeps its best states.
        ModelKind::Cnf if !weights.iter().all(|&weight| weight == weights[0]) => {
            Err("a CNF file cannot hold weights that differ; end the name with .wcnf".into())
        }
        _ => Ok(clauses(model, kind == ModelKind::Wcnf)),
    }
}

/// What a file of this `kind` does not hold.
pub(crate) fn notes(model: &Polynomial, kind: ModelKind) -> Vec<String> {
    let first = usize::from(kind != ModelKind::Products);
    let renamed = (model.names().first_number() != Some(first))
        .then(|| format!("the variables are now numbered from {first}, in order"));
    let is_weighted = model.clause_weights().iter().any(|&weight| weight != ClauseWeight::Soft(1));
    let unweighted =
        (kind == ModelKind::Cnf && is_weighted).then(|| "each clause is now soft, with weight 1".into());
    renamed.into_iter().chain(unweighted).collect()
}

/// Weights are written in the form of 2022, which has no header.
fn clauses(model: &Polynomial, is_weighted: bool) -> String {
    let (weights, mut text, mut highest) = (model.clause_weights(), String::new(), 0);
    if !is_weighted {
        push(&mut text, format_args!("p cnf {} {}\n", model.len(), weights.len()));
    }
    for (index, weight) in weights.iter().enumerate() {
        match weight.soft() {
            _ if !is_weighted => {}
            Some(weight) => push(&mut text, format_args!("{weight} ")),
            None => text.push_str("h "),
        }
        for literal in model.clause(index) {
            highest = highest.max(literal.variable() + 1);
            push(
                &mut text,
                format_args!("{}{} ", if literal.is_on() { "" } else { "-" }, literal.variable() + 1),
            );
        }
        text.push_str("0\n");
    }
    // Only a clause can tell of a last variable that no other has.
    if is_weighted && highest < model.len() {
        push(&mut text, format_args!("1 {0} -{0} 0\n", model.len()));
    }
    text
}

fn products(model: &Polynomial) -> Result<String, String> {
    let is_spin = model.values() == Values::Spin;
    let mut text = format!("# vartype={}\n", if is_spin { "SPIN" } else { "BINARY" });
    if model.sense() == Sense::Maximize {
        text.push_str("# boltzkit: sense=max\n");
    }
    let mut count = 0;
    for product in model.products() {
        if product.is_of_spins != is_spin || !(is_spin || product.literals.iter().all(|each| each.is_on())) {
            return Err(format!(
                "a list of products holds only bits or only spins; leave the others out, {OTHER_FORMATS}"
            ));
        }
        for literal in product.literals {
            count = count.max(literal.variable() + 1);
            push(&mut text, format_args!("{} ", literal.variable()));
        }
        push(&mut text, format_args!("{}\n", product.weight));
    }
    if count < model.len() {
        push(&mut text, format_args!("{} 0\n", model.len() - 1));
    }
    model.constants().iter().for_each(|constant| push(&mut text, format_args!("{constant}\n")));
    // A file with no terms would be refused as cut short.
    if model.names().is_empty() && model.constants().is_empty() {
        text.push_str("0\n");
    }
    Ok(text)
}

/// The same variables and objective, with a row for each hard clause. A soft clause of up to
/// `longest_product` literals is a term of the objective, and any other is a soft rule.
pub(crate) fn builder_of(model: &Polynomial, longest_product: usize) -> ModelBuilder {
    let (mut builder, is_spin) = (ModelBuilder::default(), model.values() == Values::Spin);
    model.names().iter().for_each(|name| _ = if is_spin { builder.spin(name) } else { builder.binary(name) });
    let affine = |variable: usize, factor: f64, constant: f64| Expression {
        constant,
        ..Expression::linear([(variable, factor)])
    };
    let bit = |literal: Literal| match (is_spin, literal.is_on()) {
        (true, is_on) => affine(literal.variable(), if is_on { 0.5 } else { -0.5 }, 0.5),
        (false, true) => affine(literal.variable(), 1.0, 0.0),
        (false, false) => affine(literal.variable(), -1.0, 1.0),
    };
    let spin =
        |literal: Literal| affine(literal.variable(), 2.0 - f64::from(is_spin), f64::from(is_spin) - 1.0);
    let mut objective = Expression::default().plus_constants(model.constants().iter().copied());
    let mut add_product = |builder: &mut ModelBuilder, weight: f64, factors: Vec<Expression>| {
        let is_plain = |factor: &Expression| factor.constant == 0.0 && factor.linear[0].1 == 1.0;
        match &factors[..] {
            _ if factors.iter().all(is_plain) => {
                objective.add_product(weight, factors.iter().map(|factor| factor.linear[0].0).collect());
            }
            [only] => objective.add(weight, only),
            _ => objective.add(weight, &builder.apply(Operator::Product, factors)),
        }
    };
    for product in model.products() {
        let factor = |&literal: &Literal| if product.is_of_spins { spin(literal) } else { bit(literal) };
        add_product(&mut builder, product.weight, product.literals.iter().map(factor).collect());
    }
    for (index, weight) in model.clause_weights().iter().enumerate() {
        let weight = weight.soft().map_or(f64::INFINITY, |weight| weight as f64);
        if weight.is_finite() && model.clause(index).count() <= longest_product {
            add_product(&mut builder, weight, model.clause(index).map(|literal| bit(!literal)).collect());
        } else if weight > 0.0 {
            let bits = Vec::from_iter(model.clause(index).map(bit));
            let holding = Expression::linear(bits.iter().map(|bit| bit.linear[0]));
            let least = 1.0 - decimal_sum(bits.iter().map(|bit| bit.constant));
            builder.soft(
                format!("clause{}", index + 1),
                holding,
                least..=f64::INFINITY,
                SoftWeight::Linear(weight),
            );
        }
    }
    builder.objective(model.sense(), objective.plus_constants([]));
    builder
}
