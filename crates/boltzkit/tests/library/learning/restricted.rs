use boltzkit::learn::{Data, Rbm, ScoreOptions, SparseRows, score};
use boltzkit::rand::RngExt;
use boltzkit::{Cancel, Seed};

use super::assert_near;

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[test]
fn graded_rows_give_the_hidden_probabilities() {
    let (width, mut stream) = (300, Seed::new(1).stream());
    let rows: Vec<f32> = (0..width * 105).map(|_| stream.random_range(-1.0f32..1.0).max(0.0)).collect();
    let mut rbm = Rbm::new(width, 150, 10, Seed::new(1)).unwrap();
    rbm.fit(&rows, 0.01, 1, &Cancel::default()).unwrap();
    let ([weights, _, biases], means) = (rbm.parts(), rbm.transform(&rows).unwrap());
    assert_eq!(means.len(), 105 * 150);
    for (row, means) in rows.chunks(width).zip(means.chunks(150)) {
        for ((weights, &bias), &mean) in weights.chunks(width).zip(&biases).zip(means) {
            let field: f64 = row.iter().zip(weights).map(|(&value, &weight)| f64::from(value * weight)).sum();
            assert_near(mean.into(), sigmoid(field + f64::from(bias)), 1e-5);
        }
    }
    let odd = Rbm::new(3, 2, 1, Seed::new(1)).unwrap().transform(&[0.0, 2.0, 0.0]);
    assert!(odd.unwrap_err().to_string().contains("row 1, column 2"));
}

/// With 40,000 chains, 0.015 is six standard errors: a false alarm in under 1e-6 of seeds.
#[test]
fn a_learning_step_has_the_right_mean() {
    let (width, count, mut stream) = (70, 67, Seed::new(1).stream());
    let mut value =
        |at: usize| (stream.random_range(-1.0f32..1.0) + (at % width) as f32 / 50.0).clamp(0.0, 1.0);
    let rows = Vec::from_iter((0..width * count).map(&mut value));
    // The chains begin with their hidden units off and the biases at 0, so they draw fair bits.
    let mut rbm = Rbm::new(width, 2, 40_000, Seed::new(1)).unwrap();
    let ([before, ..], hidden) = (rbm.parts(), rbm.transform(&rows).unwrap());
    rbm.fit(&rows, 1.0, 1, &Cancel::default()).unwrap();
    let [after, biases, _] = rbm.parts();
    let free = sigmoid(f64::from(before[..width].iter().sum::<f32>()) / 2.0);
    for unit in 0..width {
        let mean = |factor: &dyn Fn(usize) -> f32| {
            (0..count).map(|row| f64::from(rows[row * width + unit] * factor(row))).sum::<f64>()
                / count as f64
        };
        assert_near(biases[unit].into(), mean(&|_| 1.0) - 0.5, 0.015);
        assert_near((after[unit] - before[unit]).into(), mean(&|row| hidden[2 * row]) - 0.5 * free, 0.015);
    }
}

#[test]
fn batches_one_at_a_time_go_on_with_the_same_chains_and_learn() {
    let patterns = [[1i8, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]];
    let values: Vec<f32> = patterns.repeat(5).iter().flatten().map(|&bit| f32::from(bit)).collect();
    let [mut whole, mut stepwise] = [(); 2].map(|()| Rbm::new(6, 3, 5, Seed::new(1)).unwrap());
    whole.fit(&values, 0.05, 1500, &Cancel::default()).unwrap();
    for batch in values.chunks(30).cycle().take(3000) {
        stepwise.fit(batch, 0.05, 1, &Cancel::default()).unwrap();
    }
    assert_eq!(whole.parts(), stepwise.parts());
    // Five chains cannot balance two frozen modes, but each pattern must stand above its neighbours.
    for pattern in patterns {
        for unit in 0..6 {
            let mut neighbour = pattern;
            neighbour[unit] ^= 1;
            let pair = Data::from_rows([pattern, neighbour]).unwrap();
            let scores = score(&whole.network().unwrap(), &pair, &ScoreOptions::default()).unwrap().rows;
            assert!(scores[0] > scores[1] + 1.0, "{scores:?}");
        }
    }
}

/// The machine is wider than any that `train` takes.
#[test]
fn sparse_rows_give_the_machine_that_dense_ones_give() {
    let (width, mut stream) = (6001, Seed::new(1).stream());
    let dense: Vec<f32> = (0..width * 13).map(|_| stream.random_range(-50.0f32..1.0).max(0.0)).collect();
    let listed = || (0..dense.len()).filter(|&at| dense[at] > 0.0 || at % 1000 == 0);
    let starts: Vec<usize> = (0..=13).map(|row| listed().filter(|at| at / width < row).count()).collect();
    let (columns, values): (Vec<u32>, Vec<f32>) = listed().map(|at| ((at % width) as u32, dense[at])).unzip();
    let rows = SparseRows { starts: &starts, columns: &columns, values: &values };
    let [mut whole, mut sparse] = [(); 2].map(|()| Rbm::new(width, 19, 5, Seed::new(1)).unwrap());
    whole.fit(&dense, 0.1, 2, &Cancel::default()).unwrap();
    sparse.fit_sparse(rows, 0.1, 2, &Cancel::default()).unwrap();
    assert_eq!(whole.parts(), sparse.parts());
    let ([weights, ..], [transposed, ..]) = (sparse.parts(), sparse.transposed_parts());
    assert!((0..weights.len()).all(|at| weights[at] == transposed[at % width * 19 + at / width]));
}

#[test]
fn bad_sparse_rows_and_impossible_sizes_are_refused() {
    let refusal = |starts, columns, values| {
        let mut rbm = Rbm::new(3, 2, 1, Seed::new(1)).unwrap();
        rbm.fit_sparse(SparseRows { starts, columns, values }, 0.1, 1, &Cancel::default())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[0, 1, 1, 2], &[0, 1], &[1.0, 2.0]).contains("row 3, column 2 is 2"));
    assert!(refusal(&[0, 2], &[1, 0], &[1.0, 1.0]).contains("rising columns"));
    assert!(refusal(&[0, 2], &[1, 3], &[1.0, 1.0]).contains("below 3"));
    assert!(refusal(&[0, 5, 2], &[0, 1], &[1.0, 1.0]).contains("starts"));
    assert!(
        Rbm::new(1 << 31, 1 << 31, 1, Seed::new(1)).err().unwrap().to_string().contains("not enough memory")
    );
}
