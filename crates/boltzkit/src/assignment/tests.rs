//! The price of a swap against the whole cost.

use rand::RngExt;

use super::swaps::{SwapState, SwapTables};
use super::{Layout, random_order};
use crate::Seed;

#[test]
fn the_changes_of_accepted_swaps_add_up_to_the_cost() {
    let mut random = Seed::new(1).stream();
    for size in [2, 5, 19, 150] {
        for symmetric in [[false, false], [false, true], [true, false], [true, true]] {
            let [flows, distances] = symmetric.map(|is_symmetric| {
                let values: Vec<_> =
                    (0..size * size).map(|_| f64::from(random.random_range(-9..50))).collect();
                let mirror = |at: usize| if is_symmetric { at.min(at % size * size + at / size) } else { at };
                (0..size * size).map(|at| values[mirror(at)]).collect()
            });
            let layout = Layout::new(size, flows, distances).unwrap();
            let tables = SwapTables::new(&layout, &mut random);
            let mut swaps = SwapState::new(&tables, random_order(&layout, &mut random));
            for temperature in [1e12, 500.0, 0.0] {
                let statistics = swaps.sweep(temperature, 1, &mut random);
                assert_eq!(
                    (swaps.cost, swaps.record_cost),
                    (layout.cost_of(&swaps.order), layout.cost_of(&swaps.record))
                );
                assert!(temperature > 0.0 || statistics.climbed == 0.0);
                assert!(temperature < 1e12 || statistics.accepted == tables.sweep_len() as u64);
            }
        }
    }
}
