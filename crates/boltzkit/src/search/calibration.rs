//! Temperatures from the costs of uphill moves near a local minimum (after Ben-Ameur, 2004).

/// The run begins where this share of the uphill moves is accepted.
const HOT_ACCEPTANCE: f64 = 0.2;
/// It ends this many times below the cheapest moves but a few.
const COLD_RATIO: f64 = 8.0;

/// The first and last temperatures that suit uphill moves of these `costs`.
pub(crate) fn temperatures_for(mut costs: Vec<f64>) -> (f64, f64) {
    costs.sort_unstable_by(f64::total_cmp);
    let Some(&median) = costs.get(costs.len() / 2) else { return (1.0, 1.0) };
    // A cost that is only a rounding error says nothing of the barriers.
    costs.retain(|&cost| cost > median * 1e-9);
    let cold = costs[costs.len() / 200] / COLD_RATIO;
    let accepted = |temperature: f64| costs.iter().map(|cost| libm::exp(-cost / temperature)).sum::<f64>();
    let mut hot = median;
    while hot > cold && accepted(hot) > HOT_ACCEPTANCE * costs.len() as f64 {
        hot *= 0.8;
    }
    (hot, cold)
}
