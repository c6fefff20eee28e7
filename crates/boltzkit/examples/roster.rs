//! Anneals a roster: one nurse for each day and night shift of four weeks.
//!
//! Run it with `cargo run --release --example roster`.

use boltzkit::rand::RngExt;
use boltzkit::{AnnealOptions, Problem, Stream, anneal};

const NURSES: [&str; 7] = ["Ada", "Bo", "Chidi", "Dana", "Emil", "Farah", "Gus"];
const SHIFTS: usize = 56;

struct Roster;

/// What is wrong with giving `shift` to `nurse`: each clash with one of the `others`, and a day off.
fn strain(shift: usize, nurse: usize, others: &[usize]) -> f64 {
    let own = (0..others.len()).filter(|&other| other != shift && others[other] == nurse);
    // Every pair of a nurse's shifts costs 1, which evens out the load. Too short a rest costs more.
    let clashes: f64 = own.map(|other| if other.abs_diff(shift) <= 3 { 10.0 } else { 1.0 }).sum();
    clashes + if shift / 2 % 7 == nurse { 5.0 } else { 0.0 }
}

impl Problem for Roster {
    /// The nurse on each shift.
    type State = Vec<usize>;
    /// A shift and its new nurse.
    type Move = (usize, usize);

    fn random_state(&self, random: &mut Stream) -> Vec<usize> {
        (0..SHIFTS).map(|_| random.random_range(0..NURSES.len())).collect()
    }

    fn cost(&self, roster: &Vec<usize>) -> f64 {
        (0..SHIFTS).map(|shift| strain(shift, roster[shift], &roster[..shift])).sum()
    }

    fn propose(&self, _: &Vec<usize>, random: &mut Stream) -> (usize, usize) {
        (random.random_range(0..SHIFTS), random.random_range(0..NURSES.len()))
    }

    fn delta(&self, roster: &Vec<usize>, &(shift, nurse): &(usize, usize)) -> f64 {
        strain(shift, nurse, roster) - strain(shift, roster[shift], roster)
    }

    fn apply(&self, roster: &mut Vec<usize>, (shift, nurse): (usize, usize)) {
        roster[shift] = nurse;
    }
}

fn main() -> boltzkit::Result<()> {
    let best = anneal(&Roster, &AnnealOptions::default())?.best;
    for (day, pair) in (1..).zip(best.state.chunks(2)) {
        println!("day {day:2}: {:5} by day, {} by night", NURSES[pair[0]], NURSES[pair[1]]);
    }
    // Eight shifts each make 7 × 28 pairs.
    println!("The cost is {}, and no roster can cost less than 196.", best.cost);
    Ok(())
}
