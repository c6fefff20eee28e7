//! The imputer, on tables whose gaps have known values.

use boltzkit::learn::{Data, Imputer, RecallOptions, TrainOptions, recall, train};
use boltzkit::rand::RngExt;
use boltzkit::{Category, Hooks, Legend, Names, Scale, Seed};

use super::{SEEDED, assert_near};

/// The table of `rows`, with the share `unknown` of its cells left out.
fn table(rows: &[Vec<f64>], unknown: f64) -> Data {
    let (width, mut stream) = (rows[0].len(), Seed::new(2).stream());
    let scale = |unit| Scale::of_numbers(unit, rows.iter().map(|row| (row[unit], 1.0)), false).unwrap();
    let legend = Legend { scales: (0..width).map(scale).collect(), ..Legend::default() };
    let mut data = Data::new(Names::numbered(1, width)).unwrap().with_legend(legend).unwrap();
    for row in rows {
        let cells = row.iter().map(|&number| if stream.random_bool(unknown) { f64::NAN } else { number });
        data.push_values(&Vec::from_iter(cells), 1.0).unwrap();
    }
    data
}

/// Five functions of one hidden number, with gaps and without.
pub fn curves(count: usize, unknown: f64) -> (Data, Vec<Vec<f64>>) {
    let mut stream = Seed::new(1).stream();
    let mut row = |_| {
        let t: f64 = stream.random_range(0.0..6.0);
        [t / 2.0, t.sin(), t.cos(), (2.0 * t).sin(), (2.0 * t).cos()]
            .map(|mean| mean + stream.random_range(-0.1..0.1))
            .to_vec()
    };
    let rows = Vec::from_iter((0..count).map(&mut row));
    (table(&rows, unknown), rows)
}

/// The imputer of `data`, and the root mean square of its errors in the gaps. Known cells must stay.
fn filled(data: &Data, truth: &[Vec<f64>]) -> (Imputer, f64) {
    let imputer = Imputer::fit(data, SEEDED, &Hooks::default()).unwrap().unwrap();
    let means = imputer.means(data, SEEDED, &Hooks::default()).unwrap().unwrap();
    let squares =
        means.iter().flatten().zip(truth.iter().flatten()).map(|(mean, truth)| (mean - truth).powi(2));
    let error = (squares.sum::<f64>() / data.unknown_cells() as f64).sqrt();
    (imputer, error)
}

/// A column's mean misses by 0.75 here, and the noise alone by 0.06.
#[test]
fn curves_are_filled_by_mixtures_with_their_exact_means() {
    let (data, truth) = curves(600, 0.15);
    let (imputer, error) = filled(&data, &truth);
    assert!(
        error < 0.25 && imputer.shares[0].iter().all(|&share| share < 0.5),
        "{error} {:?}",
        imputer.shares
    );
    let mixture = Imputer { networks: vec![imputer.networks[1].clone()], shares: vec![vec![1.0; 5]] };
    let exact =
        recall(&mixture.networks[0], &data, &RecallOptions { probabilities: true, ..Default::default() });
    let means = mixture.means(&data, SEEDED, &Hooks::default()).unwrap().unwrap();
    for (&mean, &exact) in means.iter().flatten().zip(exact.unwrap().probabilities.iter().flatten()) {
        assert_near(mean, exact, 2e-3);
    }
}

/// Each column is one normal factor plus noise of 0.3, so the best error from five others is 0.33.
#[test]
fn straight_relations_are_filled_nearly_as_well_as_is_possible() {
    let mut stream = Seed::new(1).stream();
    let mut normal = || (0..12).map(|_| stream.random::<f64>()).sum::<f64>() - 6.0;
    let mut row = |_| {
        let factor = normal();
        Vec::from_iter((0..7).map(|_| factor + 0.3 * normal()))
    };
    let truth = Vec::from_iter((0..1000).map(&mut row));
    let error = filled(&table(&truth, 0.15), &truth).1;
    assert!(error < 0.37, "{error}");
}

/// A rare level has a far score, for which a plain Newton step is much too long.
#[test]
fn a_mixture_fits_columns_that_are_almost_always_zero() {
    let mut rows = curves(600, 0.0).1;
    for (at, row) in rows.iter_mut().enumerate() {
        row.extend([f64::from(at == 7), if at < 3 { 1.0 + at as f64 * 5.0 } else { 0.0 }]);
    }
    for classes in [4, 20] {
        let options =
            TrainOptions { classes: Some(classes), holdout: Some(0.0), run: SEEDED, ..Default::default() };
        let data = table(&rows, 0.0);
        let network = train(&data, &options).unwrap().network;
        let mut cue = data.emptied();
        for row in &rows {
            cue.push_values(&[&row[..5], &[f64::NAN; 2]].concat(), 1.0).unwrap();
        }
        let means =
            recall(&network, &cue, &RecallOptions { probabilities: true, ..Default::default() }).unwrap();
        let total = |unit: usize| means.probabilities.iter().map(|row| row[unit]).sum::<f64>();
        assert!(total(5) < 3.0 && total(6) < 54.0, "{} and {} for totals of 1 and 18", total(5), total(6));
    }
}

#[test]
fn a_cancelled_imputer_gives_nothing_and_a_broken_one_an_error() {
    let (data, hooks) = (curves(100, 0.2).0, Hooks::default());
    let mut imputer = Imputer::fit(&data, SEEDED, &hooks).unwrap().unwrap();
    hooks.cancel.request();
    assert_eq!(Imputer::fit(&data, SEEDED, &hooks).unwrap(), None);
    assert_eq!(imputer.means(&data, SEEDED, &hooks).unwrap(), None);
    imputer.shares[0].pop();
    assert!(
        imputer.means(&data, SEEDED, &hooks).unwrap_err().to_string().contains("a share for each column")
    );
}

#[test]
fn a_level_that_a_row_rules_out_gets_no_share() {
    let category = Category {
        column: "c".into(),
        levels: ["a", "b", "c"].map(String::from).into(),
        units: vec![0, 1, 2],
    };
    let legend = Legend { categories: vec![category], ..Legend::default() };
    let mut data = Data::new(Names::numbered(1, 4)).unwrap().with_legend(legend).unwrap();
    for row in 0..60 {
        data.push(&[row % 3 == 0, row % 3 == 1, row % 3 == 2, row % 2 == 0].map(Some), 1.0).unwrap();
    }
    let mut cue = data.emptied();
    cue.push(&[Some(false), None, None, Some(true)], 1.0).unwrap();
    let imputer = Imputer::fit(&data, SEEDED, &Hooks::default()).unwrap().unwrap();
    let means = imputer.means(&cue, SEEDED, &Hooks::default()).unwrap().unwrap().remove(0);
    assert_eq!(means[0], 0.0);
    assert_near(means[1] + means[2], 1.0, 1e-6);
}
