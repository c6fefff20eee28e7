//! Decides a machine's units and links from the data and the options.

use super::{Rule, Topology, TrainOptions};
use crate::error::require;
use crate::learn::Data;
use crate::learn::data::check_size;
use crate::learn::graph::HIDDEN;
use crate::learn::shape::{Architecture, UnitLabels};
use crate::{Error, Names, Result, Role};

type Links<'a> = &'a mut dyn Iterator<Item = (usize, usize)>;

pub(in crate::learn) fn shape(data: &Data, options: &TrainOptions) -> Result<Architecture> {
    let shape = shape_by(data, options, |labels, links| Architecture::new(labels, links))?;
    let (legend, teaches) = (&shape.labels.legend, options.rule != Rule::Auto);
    require(
        !(teaches && legend.has_levels()),
        "rule",
        "teaches only on columns of two values; leave it out",
    )?;
    let holds_levels = options.hold_thresholds && !legend.scales.is_empty();
    require(!holds_levels, "hold-thresholds", "cannot hold the levels of ordered columns; leave it out")?;
    if legend.has_classes {
        options.check_for_classes()?;
        require(!shape.graph.is_conditional(), "outputs", "needs `joint` beside `classes`")?;
        let hidden = shape.graph.layer(HIDDEN);
        let is_mixture = shape.graph.weights().all(|(_, j, _)| hidden.contains(&j));
        require(is_mixture && !hidden.is_empty(), "start", "must link its classes, and nothing else")?;
    }
    Ok(shape)
}

/// The shape of a memory, in which each unit is a bit of its own.
pub(in crate::learn) fn shape_of_free_bits(data: &Data, options: &TrainOptions) -> Result<Architecture> {
    if let Some(scale) = data.legend().scales.first() {
        let name = data.names().get(scale.unit);
        return Err(Error::State(format!(
            "column `{name}` has ordered values, and a memory holds bits; say above which number it is on \
             with --threshold {name}=NUMBER, or name it in --categorical or --ignore"
        )));
    }
    shape_by(data, options, |labels, links| Architecture::of_free_bits(labels, links))
}

fn shape_by(
    data: &Data,
    options: &TrainOptions,
    make: fn(UnitLabels, Links) -> Result<Architecture>,
) -> Result<Architecture> {
    let layers = options.hidden_layers();
    let asked = layers.as_ref().map(|layers| layers.iter().copied().fold(0, usize::saturating_add));
    let mut labels = match &options.start {
        Some(start) => UnitLabels::of(start),
        None => fresh(data, asked.unwrap_or(0))?,
    };
    let lacks_classes = options.classes.is_some() && options.start.is_some() && !labels.legend.has_classes;
    require(!lacks_classes, "classes", "is not what the model to start from has; leave it out")?;
    labels.legend.has_classes |= options.classes.is_some();
    check_size(labels.roles.len())?;
    let visible: Vec<usize> =
        (0..labels.roles.len()).filter(|&unit| labels.roles[unit] != Role::Hidden).collect();
    let hidden = labels.roles.len() - visible.len();
    data.check_usable(visible.len())?;
    let problem = format_args!("must be {hidden}, as in the model to start from; leave it out");
    require(asked.is_none_or(|count| count == hidden), "hidden", problem)?;
    if !options.outputs.is_empty() {
        let others = if options.joint { Role::Visible } else { Role::Input };
        let outputs = columns(&labels, &visible, &options.outputs)?;
        visible.iter().for_each(|&unit| labels.roles[unit] = others);
        outputs.into_iter().for_each(|unit| labels.roles[unit] = Role::Output);
    }
    // The patterns of a memory say nothing of a machine that has since learned from other rows.
    labels.legend.patterns.clear();
    if data.legend().reading != crate::Reading::default() {
        labels.legend.reading = data.legend().reading.clone();
    }
    let roles = labels.roles.clone();
    if let Some(links) = &options.links {
        let find =
            |name: &String| units_named(&labels, &visible, name).map_err(|error| refusal("links", error));
        let ends = links.iter().map(|(a, b)| Ok((find(a)?, find(b)?))).collect::<Result<Vec<_>>>()?;
        require(ends.iter().all(|(a, b)| a != b), "links", "joins a unit to itself; leave that link out")?;
        let pairs =
            ends.iter().flat_map(|(a, b)| a.iter().flat_map(move |&i| b.iter().map(move |&j| (i, j))));
        return make(labels, &mut pairs.filter(|(i, j)| i != j));
    }
    // A fully visible start may lack links only because a penalty removed them.
    let keeps_links = options.topology.is_none()
        && (hidden > 0 || options.rule != Rule::Auto)
        && !labels.legend.has_classes;
    if let Some(start) = options.start.as_ref().filter(|start| keeps_links && start.link_count() > 0) {
        return make(labels, &mut start.links().map(|(i, j, _)| (i, j)));
    }
    let topology = options.topology.unwrap_or(if hidden > 0 { Topology::Restricted } else { Topology::Full });
    require(
        topology == Topology::Full || hidden > 0,
        "topology",
        "can be restricted only with hidden units",
    )?;
    let layers = layers.unwrap_or(vec![hidden]);
    let mut hidden_depths = (1..).zip(&layers).flat_map(|(depth, &size)| std::iter::repeat_n(depth, size));
    let depth = |role: &Role| match role {
        Role::Hidden => hidden_depths.next().unwrap_or(1),
        Role::Output if roles.contains(&Role::Input) => layers.len() + 1,
        _ => 0,
    };
    let depths: Vec<usize> = roles.iter().map(depth).collect();
    let is_linked = |&(i, j): &(usize, usize)| match topology {
        Topology::Restricted => depths[i].abs_diff(depths[j]) == 1,
        Topology::Full => roles[i] != Role::Input || roles[j] != Role::Input,
    };
    let pairs = (0..roles.len()).flat_map(|i| (i + 1..roles.len()).map(move |j| (i, j)));
    make(labels, &mut pairs.filter(is_linked))
}

fn refusal(name: &'static str, error: Error) -> Error {
    Error::Option { name, problem: format!("names an unknown unit: {error}") }
}

fn fresh(data: &Data, hidden: usize) -> Result<UnitLabels> {
    check_size(data.width().saturating_add(hidden))?;
    let mut names = data.names().clone();
    if hidden > 0 {
        let mut stem = String::from("h");
        while (1..=hidden).any(|number| names.find(&format!("{stem}{number}")).is_some()) {
            stem.push('h');
        }
        let own = (1..=hidden).map(|number| format!("{stem}{number}").into());
        names = Names::listed(data.names().iter().chain(own))?;
    }
    let roles = [vec![Role::Visible; data.width()], vec![Role::Hidden; hidden]].concat();
    Ok(UnitLabels { names, roles, values: data.values(), temperature: 1.0, legend: data.legend().clone() })
}

/// The units that `name` stands for. A category's name stands for all of its units.
fn units_named(labels: &UnitLabels, visible: &[usize], name: &str) -> Result<Vec<usize>> {
    match labels.legend.categories.iter().find(|category| category.column == name) {
        Some(category) => Ok(category.units.iter().map(|&unit| visible[unit]).collect()),
        None => Ok(vec![labels.names.index_of(name)?]),
    }
}

fn columns(labels: &UnitLabels, visible: &[usize], names: &[String]) -> Result<Vec<usize>> {
    let mut units = Vec::new();
    for name in names {
        units.extend(units_named(labels, visible, name.trim()).map_err(|error| refusal("outputs", error))?);
    }
    require(units.iter().all(|unit| visible.contains(unit)), "outputs", "names a hidden unit; name columns")?;
    Ok(units)
}
