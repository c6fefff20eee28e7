//! The column headings that say what a table holds.

use crate::names::folded;
use crate::table::Row;

/// The two ends of an edge. Words from [`BESIDE_AN_END`] are left out, and the rest are joined.
const ENDS: [[&str; 2]; 15] = [
    ["from", "to"],
    ["source", "target"],
    ["source", "destination"],
    ["origin", "destination"],
    ["src", "dst"],
    ["start", "end"],
    ["tail", "head"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["city1", "city2"],
    ["citya", "cityb"],
    ["u", "v"],
    ["i", "j"],
    ["起点", "终点"],
    ["出发地", "目的地"],
];
const BESIDE_AN_END: &str = "id name node vertex city town place station stop";
const WEIGHTS: &str = "weight qubo ising maxcut weights w value bias 权重";
const DISTANCES: &str = "distance distances dist length km kms kilometres kilometers miles mileage metres meters \
                         距离 里程 长度 路程";
/// These could be the length of a road or the weight of an edge.
const COSTS: &str = "cost time duration minutes hours fare 时间 费用 运费";
pub(crate) const NAMES: &str =
    "name city place town location site stop customer label address 名称 城市 地点";
pub(crate) const IDS: &str = "id no nr number node index code 编号 序号 站点 节点";
/// Words that say nothing of whose coordinate it is, as in `x_coord` or `Latitude deg`.
const BESIDE_AN_AXIS: &str = "coord coords coordinate pos position point location geo gps decimal deg degree \
                              degrees dd wgs n e 坐标";
/// Each unit of length, in its spellings.
const UNITS: [&str; 7] = [
    "m metre metres meter meters 米",
    "km kilometre kilometres kilometer kilometers 千米 公里",
    "cm 厘米",
    "mm 毫米",
    "mi mile miles",
    "ft feet",
    "px pixels",
];
/// Axes that are known even at the end of a longer word.
const SUFFIXES: [&str; 6] = ["longitude", "latitude", "经度", "纬度", "横坐标", "纵坐标"];

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words of `store_lon`, `storeLon` or `基站经度`, in lower case.
pub(crate) fn words_of(heading: &str) -> Vec<String> {
    let is_chinese = |c: char| ('\u{3400}'..='\u{9fff}').contains(&c);
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in heading.chars() {
        if (last.is_lowercase() && c.is_uppercase()) || is_chinese(last) != is_chinese(c) {
            spaced.push(' ');
        }
        spaced.push(c);
        last = c;
    }
    let spaced = SUFFIXES.iter().fold(folded(&spaced), |text, axis| text.replace(axis, &format!(" {axis} ")));
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(String::from).collect()
}

pub(crate) fn mentions(heading: &str, list: &str) -> bool {
    words_of(heading).iter().any(|word| is_among(word, list))
}

pub(crate) fn says_total(label: &str) -> bool {
    mentions(label, "total totals totale sum summe somme suma gesamt 合计 总计")
}

/// The unit of length that a heading states.
pub(crate) fn unit_of(heading: &str) -> Option<&'static str> {
    UNITS.iter().find(|spellings| mentions(heading, spellings))?.split(' ').next()
}

/// What the heading over an edge list's numbers says that they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantity {
    Weight,
    Distance,
    Cost,
}

impl Quantity {
    /// The first column of `header` that has this quantity.
    pub fn column(self, header: Row) -> Option<usize> {
        let find = |fits: &dyn Fn(&str) -> bool| (0..header.len()).find(|&column| fits(&header.text(column)));
        match self {
            Self::Weight => WEIGHTS.split(' ').find_map(|word| find(&|heading| joined(heading) == word)),
            Self::Distance => find(&|heading| mentions(heading, DISTANCES)),
            Self::Cost => find(&|heading| mentions(heading, COSTS)),
        }
    }
}

pub(crate) fn joined(heading: &str) -> String {
    folded(heading).replace([' ', '_', '-'], "")
}

/// The columns of an edge's two ends, if `header` has headings for them.
pub(crate) fn ends(header: Row) -> Option<[usize; 2]> {
    // A number among the headings makes this an edge between nodes that happen to have such names.
    if !header.has_only_words() {
        return None;
    }
    let spellings = |column| {
        let mut words = words_of(&header.text(column));
        words.retain(|word| !is_among(word, BESIDE_AN_END));
        let has_number = header.text(column).contains(|c: char| c.is_ascii_digit());
        [joined(&header.text(column)), if has_number { String::new() } else { words.concat() }]
    };
    let headings = Vec::from_iter((0..header.len()).map(spellings));
    let find = |form: usize, word: &str| headings.iter().position(|spellings| spellings[form] == word);
    // After other columns, `start` and `end` are more often the times of a task.
    let has_quantity = || [Quantity::Weight, Quantity::Distance].iter().any(|it| it.column(header).is_some());
    let is_telling = |from: &str, at: usize| {
        from != "start" || at <= usize::from(header.heads_an_index()) || has_quantity()
    };
    let mut pairs = [0, 1].into_iter().flat_map(|form| ENDS.map(|pair| (form, pair)));
    pairs.find_map(|(form, [from, to])| {
        Some([find(form, from).filter(|&at| is_telling(from, at))?, find(form, to)?])
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axis {
    X,
    Y,
    Z,
    Latitude,
    Longitude,
}

impl Axis {
    fn named(word: &str) -> Option<Self> {
        Some(match word.trim_end_matches("coordinate").trim_end_matches("coord") {
            "x" | "easting" | "横坐标" | "横" => Self::X,
            "y" | "northing" | "纵坐标" | "纵" => Self::Y,
            "z" => Self::Z,
            "lat" | "latitude" | "纬度" => Self::Latitude,
            "lon" | "lng" | "long" | "longitude" | "经度" => Self::Longitude,
            _ => return None,
        })
    }

    /// The axis that a heading names, and its other words: `store` for `store_lon`.
    pub fn of_heading(heading: &str) -> Option<(Self, String)> {
        let mut words = words_of(heading.split(['(', '（', '[']).next().unwrap_or_default());
        words.retain(|word| !is_among(word, BESIDE_AN_AXIS) && unit_of(word).is_none());
        let (axes, others): (Vec<_>, Vec<_>) =
            words.into_iter().partition(|word| Self::named(word).is_some());
        // pandas adds `_x` and `_y` to the names that two merged tables share.
        let is_merged = others.last().is_some_and(|word| is_among(word, "id name node index"));
        let [axis] = axes.as_slice() else { return None };
        Self::named(axis).filter(|_| !is_merged).map(|axis| (axis, others.join(" ")))
    }
}

/// The columns of a place's coordinates.
pub(crate) struct Coordinates {
    /// Whether they are latitude and longitude, and not x, y and perhaps z.
    pub are_degrees: bool,
    pub columns: Vec<usize>,
    /// A column that begins the coordinates of another place in the same row.
    pub rival: Option<usize>,
}

/// The coordinates that `header` names. Bare headings come before those with other words.
pub(crate) fn coordinates(header: Row) -> Option<Coordinates> {
    let axes = Vec::from_iter((0..header.len()).map(|column| Axis::of_heading(&header.text(column))));
    let mut first = std::collections::HashMap::new();
    for (column, (axis, owner)) in axes.iter().enumerate().filter_map(|(at, axis)| Some((at, axis.as_ref()?)))
    {
        first.entry((*axis as u8, owner.as_str())).or_insert(column);
    }
    let find = |axis: Axis, owner: &str| first.get(&(axis as u8, owner)).copied();
    [(true, true), (true, false), (false, true), (false, false)].into_iter().find_map(
        |(is_bare, are_degrees)| {
            let [one, other] =
                if are_degrees { [Axis::Latitude, Axis::Longitude] } else { [Axis::X, Axis::Y] };
            let mut pairs = axes.iter().enumerate().filter_map(|(column, found)| {
                let (_, owner) =
                    found.as_ref().filter(|(axis, owner)| *axis == one && owner.is_empty() == is_bare)?;
                Some((column, find(other, owner)?, owner))
            });
            let (column, second, owner) = pairs.next()?;
            let height = find(Axis::Z, owner).filter(|_| !are_degrees);
            // `lat (decimal)` beside `lat (DMS)` is the same place again, but `x2` beside `x1` is not.
            let words = |column| words_of(&header.text(column));
            let rival =
                pairs.find(|pair| pair.2 != owner || words(pair.0) == words(column)).map(|pair| pair.0);
            Some(Coordinates {
                are_degrees,
                columns: [column, second].into_iter().chain(height).collect(),
                rival,
            })
        },
    )
}
