//! Positions for the nodes of a small graph.

use super::{Point, distance};

const ROUNDS: usize = 60;

/// Points whose distances follow those in the graph, by stress majorisation from a circle
/// (Gansner, Koren and North, "Graph drawing by stress majorization").
pub fn spread_out(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Point> {
    let wanted = hops(count, edges);
    let on_circle = |node: usize| (node as f64 / count as f64 * std::f64::consts::TAU).sin_cos().into();
    let mut points: Vec<Point> = (0..count).map(on_circle).collect();
    for node in (0..ROUNDS * count).map(|turn| turn % count).filter(|_| count > 1) {
        let (mut sum, mut weights) = ([0.0; 2], 0.0);
        for other in (0..count).filter(|&other| other != node) {
            let (here, there, length) = (points[node], points[other], wanted[node][other]);
            let (weight, stretch) = (length.powi(-2), length / distance(here, there).max(1e-9));
            sum =
                [0, 1].map(|axis| sum[axis] + weight * (there[axis] + stretch * (here[axis] - there[axis])));
            weights += weight;
        }
        points[node] = sum.map(|sum| sum / weights);
    }
    points
}

/// The fewest edges between each two nodes. Those with no path are a little further than any with one.
fn hops(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<f64>> {
    let mut hops = vec![vec![f64::INFINITY; count]; count];
    edges.into_iter().for_each(|(i, j)| (hops[i][j], hops[j][i]) = (1.0, 1.0));
    for via in 0..count {
        let onward = hops[via].clone();
        for row in &mut hops {
            let first = row[via];
            row.iter_mut().zip(&onward).for_each(|(hop, second)| *hop = hop.min(first + second));
        }
    }
    let apart = super::extent(hops.iter().flatten().copied())[1] + 1.0;
    hops.iter_mut().flatten().for_each(|hop| *hop = hop.min(apart));
    hops
}
