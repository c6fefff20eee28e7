use boltzkit::learn::{Data, Rbm, ScoreOptions, score};
use boltzkit::{Cancel, Seed};

use super::assert_near;

const WEIGHTS: [f32; 6] = [1.0, -2.0, 0.5, 0.25, 1.5, -1.0];
const VISIBLE: [f32; 3] = [0.1, -0.3, 0.2];
const HIDDEN: [f32; 2] = [-0.5, 0.4];

fn small(batch: usize) -> Rbm {
    Rbm::from_parts(&WEIGHTS, &VISIBLE, &HIDDEN, batch, Seed::new(1)).unwrap()
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[test]
fn graded_rows_give_the_hidden_probabilities_and_the_free_energy() {
    let rbm = small(1);
    assert_eq!(rbm.parts(), [&WEIGHTS[..], &VISIBLE, &HIDDEN]);
    let means = rbm.transform(&[0.5, 0.25, 1.0]).unwrap();
    assert_near(means[0].into(), sigmoid(0.0), 1e-6);
    assert_near(means[1].into(), sigmoid(-0.1), 1e-6);
    let found =
        score(&rbm.network().unwrap(), &Data::from_rows([[1, 0, 1]]).unwrap(), &ScoreOptions::default())
            .unwrap();
    assert_near(rbm.log_weights(&[1.0, 0.0, 1.0]).unwrap()[0] - found.log_z.unwrap(), found.rows[0], 1e-6);
    assert!(rbm.transform(&[0.0, 2.0, 0.0]).unwrap_err().to_string().contains("row 1, column 2"));
}

/// With 40,000 draws, 0.0125 is five standard errors.
#[test]
fn a_gibbs_step_and_a_learning_step_have_the_right_means() {
    let (row, draws) = ([0.5, 0.25, 1.0], 40_000);
    let hidden = [sigmoid(0.0), sigmoid(-0.1)];
    let chance = |unit: usize, on: usize| if on == 1 { hidden[unit] } else { 1.0 - hidden[unit] };
    let first =
        |(a, b): (usize, usize)| chance(0, a) * chance(1, b) * sigmoid(0.1 + a as f64 + 0.25 * b as f64);
    let drawn = small(1).gibbs(&row.repeat(draws)).unwrap();
    let share = drawn.iter().step_by(3).filter(|&&on| on).count() as f64 / draws as f64;
    assert_near(share, [(0, 0), (0, 1), (1, 0), (1, 1)].map(first).iter().sum(), 0.0125);

    // The chains begin with their hidden units off.
    let mut rbm = small(draws);
    rbm.partial_fit(&row, 1.0).unwrap();
    assert_near(rbm.parts()[1][1].into(), -0.3 + 0.25 - sigmoid(-0.3), 0.0125);
}

#[test]
fn batches_one_at_a_time_go_on_with_the_same_chains_and_learn() {
    let rows = [[1u8, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]].repeat(5);
    let values: Vec<f32> = rows.iter().flatten().map(|&bit| f32::from(bit)).collect();
    let [mut whole, mut stepwise] = [(); 2].map(|()| Rbm::new(6, 3, 5, Seed::new(1)).unwrap());
    whole.fit(&values, 0.05, 1500, &Cancel::default()).unwrap();
    values.chunks(30).cycle().take(3000).for_each(|batch| stepwise.partial_fit(batch, 0.05).unwrap());
    assert_eq!(whole.parts(), stepwise.parts());
    // Five chains cannot balance two frozen modes, but each pattern must stand above its neighbours.
    for pattern in values.chunks(6).take(2) {
        for unit in 0..6 {
            let mut neighbour = pattern.to_vec();
            neighbour[unit] = 1.0 - neighbour[unit];
            let weights = whole.log_weights(&[pattern, &neighbour].concat()).unwrap();
            assert!(weights[0] > weights[1] + 1.0, "{weights:?}");
        }
    }
}
