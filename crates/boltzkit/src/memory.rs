//! Refuses a job that cannot fit in memory, since running out of it later ends the process.

use crate::{Error, Result};

/// Smaller needs are not worth a call to the system.
const SMALLEST_CHECKED: usize = 8_000_000;

/// Checks that this process can have `bytes` more, and otherwise says that `what` needs them.
///
/// The system is asked for the memory, which is given back untouched. That respects any limit on
/// the process, such as `ulimit -v`. A system that promises more than it has can still run out.
///
/// ```
/// let refusal = boltzkit::require_memory(usize::MAX / 4, "the table").unwrap_err();
/// assert!(refusal.to_string().starts_with("not enough memory for the table"));
/// ```
pub fn require_memory(bytes: usize, what: impl std::fmt::Display) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    if bytes < SMALLEST_CHECKED || trial.try_reserve_exact(bytes).is_ok() {
        // The optimiser may drop an allocation that nothing sees.
        std::hint::black_box(&mut trial);
        // After freeing a large block, glibc serves such sizes from its heap, where a growing vector is copied.
        trial.shrink_to(1);
        return Ok(());
    }
    let (size, unit) =
        if bytes < 1_000_000_000 { (bytes as f64 / 1e6, "MB") } else { (bytes as f64 / 1e9, "GB") };
    Err(Error::TooLarge(format!(
        "not enough memory for {what}: about {size:.1} {unit} more is needed; \
         make the job smaller, or give it more memory"
    )))
}
