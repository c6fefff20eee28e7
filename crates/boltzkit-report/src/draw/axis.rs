//! An axis: its range, its scale and its ticks.

use super::shortened;

/// The least and the greatest of the finite `values`, or 0 twice.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let ends = finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    ends.unwrap_or_default()
}

const NAME_COLUMNS: usize = 16;
const TICKS: f64 = 5.0;
/// A narrower range, as a share of its values, is rounding noise.
const RESOLUTION: f64 = 1e-11;
/// An axis turns logarithmic when a quarter of the values are this many times below the greatest.
const LOGARITHMIC_RATIO: f64 = 1e3;

#[derive(Debug, Clone)]
pub struct Axis {
    pub title: String,
    /// The values at its two ends, or their logarithms.
    ends: [f64; 2],
    scale: Scale,
}

#[derive(Debug, Clone)]
enum Scale {
    Real,
    Whole,
    Logarithmic,
    Named(Vec<String>),
}

impl Axis {
    /// From the least of `values` to the greatest.
    pub fn tight(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = extent(values).map(|end| end.clamp(-f64::MAX / 8.0, f64::MAX / 8.0));
        let size = low.abs().max(high.abs());
        let ends = match high - low > (size * RESOLUTION).max(1e-290) {
            true => [low, high],
            false if size > 1e-290 => [low - size / 10.0, high + size / 10.0],
            false => [-1.0, 1.0],
        };
        Self { title: title.into(), ends, scale: Scale::Real }
    }

    /// Covers `values` with a margin.
    pub fn covering(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::tight(title, values).widened(0.05)
    }

    /// From 0 to a little past the greatest of `values`.
    pub fn from_zero(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let most = extent(values)[1];
        Self::tight(title, [0.0, if most > 0.0 { most * 1.05 } else { 1.0 }])
    }

    /// Like [`covering`](Self::covering), but logarithmic where that shows more. Zeros are then at its low end.
    pub fn suiting(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let positive = &values[values.partition_point(|&value| value <= 0.0)..];
        let is_wide =
            |most: &f64| values[0] >= 0.0 && *most > LOGARITHMIC_RATIO * positive[positive.len() / 4];
        if !positive.last().is_some_and(is_wide) {
            return Self::covering(title, values);
        }
        let logarithms = positive.iter().map(|value| value.log10());
        Self { scale: Scale::Logarithmic, ..Self::covering(&format!("{title} (log scale)"), logarithms) }
    }

    /// A place for each name: the first is at 0.
    pub fn named(title: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names: Vec<_> = names.into_iter().map(|name| shortened(name.as_ref(), NAME_COLUMNS)).collect();
        Self {
            title: title.into(),
            ends: [-0.5, names.len().max(1) as f64 - 0.5],
            scale: Scale::Named(names),
        }
    }

    /// With ticks at whole numbers only.
    pub fn whole(self) -> Self {
        Self { scale: Scale::Whole, ..self }
    }

    pub fn reversed(self) -> Self {
        Self { ends: [self.ends[1], self.ends[0]], ..self }
    }

    /// Longer at each end by this share of its length.
    pub fn widened(self, share: f64) -> Self {
        let margin = self.length() * share;
        Self { ends: [self.ends[0] - margin, self.ends[1] + margin], ..self }
    }

    pub fn length(&self) -> f64 {
        self.ends[1] - self.ends[0]
    }

    pub fn is_named(&self) -> bool {
        matches!(self.scale, Scale::Named(_))
    }

    /// How far along `value` lies, from 0 to 1. It is NaN if the value is not finite.
    pub fn share(&self, value: f64) -> f64 {
        let place = if matches!(self.scale, Scale::Logarithmic) { value.log10() } else { value };
        if value.is_finite() { ((place - self.ends[0]) / self.length()).clamp(0.0, 1.0) } else { f64::NAN }
    }

    /// Each tick's share and label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let [low, high] = extent(self.ends);
        let step = match &self.scale {
            Scale::Named(names) => {
                return (0..)
                    .zip(names)
                    .map(|(at, name)| (self.share(f64::from(at)), name.clone()))
                    .collect();
            }
            Scale::Real => round_step((high - low) / TICKS),
            Scale::Whole | Scale::Logarithmic => round_step((high - low) / TICKS).max(1.0),
        };
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let tick = |place: f64| {
            let label = match self.scale {
                Scale::Logarithmic if place.abs() > 3.0 => format!("1e{place}"),
                Scale::Logarithmic => label(10f64.powf(place), 10f64.powf(place), 1.0),
                _ => label(place, step, low.abs().max(high.abs())),
            };
            ((place - self.ends[0]) / self.length(), label.replace('-', "−"))
        };
        multiples.map(|multiple| tick(multiple as f64 * step)).collect()
    }
}

/// The nearest to `step` of 1, 2 and 5 times a power of ten.
pub fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.log10().floor());
    let factors = [(1.5, 1.0), (3.2, 2.0), (7.1, 5.0)];
    power * factors.iter().find(|factor| step / power < factor.0).map_or(10.0, |factor| factor.1)
}

/// `value` with the digits that ticks `step` apart need, on an axis that reaches `size`.
fn label(value: f64, step: f64, size: f64) -> String {
    let exponent = |value: f64| (value.abs().log10() + 1e-9).floor();
    match () {
        () if value == 0.0 => "0".into(),
        () if (1e-4..1e7).contains(&size) => format!("{value:.0$}", (-exponent(step)).max(0.0) as usize),
        () => format!("{value:.0$e}", (exponent(value) - exponent(step)).max(0.0) as usize),
    }
}

#[cfg(test)]
mod tests {
    use super::Axis;

    fn labels(axis: Axis) -> Vec<String> {
        axis.ticks().into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(labels(Axis::tight("", [0.0, 1.0])), ["0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        assert_eq!(labels(Axis::tight("", [-1.0, 1.0]).whole()), ["−1", "0", "1"]);
        assert_eq!(labels(Axis::tight("", [2e9, 2.3e9]))[..2], ["2.00e9", "2.05e9"]);
        assert_eq!(
            labels(Axis::suiting("", [0.0, 1e-8, 1e-7, 100.0]))[..4],
            ["1e−8", "1e−6", "1e−4", "0.01"]
        );
    }

    #[test]
    fn any_range_has_a_few_distinct_ticks_within_it() {
        let values = [0.0, 5e-324, 1e-200, 0.3, 0.1 + 0.2, 1.0, 1e15, 1e15 + 1.0, 1e100, f64::MAX, f64::NAN];
        for (a, b) in values.iter().flat_map(|&a| values.iter().flat_map(move |&b| [(a, b), (-a, b)])) {
            let ticks = Axis::covering("", [a, b]).ticks();
            assert!((2..=10).contains(&ticks.len()), "{a} to {b}: {ticks:?}");
            assert!(ticks.iter().all(|tick| (-1e-6..=1.0 + 1e-6).contains(&tick.0)), "{a} to {b}");
            assert!(ticks.windows(2).all(|pair| pair[0].1 != pair[1].1), "{a} to {b}: {ticks:?}");
        }
    }
}
