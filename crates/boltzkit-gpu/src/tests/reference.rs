//! The shaders' dynamics in plain Rust, for one replica, with no bit tricks.

use boltzkit::backend::Rounded;

fn scramble(value: u32) -> u32 {
    let bits = (value ^ value >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

fn draw(key: [u32; 2], site: usize, stream: usize) -> u32 {
    scramble(scramble(key[0] ^ site as u32) ^ key[1].wrapping_add(stream as u32))
}

fn field(network: &Rounded<'_>, spins: &[i8], unit: usize) -> i64 {
    let pulls = network.row(unit).map(|(other, weight)| i64::from(weight) * i64::from(spins[other]));
    pulls.sum::<i64>() + i64::from(network.bias(unit))
}

pub fn energy(network: &Rounded<'_>, spins: &[i8]) -> f64 {
    let term =
        |unit: usize| i64::from(spins[unit]) * (field(network, spins, unit) + i64::from(network.bias(unit)));
    network.offset() - network.step() * (0..spins.len()).map(term).sum::<i64>() as f64 / 2.0
}

/// Which quantile a replica gets at a site.
pub type Place = fn(key: [u32; 2], site: usize, replica: usize) -> usize;

pub fn sparse_place(key: [u32; 2], site: usize, replica: usize) -> usize {
    let random = draw(key, site, replica / 4096) as usize;
    let row = random + replica / 128 % 32 + 32 * (replica / 32 % 4);
    row % 128 * 32 + (replica + (random >> 27)) % 32
}

pub fn dense_place(key: [u32; 2], site: usize, replica: usize) -> usize {
    (draw(key, site, replica / 4096) as usize + replica) % 4096
}

/// Updates the units in `order`, one at a time. `quantile` gives that of a site.
pub fn metropolis(
    network: &Rounded<'_>,
    order: &[u32],
    level: u32,
    quantile: impl Fn(usize) -> u32,
    spins: &mut [i8],
) {
    for (site, &unit) in order.iter().enumerate() {
        let threshold = match i64::from(quantile(site)) {
            0 => -1,
            quantile => (quantile * i64::from(level & 0xffff)) >> (level >> 16),
        };
        if i64::from(spins[unit as usize]) * field(network, spins, unit as usize) <= threshold {
            spins[unit as usize] *= -1;
        }
    }
}

/// Positions and velocities.
pub struct Particles(Vec<(i64, i64)>);

impl Particles {
    pub fn launch(key: [u32; 2], replica: usize, spins: &[i8]) -> Self {
        let launch = |(unit, &spin): (usize, &i8)| {
            let random = draw(key, unit, replica);
            (i64::from(spin) * i64::from(random % 1024 + 1), i64::from(random.cast_signed() >> 21))
        };
        Self(spins.iter().enumerate().map(launch).collect())
    }

    pub fn step(&mut self, network: &Rounded<'_>, [gain, shift]: [u32; 2], level: u32, spins: &mut [i8]) {
        let scaled =
            |value: i64, factor: u32, shift: u32| (value * i64::from(factor) + (1 << (shift - 1))) >> shift;
        for (unit, (position, velocity)) in self.0.iter_mut().enumerate() {
            *velocity += scaled(field(network, spins, unit), gain, shift) - scaled(*position, level, 13);
            *position += *velocity;
            if position.abs() > 8192 {
                (*position, *velocity) = (8192 * position.signum(), 0);
            }
        }
        spins
            .iter_mut()
            .zip(&self.0)
            .for_each(|(spin, (position, _))| *spin = if *position >= 0 { 1 } else { -1 });
    }
}
