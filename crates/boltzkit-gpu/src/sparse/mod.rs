//! Metropolis sweeps of a sparse network: one dispatch for each colour, and one bit for each spin
//! (multi-spin coding).

pub(crate) mod colouring;

use boltzkit::backend::Rounded;
use boltzkit::{Kernel, Result};
use wgpu::Buffer;

use crate::adapter::AdapterKind;
use crate::algorithm::{BatchDispatches, COLUMN_LANES, HostBuffers, SUBMISSION_SWEEPS, SweepAlgorithm};
use crate::dispatch::{BatchConstants, Shader};
use crate::gpu::Gpu;
use crate::kernel::DeviceKernel;

/// Links are read and added in fours.
const GROUP: usize = 4;
/// The vectors in one bit plane of a sweep's thresholds.
const TABLE_ENTRIES: usize = 128;
/// One thread measures up to 2 to this power of sites.
const MEASURED_BITS: u32 = 6;
/// Mesa's software driver silently ends a thread's loops after 65,535 turns, so the groups that a
/// thread adds are kept to this.
const MOST_TURNS: usize = 32_768;

struct SparseMetropolis {
    /// The unit at each site. Sites are in order of colour.
    units: Buffer,
    class_sizes: Vec<usize>,
    sites: Buffer,
    links: Buffer,
    size: usize,
    groups: usize,
    /// The bits that hold any field, and one more than it.
    field_bits: u32,
    is_weighted: bool,
    is_biased: bool,
    measured_sites: usize,
}

pub(crate) fn kernel(gpu: &Gpu, network: &Rounded<'_>, replicas: Option<usize>) -> Result<Box<dyn Kernel>> {
    let classes = colouring::classes(network);
    let units = classes.concat();
    let mut site_of = vec![0; units.len()];
    units.iter().zip(0..).for_each(|(&unit, site)| site_of[unit as usize] = site);
    let is_weighted = (0..units.len()).any(|unit| network.row(unit).any(|(_, weight)| weight.abs() > 1));

    let (mut sites, mut links, mut row) = (Vec::new(), Vec::<[u32; GROUP]>::new(), Vec::new());
    let (mut twice_magnitude, mut longest) = (0, 1);
    for (&unit, site) in units.iter().zip(0..) {
        row.clear();
        row.extend(network.row(unit as usize).map(|(other, weight)| (site_of[other], weight)));
        let bias = network.bias(unit as usize);
        let reach = row.iter().map(|link| link.1.unsigned_abs()).sum::<u32>() + bias.unsigned_abs();
        // A site always agrees with itself, so such a link adds nothing.
        row.resize(row.len().next_multiple_of(GROUP), (site, 0));
        let first = links.len() as u32;
        for group in row.as_chunks::<GROUP>().0 {
            links.push(group.map(|(other, weight)| other | u32::from(weight < 0) << 31));
            links.extend(is_weighted.then(|| group.map(|(_, weight)| weight.unsigned_abs())));
        }
        sites.push([first, links.len() as u32, reach, bias.cast_unsigned()]);
        twice_magnitude += u64::from(reach + bias.unsigned_abs());
        longest = longest.max(row.len() / GROUP);
    }
    gpu.require_room(size_of_val(&links[..]).max(size_of_val(&sites[..])) as u64)?;
    if longest > MOST_TURNS && gpu.adapter().kind == AdapterKind::Software {
        return Err(gpu.too_large(&format!("has a unit with more than {} links", MOST_TURNS * GROUP)));
    }
    let reach = sites.iter().map(|site| site[2]).max().unwrap_or(0);
    let algorithm = SparseMetropolis {
        units: gpu.upload(&units),
        class_sizes: classes.iter().map(Vec::len).collect(),
        size: units.len(),
        groups: links.len() >> u32::from(is_weighted),
        field_bits: ((reach + 1).ilog2() + 1).max(3),
        is_weighted,
        is_biased: sites.iter().any(|site| site[3] != 0),
        measured_sites: (MOST_TURNS / longest).clamp(1, 1 << MEASURED_BITS),
        sites: gpu.upload(&sites),
        links: gpu.upload(&links),
    };
    DeviceKernel::boxed(gpu, network, twice_magnitude / 2, algorithm, replicas)
}

impl SweepAlgorithm for SparseMetropolis {
    fn name(&self) -> String {
        let weights =
            if self.is_weighted { format!("{}-bit fields", self.field_bits) } else { "signs".into() };
        format!("gpu sparse {weights}")
    }

    fn sweep_work(&self) -> (u64, u64) {
        let bits = self.field_bits as usize;
        let link = if self.is_weighted { 6 + 3 * bits } else { 10 };
        (
            self.class_sizes.len() as u64,
            ((self.size * (30 + 8 * bits) + self.groups * GROUP * link) / 32) as u64,
        )
    }

    fn bits_per_replica(&self) -> usize {
        self.size
    }

    fn program(&self, gpu: &Gpu, lanes: usize, buffers: &HostBuffers) -> BatchDispatches {
        let Self { size, field_bits, is_weighted, is_biased, measured_sites, .. } = *self;
        let columns = lanes / COLUMN_LANES;
        let constants =
            BatchConstants { units: size, replicas: lanes, measured_sites, ..BatchConstants::default() };
        let shader = |top: u32| {
            let declarations = format!(
                "const FIELD_BITS = {field_bits}u; const TOP = {top}u; const ENTRIES = {TABLE_ENTRIES}u;
                const IS_WEIGHTED = {is_weighted}; const IS_BIASED = {is_biased};"
            );
            Shader { gpu, source: declarations + include_str!("sweep.wgsl"), constants }
        };
        // A bias counts twice in a measurement, which takes one more bit.
        let (sweeping, measuring) = (shader(field_bits - 1), shader(field_bits + 1 + MEASURED_BITS));
        let moving = Shader { gpu, source: include_str!("transfer.wgsl").into(), constants };
        let table = TABLE_ENTRIES * field_bits as usize;
        let (spins, tables) =
            (&gpu.buffer(size * lanes / 8), &gpu.buffer(SUBMISSION_SWEEPS * table * COLUMN_LANES / 8));
        let (network, moved) = (
            [(3, spins), (4, &self.sites), (5, &self.links)],
            [(1, &buffers.packed), (3, spins), (4, &self.units)],
        );

        let site = sweeping.dispatch("flip", &[&network[..], &[(6, tables)]].concat(), columns);
        let firsts =
            self.class_sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size)));
        let measured = [&network[..], &[(2, &buffers.totals)]].concat();
        BatchDispatches {
            start: vec![moving.dispatch("receive", &moved, size * lanes / 32)],
            prepare: Some(sweeping.dispatch(
                "tabulate",
                &[(0, &buffers.quantiles), (6, tables), (7, &buffers.levels)],
                table,
            )),
            sweep: firsts.zip(&self.class_sizes).map(|(first, &size)| site.over(first, size)).collect(),
            measure: measuring.dispatch("measure", &measured, size.div_ceil(measured_sites) * columns),
            export: moving.dispatch("send", &moved, 2 * size),
        }
    }
}
