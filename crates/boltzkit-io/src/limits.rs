//! The sizes past which a file is refused, beside those of [`boltzkit::limits`].

/// Bytes that any gzip or xlsx file may unpack to.
pub const UNPACKED_BYTES: usize = 256_000_000;
/// Past [`UNPACKED_BYTES`], how many times its own size a file may unpack to.
pub const UNPACKED_RATIO: usize = 50;
/// Cells in one table, read or written.
pub const CELLS: usize = 400_000_000;
/// Different words in one column of data.
pub const LEVELS: usize = 500;

/// The most that a file of `packed` bytes may unpack to.
pub(crate) fn unpacked(packed: usize) -> usize {
    packed.saturating_mul(UNPACKED_RATIO).clamp(UNPACKED_BYTES, boltzkit::limits::FILE_BYTES)
}
