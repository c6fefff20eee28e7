//! Decides a machine's units and links from the data and the options.

use super::{Rule, Topology, TrainOptions};
use crate::error::require;
use crate::learn::Data;
use crate::learn::data::check_size;
use crate::learn::shape::{Architecture, UnitLabels};
use crate::{Error, Names, Result, Role};

pub(in crate::learn) fn shape(data: &Data, options: &TrainOptions) -> Result<Architecture> {
    let mut labels = match &options.start {
        Some(start) => UnitLabels::of(start),
        None => fresh(data, options.hidden.unwrap_or(0))?,
    };
    check_size(labels.roles.len())?;
    let visible: Vec<usize> =
        (0..labels.roles.len()).filter(|&unit| labels.roles[unit] != Role::Hidden).collect();
    let hidden = labels.roles.len() - visible.len();
    data.check_usable(visible.len())?;
    let problem = format_args!("must be {hidden}, as in the model to start from; leave it out");
    require(options.hidden.is_none_or(|count| count == hidden), "hidden", problem)?;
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
        let find = |name: &String| labels.names.index_of(name).map_err(|error| refusal("links", error));
        let pairs = links.iter().map(|(a, b)| Ok((find(a)?, find(b)?))).collect::<Result<Vec<_>>>()?;
        require(pairs.iter().all(|(i, j)| i != j), "links", "joins a unit to itself; leave that link out")?;
        return Architecture::new(labels, pairs);
    }
    // A fully visible start may lack links only because a penalty removed them.
    let keeps_links = options.topology.is_none() && (hidden > 0 || options.rule != Rule::Auto);
    if let Some(start) = options.start.as_ref().filter(|start| keeps_links && start.link_count() > 0) {
        return Architecture::new(labels, start.links().map(|(i, j, _)| (i, j)));
    }
    let topology = options.topology.unwrap_or(if hidden > 0 { Topology::Restricted } else { Topology::Full });
    require(
        topology == Topology::Full || hidden > 0,
        "topology",
        "can be restricted only with hidden units",
    )?;
    let is_linked = |&(i, j): &(usize, usize)| match topology {
        Topology::Restricted => (roles[i] == Role::Hidden) != (roles[j] == Role::Hidden),
        Topology::Full => roles[i] != Role::Input || roles[j] != Role::Input,
    };
    let pairs = (0..roles.len()).flat_map(|i| (i + 1..roles.len()).map(move |j| (i, j)));
    Architecture::new(labels, pairs.filter(is_linked))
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

/// The units that `names` stand for. A category's name stands for all of its units.
fn columns(labels: &UnitLabels, visible: &[usize], names: &[String]) -> Result<Vec<usize>> {
    let mut units = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        match labels.legend.categories.iter().find(|category| category.column == name) {
            Some(category) => units.extend(category.units.iter().map(|&unit| visible[unit])),
            None => units.push(labels.names.index_of(name).map_err(|error| refusal("outputs", error))?),
        }
    }
    require(units.iter().all(|unit| visible.contains(unit)), "outputs", "names a hidden unit; name columns")?;
    Ok(units)
}
