//! Splits a list of numbers into two halves of nearly equal sum, as an Ising model.
//!
//! Run it with `cargo run --release --example partition`.

use boltzkit::{NetworkBuilder, SolveOptions, View, solve};

fn main() -> boltzkit::Result<()> {
    let numbers: Vec<f64> = (1..=40).map(|n| f64::from(n * n)).collect();

    // With s = ±1 for the two halves, (Σ a·s)² = Σ a² + 2·Σ_{i<j} a_i·a_j·s_i·s_j.
    let mut model = NetworkBuilder::new(View::Ising, numbers.len())?;
    for (i, a) in numbers.iter().enumerate() {
        model.add_constant(a * a)?;
        for (j, b) in numbers.iter().enumerate().take(i) {
            model.add(i, j, 2.0 * a * b)?;
        }
    }

    let best = solve(&model.build(), &SolveOptions::default())?.best;
    let half: Vec<f64> =
        numbers.iter().zip(&best.state).filter(|pair| *pair.1 > 0).map(|pair| *pair.0).collect();
    println!("One half is {half:?}.\nThe sums differ by {}.", best.objective.sqrt());
    Ok(())
}
