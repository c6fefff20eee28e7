//! From a path to bytes, and from bytes to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use boltzkit::limits::FILE_BYTES;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::error::{Error, Fault, Parsed, Result};
use crate::limits;

/// The name to show for `path`, and its bytes. `-` is standard input.
pub(crate) fn load(path: &Path) -> Result<(String, Vec<u8>)> {
    let piped = path == Path::new("-");
    let name = if piped { "standard input".to_string() } else { path.display().to_string() };
    let read = || {
        if piped {
            return read_up_to(io::stdin().lock(), 0, FILE_BYTES);
        }
        let file = File::open(path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        if size > FILE_BYTES { Ok(None) } else { read_up_to(file, size, FILE_BYTES) }
    };
    match read() {
        Ok(Some(bytes)) => Ok((name, bytes)),
        Ok(None) => {
            Err(Fault::new(format!("the file is past the limit of {FILE_BYTES} bytes; split it"))
                .in_file(&name))
        }
        Err(cause) => Err(Error::Io { action: "read", file: name, cause }),
    }
}

/// All of `reader`, or `None` if it holds more than `limit` bytes.
fn read_up_to(reader: impl Read, expected: usize, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(expected.min(limit) + 1);
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Unpacks gzip, which is known by its first bytes whatever the file is called.
pub(crate) fn unpack(bytes: Vec<u8>) -> Parsed<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let limit = limits::unpacked(bytes.len());
    // A gzip file ends with its unpacked size, which is good enough to reserve by.
    let expected = bytes.last_chunk().map_or(0, |&size| u32::from_le_bytes(size) as usize);
    match read_up_to(flate2::bufread::MultiGzDecoder::new(bytes.as_slice()), expected, limit) {
        Ok(Some(unpacked)) => Ok(unpacked),
        Ok(None) => Err(Fault::new(format!(
            "the file unpacks to more than {limit} bytes, the limit for its size; if that is right, unpack it first"
        ))),
        Err(cause) => {
            Err(Fault::new(format!("the gzip data is damaged or cut short ({cause}); copy it again")))
        }
    }
}

/// The text in `bytes`, in whatever encoding it was saved.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector skips ASCII at the start for free, but then takes a second for every 7 MB.
    let sample = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + 200_000);
    detector.feed(&bytes[..sample], sample == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}
