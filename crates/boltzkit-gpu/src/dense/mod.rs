//! Dense networks, whose weights are planes of bits. A field is then a few counts of the bits in
//! which a row and a state differ, and both dynamics begin with that product.

pub(crate) mod bifurcation;
mod matrix;
mod metropolis;

use std::sync::Arc;

use boltzkit::Result;
use boltzkit::backend::{Kernels, Rounded};

use crate::gpu::Gpu;
use crate::kernel::DeviceKernel;
use bifurcation::Bifurcation;
use matrix::BitMatrix;
use metropolis::DenseMetropolis;

/// From this share of all possible links, counting bits is less work than following links.
const LEAST_DENSITY: f64 = 0.25;

pub(crate) fn suits(network: &Rounded<'_>) -> bool {
    let units = network.units() as f64;
    network.link_count() > 0 && 2.0 * network.link_count() as f64 >= LEAST_DENSITY * units * units
}

pub(crate) fn kernels(gpu: &Gpu, network: &Rounded<'_>, replicas: Option<usize>) -> Result<Kernels> {
    let matrix = Arc::new(BitMatrix::new(gpu, network)?);
    let magnitude = matrix.magnitude;
    // Reads come from plain annealing alone.
    let bifurcation = replicas.is_none().then(|| Bifurcation::new(network, matrix.clone()));
    Ok(Kernels {
        annealing: DeviceKernel::boxed(gpu, network, magnitude, DenseMetropolis(matrix), replicas)?,
        bifurcation: bifurcation
            .map(|algorithm| DeviceKernel::boxed(gpu, network, magnitude, algorithm, None))
            .transpose()?,
    })
}
