//! A compiled formula: instructions in a straight line, which redo only what a move has changed.

use std::ops::Range;

use super::operation::Operation;

/// The instructions that may be visited in finding what depends on each variable. Variables that
/// come after that are evaluated in full, so that a dense formula does not take quadratic memory.
const MOST_DEPENDANTS: usize = 4_000_000;
/// Points are compared this many values at a time, without a branch.
const BLOCK: usize = 16;
const LARGE_CONSTANT: f64 = 1e9;

#[derive(Debug, Clone, Copy)]
pub(super) struct Instruction {
    pub operation: Operation,
    pub first: u32,
    pub second: u32,
    pub result: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Tape {
    instructions: Vec<Instruction>,
    /// For each of the first variables, its part of `dependants`.
    reach: Vec<Range<usize>>,
    dependants: Vec<Instruction>,
    /// Every value at the origin: the variables, then constants and results.
    slots: Vec<f64>,
    result: usize,
}

fn execute(instructions: &[Instruction], slots: &mut [f64]) {
    for &Instruction { operation, first, second, result } in instructions {
        slots[result as usize] = operation.apply(slots[first as usize], slots[second as usize]);
    }
}

/// A sum and its rounding error.
fn two_sum(mut sum: f64, term: f64) -> (f64, f64) {
    let mut error = 0.0;
    crate::sum::two_sum(&mut sum, &mut error, term);
    (sum, error)
}

impl Tape {
    pub fn new(variables: usize, mut slots: Vec<f64>, instructions: Vec<Instruction>, result: usize) -> Self {
        execute(&instructions, &mut slots);
        // The instructions that read each slot, as linked lists. Operand k of instruction i is link 2i + k.
        let (mut heads, mut links) = (vec![None; slots.len()], Vec::with_capacity(2 * instructions.len()));
        for (link, slot) in (0u32..).zip(instructions.iter().flat_map(|each| [each.first, each.second])) {
            links.push(heads[slot as usize].replace(link));
        }
        let readers = |slot: u32| {
            std::iter::successors(heads[slot as usize], |&link| links[link as usize])
                .map(|link| link as usize / 2)
        };
        let (mut reach, mut dependants) = (Vec::new(), Vec::new());
        let mut seen_by = vec![u32::MAX; instructions.len()];
        for variable in 0..variables as u32 {
            let (first, mut pending) = (dependants.len(), vec![variable]);
            if first > MOST_DEPENDANTS {
                break;
            }
            while let Some(slot) = pending.pop() {
                for reader in readers(slot) {
                    if std::mem::replace(&mut seen_by[reader], variable) != variable {
                        dependants.push(instructions[reader]);
                        pending.push(instructions[reader].result);
                    }
                }
            }
            dependants[first..].sort_unstable_by_key(|instruction| instruction.result);
            reach.push(first..dependants.len());
        }
        Self { instructions, reach, dependants, slots, result }
    }

    /// The nominal cycles of a full evaluation.
    pub fn cycles(&self) -> u64 {
        self.instructions.iter().map(|instruction| instruction.operation.cycles()).sum()
    }

    /// Working memory for [`evaluate`](Self::evaluate).
    pub fn slots(&self) -> Vec<f64> {
        self.slots.clone()
    }

    /// The value at `point`. It has the same bits whichever point `slots` were last used for.
    pub fn evaluate(&self, point: &[f64], slots: &mut [f64]) -> f64 {
        match self.shortcut(point, &slots[..point.len()]) {
            Some(moved) => {
                for variable in moved.into_iter().flatten() {
                    slots[variable] = point[variable];
                    execute(&self.dependants[self.reach[variable].clone()], slots);
                }
            }
            None => {
                slots[..point.len()].copy_from_slice(point);
                execute(&self.instructions, slots);
            }
        }
        slots[self.result]
    }

    /// Whether it has a number beside which the others could vanish from a sum.
    pub fn has_large_constant(&self) -> bool {
        self.slots.iter().any(|value| value.abs() >= LARGE_CONSTANT && value.is_finite())
    }

    /// The value at `point` with compensated sums, and the remainder that it cannot hold.
    pub fn evaluate_compensated(&self, point: &[f64]) -> (f64, f64) {
        let mut slots: Vec<_> = point.iter().chain(&self.slots[point.len()..]).map(|&x| (x, 0.0)).collect();
        for &Instruction { operation, first, second, result } in &self.instructions {
            let ((a, a_rest), (b, b_rest)) = (slots[first as usize], slots[second as usize]);
            let value = operation.apply(a, b);
            let rest = match operation {
                Operation::Add => two_sum(a, b).1 + a_rest + b_rest,
                Operation::Subtract => two_sum(a, -b).1 + a_rest - b_rest,
                Operation::Multiply => a * b_rest + b * a_rest,
                Operation::Divide => (a_rest - value * b_rest) / b,
                Operation::Negate => -a_rest,
                Operation::Abs => a.signum() * a_rest,
                Operation::When if a != 0.0 => b_rest,
                Operation::Unless if a == 0.0 => b_rest,
                _ => 0.0,
            };
            slots[result as usize] =
                if (value + rest).is_finite() { two_sum(value, rest) } else { (value, 0.0) };
        }
        slots[self.result]
    }

    /// A bound on the rounding error at `point`, in units of the machine epsilon, by running error
    /// analysis (Wilkinson, 1963). Whole numbers are exact, as is a whole result of them.
    pub fn term_size(&self, point: &[f64], slots: &mut [f64]) -> f64 {
        /// Stands in for the machine epsilon, which is too small to measure a slope with.
        const PROBE: f64 = 1e-9;
        self.evaluate(point, slots);
        let mut sizes: Vec<f64> =
            slots.iter().map(|value| if value.fract() == 0.0 { 0.0 } else { value.abs() }).collect();
        for &Instruction { operation, first, second, result } in &self.instructions {
            let [a, b, value] = [first, second, result].map(|slot| slots[slot as usize]);
            let [size_a, size_b] = [first, second].map(|slot| sizes[slot as usize]);
            // The lesser of the two sides, so that a jump is not taken for a slope.
            let inherited = |da: f64, db: f64| {
                let change = |probe: f64| (operation.apply(a + probe * da, b + probe * db) - value).abs();
                Some(change(PROBE).min(change(-PROBE)) / PROBE).filter(|size| size.is_finite()).unwrap_or(0.0)
            };
            if size_a + size_b > 0.0 {
                let own = &mut sizes[result as usize];
                let carried = inherited(size_a, 0.0) + inherited(0.0, size_b);
                *own = carried + if carried > 0.0 { value.abs() } else { *own };
            }
        }
        Some(sizes[self.result]).filter(|size| size.is_finite()).unwrap_or(0.0)
    }

    /// The variables that moved, if redoing their dependants is less work than a full evaluation.
    /// After a refused move, the next point differs from the last in two.
    fn shortcut(&self, point: &[f64], last: &[f64]) -> Option<[Option<usize>; 2]> {
        let (mut moved, mut count, mut work) = ([None; 2], 0, 0);
        for (block, (new, old)) in point.chunks(BLOCK).zip(last.chunks(BLOCK)).enumerate() {
            let differences = new.iter().zip(old).map(|(new, old)| new.to_bits() ^ old.to_bits());
            if differences.clone().fold(0, |any, difference| any | difference) == 0 {
                continue;
            }
            for (variable, _) in (block * BLOCK..).zip(differences).filter(|pair| pair.1 != 0) {
                *moved.get_mut(count)? = Some(variable);
                (count, work) = (count + 1, work + self.reach.get(variable)?.len());
            }
        }
        (work < self.instructions.len()).then_some(moved)
    }
}
