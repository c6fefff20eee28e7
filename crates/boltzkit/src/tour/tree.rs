//! A k-d tree that finds a point's nearest points, and the nearest in each direction.

use super::metric::{Point, squared_gap};

const LEAF: usize = 8;
/// A branch of fewer points is split without a look at the clock.
const QUICK: usize = 10_000;

pub(super) struct Tree {
    /// The points with their labels. Each branch owns a range of them, and gives half to each child.
    items: Vec<(Point, u32)>,
    /// The low and high corners of each branch. The children of branch b are 2b + 1 and 2b + 2.
    boxes: Vec<[Point; 2]>,
}

/// A search for the nearest `count` points outside the `shadows`.
struct Query<'a> {
    from: (Point, u32),
    count: usize,
    /// Points that are nearer to one of these than to `from` do not count.
    shadows: &'a [Point],
    /// Squared distances and places in the tree, nearest first.
    found: Vec<(f64, usize)>,
}

impl Tree {
    /// Once `is_over`, the tree is left unfinished. It then has a rougher order, and cannot be searched.
    pub fn new(items: Vec<(Point, u32)>, is_over: &dyn Fn() -> bool) -> Self {
        let branches = 2 * items.len().div_ceil(LEAF).next_power_of_two();
        let mut tree = Self { items, boxes: vec![Default::default(); branches] };
        tree.split(0, 0, tree.items.len(), is_over);
        tree
    }

    fn split(&mut self, branch: usize, from: usize, to: usize, is_over: &dyn Fn() -> bool) {
        if to - from > QUICK && is_over() {
            return;
        }
        let items = &mut self.items[from..to];
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for (point, _) in &*items {
            for axis in 0..3 {
                (low[axis], high[axis]) = (low[axis].min(point[axis]), high[axis].max(point[axis]));
            }
        }
        self.boxes[branch] = [low, high];
        if items.len() > LEAF {
            let extent = |axis: usize| high[axis] - low[axis];
            let axis =
                (1..3).fold(0, |widest, axis| if extent(axis) > extent(widest) { axis } else { widest });
            items.select_nth_unstable_by((to - from) / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            self.split(2 * branch + 1, from, from.midpoint(to), is_over);
            self.split(2 * branch + 2, from.midpoint(to), to, is_over);
        }
    }

    /// The points with their labels, in an order that keeps near points near.
    pub fn items(&self) -> &[(Point, u32)] {
        &self.items
    }

    /// The labels of the `count` points nearest to `from`, then of up to `around` points of which
    /// each is the nearest that does not lie behind an earlier one.
    pub fn near(&self, from: (Point, u32), count: usize, around: usize) -> Vec<u32> {
        let find = |count, shadows: &[Point]| {
            let mut query = Query { from, count, shadows, found: Vec::with_capacity(count + 1) };
            self.search(&mut query, 0, 0, self.items.len());
            query.found
        };
        let nearest = find(count, &[]);
        let mut labels: Vec<u32> = nearest.iter().map(|found| self.items[found.1].1).collect();
        let mut shadows = Vec::new();
        for &(gap, at) in nearest.iter().filter(|found| found.0 > 0.0 && around > 0) {
            if shadows.iter().all(|shadow| squared_gap(shadow, &self.items[at].0) >= gap) {
                shadows.push(self.items[at].0);
            }
        }
        while shadows.len() < around {
            let Some(&(_, at)) = find(1, &shadows).first() else { break };
            shadows.push(self.items[at].0);
            if !labels.contains(&self.items[at].1) {
                labels.push(self.items[at].1);
            }
        }
        labels
    }

    fn search(&self, query: &mut Query<'_>, branch: usize, from: usize, to: usize) {
        if to - from <= LEAF {
            return (from..to).for_each(|at| query.consider(&self.items[at], at));
        }
        let middle = from.midpoint(to);
        let mut halves = [(2 * branch + 1, from, middle), (2 * branch + 2, middle, to)]
            .map(|half| (query.gap_to(&self.boxes[half.0]), half));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (gap, (child, from, to)) in halves {
            if gap < query.reach() && !query.is_shadowed(&self.boxes[child]) {
                self.search(query, child, from, to);
            }
        }
    }
}

impl Query<'_> {
    fn reach(&self) -> f64 {
        self.found.get(self.count - 1).map_or(f64::INFINITY, |found| found.0)
    }

    fn gap_to(&self, [low, high]: &[Point; 2]) -> f64 {
        let point = &self.from.0;
        squared_gap(point, &std::array::from_fn(|axis| point[axis].max(low[axis]).min(high[axis])))
    }

    /// A shadow is a half-space, so it covers a box if it covers the corner that is least in it.
    fn is_shadowed(&self, corners: &[Point; 2]) -> bool {
        let point = &self.from.0;
        self.shadows.iter().any(|shadow| {
            let corner = std::array::from_fn(|axis| corners[usize::from(shadow[axis] < point[axis])][axis]);
            squared_gap(shadow, &corner) < squared_gap(point, &corner)
        })
    }

    fn consider(&mut self, (point, label): &(Point, u32), at: usize) {
        let gap = squared_gap(&self.from.0, point);
        let is_lit =
            || self.shadows.iter().all(|shadow| shadow != point && squared_gap(shadow, point) >= gap);
        if gap < self.reach() && *label != self.from.1 && is_lit() {
            self.found.insert(self.found.partition_point(|found| found.0 <= gap), (gap, at));
            self.found.truncate(self.count);
        }
    }
}
