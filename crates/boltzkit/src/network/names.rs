//! What the variables are called.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::{Error, Result};

/// The names of a network's variables: consecutive numbers, or a list of distinct texts.
#[derive(Debug, Clone, PartialEq)]
pub struct Names(NameStorage);

#[derive(Debug, Clone, PartialEq)]
enum NameStorage {
    Numbered { first: usize, count: usize },
    Listed { names: Vec<String>, indices: HashMap<String, usize> },
}

/// A name for a message: short, and with its control characters spelt out for the terminal.
fn shown(name: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::new();
    for c in name.chars().take(LONGEST) {
        if c.is_control() { shown.extend(c.escape_debug()) } else { shown.push(c) }
    }
    shown + if name.chars().nth(LONGEST).is_some() { "…" } else { "" }
}

impl Names {
    /// `count` variables called `first`, `first + 1` and so on.
    pub fn numbered(first: usize, count: usize) -> Self {
        Self(NameStorage::Numbered { first, count })
    }

    /// Variables with these names. A repeated or blank name is refused.
    pub fn listed(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let mut indices = HashMap::with_capacity(names.len());
        for (index, name) in names.iter().enumerate() {
            if name.trim().is_empty() {
                return Err(Error::Model(format!("name {} is blank; give each variable a name", index + 1)));
            }
            if indices.insert(name.clone(), index).is_some() {
                let name = shown(name);
                return Err(Error::Model(format!(
                    "the name `{name}` is used twice; give each variable its own"
                )));
            }
        }
        Ok(Self(NameStorage::Listed { names, indices }))
    }

    /// How many variables there are.
    pub fn len(&self) -> usize {
        match &self.0 {
            NameStorage::Numbered { count, .. } => *count,
            NameStorage::Listed { names, .. } => names.len(),
        }
    }

    /// Whether there are no variables.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The first variable's number, if the variables are numbered and not named.
    pub fn first_number(&self) -> Option<usize> {
        match self.0 {
            NameStorage::Numbered { first, .. } => Some(first),
            NameStorage::Listed { .. } => None,
        }
    }

    /// The name of the variable at `index`, which must be below [`len`](Self::len).
    pub fn get(&self, index: usize) -> Cow<'_, str> {
        match &self.0 {
            NameStorage::Numbered { first, .. } => (first + index).to_string().into(),
            NameStorage::Listed { names, .. } => names[index].as_str().into(),
        }
    }

    /// All the names, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The index of the variable called `name`, if there is one.
    pub fn find(&self, name: &str) -> Option<usize> {
        match &self.0 {
            NameStorage::Numbered { first, count } => {
                name.parse::<usize>().ok()?.checked_sub(*first).filter(|index| index < count)
            }
            NameStorage::Listed { indices, .. } => indices.get(name).copied(),
        }
    }

    /// Like [`find`](Self::find), with an error that suggests the nearest name.
    pub fn index_of(&self, name: &str) -> Result<usize> {
        let unknown = || Error::State(format!("there is no variable `{}`; {}", shown(name), self.hint(name)));
        self.find(name).ok_or_else(unknown)
    }

    /// What to tell someone who typed an unknown `name`: the nearest one, or the range of numbers.
    pub fn hint(&self, name: &str) -> String {
        match &self.0 {
            _ if self.is_empty() => "the model has none".to_string(),
            NameStorage::Numbered { first, count } => {
                format!("they are numbered {first} to {}", first + count - 1)
            }
            NameStorage::Listed { names, .. } => {
                let typed = shown(name).to_lowercase();
                let nearest = names
                    .iter()
                    .min_by_key(|known| strsim::levenshtein(&shown(known).to_lowercase(), &typed));
                format!("the nearest name is `{}`", shown(nearest.map_or("", String::as_str)))
            }
        }
    }

    /// These names and one more that none of them equals.
    pub(super) fn with_extra(&self, stem: &str) -> Self {
        let mut extended = self.clone();
        match &mut extended.0 {
            NameStorage::Numbered { count, .. } => *count += 1,
            NameStorage::Listed { names, indices } => {
                let mut name = stem.to_string();
                while indices.contains_key(&name) {
                    name.push('_');
                }
                indices.insert(name.clone(), names.len());
                names.push(name);
            }
        }
        extended
    }
}

impl serde::Serialize for Names {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
