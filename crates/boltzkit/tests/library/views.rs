//! One objective in several views.

use boltzkit::{Network, Sense, Values, View};
use proptest::prelude::*;

use crate::models::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_view_keeps_every_objective((view, size, terms) in small_model(), maximise: bool) {
        let sense = if maximise { Sense::Maximize } else { Sense::Minimize };
        let network = Network::from_terms(view, size, terms.clone()).unwrap().with_sense(sense);
        for other in [view, View::MaxCut, View::Qubo, View::Ising, View::Weights(Values::Binary)] {
            let converted = network.to_view(other);
            prop_assert_eq!(converted.sense(), sense);
            let restated: Terms = converted.terms().collect();
            for state in all_states(view, size) {
                let mut translated: Vec<i8> = state.iter().map(|&value| other.values().value(value > 0)).collect();
                translated.resize(converted.len(), 1);
                let expected = plain_objective(view, &terms, &state);
                prop_assert_eq!(converted.objective(&translated), Ok(expected));
                if !matches!(other, View::Weights(_)) {
                    prop_assert_eq!(plain_objective(other, &restated, &translated) + converted.constant(), expected);
                }
            }
        }
    }
}

#[test]
fn dense_storage_scores_like_the_terms() {
    let terms = glass_terms(40, 2000);
    for view in [View::MaxCut, View::Qubo, View::Ising] {
        let network = Network::from_terms(view, 40, terms.clone()).unwrap();
        let state: Vec<i8> = (0..40).map(|unit| view.values().value(unit % 3 == 0)).collect();
        assert!((network.objective(&state).unwrap() - plain_objective(view, &terms, &state)).abs() < 1e-11);
    }
}

#[test]
fn large_terms_that_cancel_leave_the_small_ones() {
    let network = Network::qubo(3, [(0, 0, 1e18), (1, 1, 0.25), (2, 2, -1e18)]).unwrap();
    assert_eq!(network.objective(&[1, 1, 1]), Ok(0.25));
}

#[test]
fn a_value_that_is_not_finite_is_refused_with_its_place() {
    for value in [f64::NAN, f64::INFINITY] {
        let error = Network::qubo(3, [(0, 0, 1.0), (1, 2, value)]).unwrap_err();
        assert!(error.to_string().starts_with("term (1, 2)"), "{error}");
    }
}

#[test]
fn many_states_at_once_score_as_each_does_alone() {
    for view in [View::MaxCut, View::Qubo, View::Ising] {
        let network = Network::from_terms(view, 5, glass_terms(5, 9)).unwrap();
        let states: Vec<_> = all_states(view, 5).take(27).collect();
        let alone: Vec<_> = states.iter().map(|state| network.objective(state).unwrap()).collect();
        assert_eq!(network.objectives(&states), Ok(alone));
        assert!(network.objectives(&[vec![2; 5]]).is_err());
    }
}
