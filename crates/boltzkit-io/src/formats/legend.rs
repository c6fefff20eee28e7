//! The network file's keys that say what the visible units stand for.

use boltzkit::{Category, Error, Network, Result};
use serde::Deserialize;
use toml::Value;

use super::network::Unit;
use super::push;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CategoryEntry {
    column: String,
    levels: Vec<String>,
    units: Vec<Unit>,
}

pub(super) fn categories(entries: &[CategoryEntry], network: &Network) -> Result<Vec<Category>> {
    let visible: Vec<usize> = network.visible_units().collect();
    let place = |unit: &Unit| {
        let hidden = |_| Error::Model(format!("`{}` is hidden; a category needs visible units", unit.name()));
        visible.binary_search(&network.names().index_of(&unit.name())?).map_err(hidden)
    };
    let category = |CategoryEntry { column, levels, units }: &CategoryEntry| {
        let units = units.iter().map(place).collect::<Result<_>>()?;
        Ok(Category { column: column.clone(), levels: levels.clone(), units })
    };
    entries.iter().map(category).collect()
}

pub(super) fn patterns(texts: &[String]) -> Option<Vec<Vec<bool>>> {
    let bit = |digit: char| digit.to_digit(2).map(|bit| bit == 1);
    texts.iter().map(|text| text.chars().map(bit).collect()).collect()
}

/// `units` is each of the network's units as the file names it.
pub(super) fn write(text: &mut String, network: &Network, units: &[String]) {
    let (legend, visible) = (network.legend(), network.visible_units().collect::<Vec<_>>());
    if let Some((width, height)) = legend.picture {
        push(text, format_args!("picture = [{width}, {height}]\n"));
    }
    let categories = legend.categories.iter().map(|category| {
        let (column, levels) = (Value::from(category.column.as_str()), Value::from(category.levels.clone()));
        let own: Vec<&str> = category.units.iter().map(|&unit| units[visible[unit]].as_str()).collect();
        format!("  {{ column = {column}, levels = {levels}, units = [{}] }},\n", own.join(", "))
    });
    let patterns = legend.patterns.iter().map(|pattern| {
        format!("  \"{}\",\n", pattern.iter().map(|&on| if on { '1' } else { '0' }).collect::<String>())
    });
    for (key, lines) in [("categories", categories.collect::<String>()), ("patterns", patterns.collect())] {
        if !lines.is_empty() {
            push(text, format_args!("{key} = [\n{lines}]\n"));
        }
    }
}
