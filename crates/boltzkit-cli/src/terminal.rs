//! Keeps the escape codes in users' names and files from acting on a terminal.

use std::io::{self, Write};

/// Writes each control character but a tab or a line feed as `\u001b` and the like, which JSON reads too.
pub struct Escaped<W>(pub W);

impl<W: Write> Write for Escaped<W> {
    /// Takes all the `bytes`, which must not end inside a character.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // 0xc2 begins the controls outside ASCII. A fold has no branches, so it is vectorised.
        let is_suspect = |byte: u8| ((byte < b' ') & (byte != b'\n')) | (byte == 0x7f) | (byte == 0xc2);
        if !bytes.iter().fold(false, |found, &byte| found | is_suspect(byte)) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        let mut text = String::with_capacity(bytes.len());
        for c in String::from_utf8_lossy(bytes).chars() {
            match c.is_control() && !matches!(c, '\n' | '\t') {
                true => text += &format!("\\u{:04x}", u32::from(c)),
                false => text.push(c),
            }
        }
        self.0.write_all(text.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
