//! The character encoding of a text file.

use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::error::{Error, quoted};

/// A character encoding, parsed from any of its labels in the WHATWG Encoding Standard.
///
/// ```
/// use boltzkit_io::Encoding;
///
/// assert_eq!("gbk".parse::<Encoding>()?, "GB2312".parse()?);
/// # Ok::<(), boltzkit_io::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self, Error> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self).ok_or_else(|| {
            let examples = "utf-8, utf-16, gbk, big5, shift_jis, euc-kr, windows-1251 or windows-1252";
            Error::Format(format!("{} is not an encoding; name one such as {examples}", quoted(label)))
        })
    }
}

impl Encoding {
    pub(crate) fn guess(bytes: &[u8]) -> Self {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        // The detector skips ASCII at the start for free, but then takes a second for every 7 MB.
        let sample = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + 200_000);
        detector.feed(&bytes[..sample], sample == bytes.len());
        Self(detector.guess(None, Utf8Detection::Allow))
    }
}
