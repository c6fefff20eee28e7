//! Sets of units, as bits in words.

/// The words that hold `count` bits.
pub(super) fn words(count: usize) -> usize {
    count.div_ceil(64)
}

#[inline(always)]
pub(super) fn get(words: &[u64], index: usize) -> bool {
    words[index / 64] >> (index % 64) & 1 == 1
}

#[inline(always)]
pub(super) fn set(words: &mut [u64], index: usize, on: bool) {
    let word = &mut words[index / 64];
    *word = *word & !(1 << (index % 64)) | u64::from(on) << (index % 64);
}

/// The byte numbered `index`, where each word holds eight.
#[inline(always)]
pub(super) fn byte(words: &[u64], index: usize) -> usize {
    (words[index / 8] >> (index % 8 * 8) & 0xff) as usize
}

/// Sixteen bits, for the vector numbered `index`.
#[inline(always)]
pub(super) fn sixteen(words: &[u64], index: usize) -> u64 {
    words[index / 4] >> (index % 4 * 16) & 0xffff
}

#[inline(always)]
pub(super) fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// The places of the set bits of one word.
#[inline(always)]
pub(super) fn ones_in(mut word: u64) -> impl Iterator<Item = usize> {
    (0..word.count_ones()).map(move |_| {
        let place = word.trailing_zeros() as usize;
        word &= word - 1;
        place
    })
}

#[inline(always)]
pub(super) fn ones(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(at, &word)| ones_in(word).map(move |place| at * 64 + place))
}

pub(super) fn pack(values: impl ExactSizeIterator<Item = bool>) -> Vec<u64> {
    let mut packed = vec![0; words(values.len())];
    values.enumerate().for_each(|(index, on)| set(&mut packed, index, on));
    packed
}

/// For each unit, the set of the samples in which it is on.
#[derive(Default)]
pub(super) struct Columns {
    /// The words of one unit.
    stride: usize,
    words: Vec<u64>,
}

impl Columns {
    /// `word` gives one of the `words` of one of the `samples`.
    #[inline(always)]
    pub fn fill(&mut self, samples: usize, words: usize, word: impl Fn(usize, usize) -> u64) {
        self.stride = samples.div_ceil(64);
        self.words.resize(64 * words * self.stride, 0);
        for down in 0..self.stride {
            for (across, units) in self.words.chunks_mut(64 * self.stride).enumerate() {
                let mut square = [0; 64];
                for (cell, sample) in square.iter_mut().zip(64 * down..samples) {
                    *cell = word(sample, across);
                }
                transpose(&mut square);
                for (unit, cell) in units.chunks_exact_mut(self.stride).zip(square) {
                    unit[down] = cell;
                }
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, unit: usize) -> &[u64] {
        &self.words[unit * self.stride..][..self.stride]
    }
}

/// Swaps the two quarters off the diagonal, and then does so within ever smaller squares.
#[inline(always)]
fn transpose(square: &mut [u64; 64]) {
    for size in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << size) + 1);
        for rows in square.chunks_exact_mut(2 * size) {
            let (upper, lower) = rows.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> size ^ *lower) & low_halves;
                (*upper, *lower) = (*upper ^ differing << size, *lower ^ differing);
            }
        }
    }
}
