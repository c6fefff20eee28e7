//! Variables' names as files give them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use boltzkit::Names;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, Parsed, quoted};
use crate::numbers::lone_number;

/// Labels that count up from a number are kept as a numbering, which every format can hold.
pub(crate) fn names_from(labels: Vec<String>) -> boltzkit::Result<Names> {
    let first = labels.first().map_or(Some(1), |label| label.parse::<u32>().ok());
    let numbered = first.map(|first| Names::numbered(first as usize, labels.len()));
    match numbered.filter(|names| names.iter().eq(labels.iter().map(String::as_str))) {
        Some(names) => Ok(names),
        None => Names::listed(labels),
    }
}

/// A name without its letter case, character widths and ways to encode an accent.
pub(crate) fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.nfkc().collect::<String>().to_lowercase() }
}

/// The positions of pairs of names that are the same once [`folded`], or but for a full stop at the end.
pub(crate) fn lookalikes(names: &[impl AsRef<str>]) -> Vec<(usize, usize)> {
    let is_plain = |name: &str| {
        !name.ends_with('.') && name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    };
    if names.iter().all(|name| is_plain(name.as_ref())) {
        return Vec::new();
    }
    let mut seen = HashMap::with_capacity(names.len());
    let pair = |(at, name): (usize, &str)| {
        seen.insert(folded(name.trim_end_matches(['.', '。'])), at).map(|earlier| (earlier, at))
    };
    names.iter().map(AsRef::as_ref).enumerate().filter_map(pair).collect()
}

/// Finds names as people type them again: in another case or width, or with other spaces.
pub(crate) struct Lookup<'a> {
    pub names: &'a Names,
    /// Where `x` and `X` are both names, only the exact one will do.
    alike: OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> Lookup<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self { names, alike: OnceCell::new() }
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        let key = |name: &str| folded(name).split_whitespace().collect::<String>();
        self.names.find(text).or_else(|| {
            if self.names.first_number().is_some() {
                return self.names.find(&lone_number(text).ok()?.to_string());
            }
            let alike = self.alike.get_or_init(|| {
                let mut alike = HashMap::with_capacity(self.names.len());
                for (index, name) in self.names.iter().enumerate() {
                    alike.entry(key(&name)).and_modify(|found| *found = None).or_insert(Some(index));
                }
                alike
            });
            *alike.get(&key(text))?
        })
    }
}

/// Gives each distinct name an index, in the order met.
pub(crate) struct NameIndex<'a> {
    pub names: Vec<Cow<'a, str>>,
    by_name: HashMap<Cow<'a, str>, usize>,
    /// One more than the index of each small number. Large graphs are numbered, and this spares the hashing.
    by_number: Vec<usize>,
}

impl<'a> NameIndex<'a> {
    /// An index for up to `expected` names.
    pub fn new(expected: usize) -> Self {
        Self { names: Vec::new(), by_name: HashMap::new(), by_number: vec![0; expected + 1] }
    }

    pub fn index(&mut self, name: Cow<'a, str>) -> usize {
        let next = self.names.len();
        let number = name.parse::<usize>().ok().filter(|_| name == "0" || !name.starts_with(['0', '+']));
        let index = match number.and_then(|number| self.by_number.get_mut(number)) {
            Some(slot) if *slot == 0 => {
                *slot = next + 1;
                next
            }
            Some(slot) => *slot - 1,
            None => *self.by_name.entry(name.clone()).or_insert(next),
        };
        if index == next {
            self.names.push(name);
        }
        index
    }

    /// The names in their final order, and each index's place in it: by number if all are numbers,
    /// and otherwise as met.
    pub fn arrange(self) -> Parsed<(Names, Vec<usize>)> {
        let number = |name: &str| name.parse::<f64>().ok().filter(|number| number.abs() < 1e15);
        let numbered: Option<Vec<_>> =
            self.names.iter().zip(0..).map(|(name, at)| Some((number(name)?, at))).collect();
        let mut places: Vec<usize> = (0..self.names.len()).collect();
        let Some(mut numbered) = numbered else { return Ok((Names::listed(self.names)?, places)) };
        numbered.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(pair) = numbered.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let [a, b] = [pair[0].1, pair[1].1].map(|at: usize| quoted(&self.names[at]));
            return Err(Fault::new(format!(
                "{a} and {b} could be one node or two; write each node in one way"
            )));
        }
        numbered.iter().enumerate().for_each(|(place, &(_, at))| places[at] = place);
        Ok((names_from(numbered.iter().map(|&(_, at)| self.names[at].to_string()).collect())?, places))
    }
}
