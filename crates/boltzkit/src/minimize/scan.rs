//! Looks along each variable in turn for a deeper dip than the one that the point is in.
//!
//! A random jump must land near the very bottom of another dip to be seen as a gain. Evenly spaced
//! samples show where the dips are, and a few parabolas find how deep they go.

use rand::RngExt;

use super::path::Phase;
use super::scorer::{Place, Scorer, Step};
use crate::Stream;

const SAMPLES: usize = 14;
/// The lowest dips among the samples are followed down, each with up to this many parabolas.
const DIPS: usize = 2;
const PARABOLAS: usize = 4;

/// A variable's value, and the energy there.
type Sample = (f64, f64);

/// Scans each variable over a `window`, a share of its range, about its value.
pub(super) fn scan(scorer: &mut Scorer, random: &mut Stream, mut place: Place, window: f64) -> Step<Place> {
    let (mut changes, mut energies, mut samples, mut dips) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &index in scorer.free {
        let (variable, here) = (scorer.variables[index], (place.values[index], place.energy));
        let first = (variable.share(here.0) - window / 2.0).clamp(0.0, 1.0 - window);
        let offset: f64 = random.random();
        let values = (0..SAMPLES).map(|k| variable.at(first + window * (k as f64 + offset) / SAMPLES as f64));
        changes.clear();
        changes.extend(values.filter(|&value| value != here.0).map(|value| (index, value)));
        changes.dedup();
        scorer.energies_near(&mut place.values, &changes, &mut energies)?;
        samples.clear();
        samples.extend(changes.iter().map(|change| change.1).zip(energies.iter().copied()));
        samples.insert(samples.partition_point(|sample| sample.0 < here.0), here);

        let mut lowest = samples.iter().fold(here, |lowest, &sample| lower(lowest, sample));
        dips.clear();
        dips.extend(samples.array_windows().filter(|&&[a, b, c]| b != here && b.1 < a.1.min(c.1)));
        dips.sort_by(|a: &[Sample; 3], b| a[1].1.total_cmp(&b[1].1));
        for &dip in dips.iter().take(DIPS) {
            lowest = lower(lowest, follow(scorer, &mut place.values, index, dip, lowest.1)?);
        }
        (place.values[index], place.energy) = lowest;
        if lowest != here {
            scorer.note(Phase::Scan, &place.values, place.energy, 0.0, f64::NAN);
        }
    }
    Ok(place)
}

fn lower(a: Sample, b: Sample) -> Sample {
    if b.1 < a.1 { b } else { a }
}

/// The bottom of the dip whose middle sample is the lowest of three, as far as it might beat `rival`.
fn follow(
    scorer: &mut Scorer,
    point: &mut [f64],
    index: usize,
    dip: [Sample; 3],
    rival: f64,
) -> Step<Sample> {
    let [mut left, mut middle, mut right] = dip;
    for _ in 0..PARABOLAS {
        let (fall, rise) =
            ((middle.1 - left.1) / (middle.0 - left.0), (right.1 - middle.1) / (right.0 - middle.0));
        let bend = (rise - fall) / (right.0 - left.0);
        let vertex = (left.0 + middle.0 - fall / bend) / 2.0;
        let value = scorer.variables[index].nearest(vertex);
        if !(left.0 < value && value < right.0) || value == middle.0 {
            break;
        }
        point[index] = value;
        let mut new = (value, scorer.energy(point)?);
        let change = (new.1 - middle.1).abs();
        if new.1 < middle.1 {
            std::mem::swap(&mut new, &mut middle);
        }
        *(if new.0 < middle.0 { &mut left } else { &mut right }) = new;
        if change < (middle.1 - rival).abs() / 10.0 {
            break;
        }
    }
    Ok(middle)
}
