//! Unpacks gzip, and stops a small file from growing without end.

use std::io::Read;

use boltzkit::limits::{FILE_BYTES, UNPACKED_BYTES, UNPACKED_LINES, UNPACKED_RATIO, UNPACKED_TEXT_BYTES};

use crate::error::{Fault, Parsed};
use crate::signature;

/// The bytes that are unpacked between two looks at the limit.
const STEP: u64 = 1 << 20;

/// The most that `packed` bytes may unpack to.
pub(crate) fn allowance(packed: usize) -> usize {
    packed.saturating_mul(UNPACKED_RATIO).clamp(UNPACKED_BYTES, FILE_BYTES)
}

/// The same, for a parser that takes tens of times the room of its text.
pub(crate) fn text_allowance(packed: usize) -> usize {
    packed.saturating_mul(UNPACKED_RATIO).max(UNPACKED_TEXT_BYTES)
}

pub(crate) fn too_large(limit: usize, things: &str) -> Fault {
    Fault::new(format!(
        "the file unpacks to more than {limit} {things}, the limit for its size; if that is right, unpack it first"
    ))
}

/// Gzip is known by its first bytes, whatever the file is called. Other bytes pass through.
pub(crate) fn gunzip(bytes: Vec<u8>) -> Parsed<Vec<u8>> {
    if !bytes.starts_with(signature::GZIP) {
        return Ok(bytes);
    }
    let damaged =
        |cause| Fault::new(format!("the gzip data is damaged or cut short ({cause}); copy it again"));
    let (mut decoder, mut unpacked) = (flate2::bufread::MultiGzDecoder::new(bytes.as_slice()), Vec::new());
    while decoder.by_ref().take(STEP).read_to_end(&mut unpacked).map_err(damaged)? > 0 {
        // Going by the part that has been read stops a large bomb as early as a small one.
        let limit = allowance(bytes.len() - decoder.get_ref().len());
        if unpacked.len() > limit {
            return Err(too_large(limit, "bytes"));
        }
    }
    if unpacked.len() / UNPACKED_RATIO > bytes.len() && !is_binary(&unpacked) {
        check_lines(&unpacked)?;
    }
    Ok(unpacked)
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(signature::NPY) || signature::is_safetensors(bytes)
}

/// A row or a column of a table takes many times the room of the two bytes that can state it.
fn check_lines(text: &[u8]) -> Parsed<()> {
    let (mut start, mut lines) = (0, 0);
    for end in memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]) {
        // The second byte of a CRLF ends no further line.
        lines += usize::from(end > start || (0 < end && end < text.len() && text[end - 1..=end] != *b"\r\n"));
        if lines > UNPACKED_LINES || end - start > UNPACKED_LINES {
            return Err(too_large(
                UNPACKED_LINES,
                if lines > UNPACKED_LINES { "lines" } else { "bytes in a line" },
            ));
        }
        start = end + 1;
    }
    Ok(())
}
