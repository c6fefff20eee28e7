//! The first bytes by which the binary formats are known, whatever a file is called.

pub(crate) const GZIP: &[u8] = b"\x1f\x8b";
pub(crate) const NPY: &[u8] = b"\x93NUMPY";
/// An xlsx workbook is a zip archive.
pub(crate) const ZIP: &[u8] = b"PK\x03\x04";
/// The container of xls workbooks, and of xlsx workbooks that have a password.
pub(crate) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Whether the bytes begin with a header's length, which no text does, and then a JSON object.
pub(crate) fn is_safetensors(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}
