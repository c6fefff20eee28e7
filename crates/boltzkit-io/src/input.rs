//! From a path to bytes, and from bytes to text.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use boltzkit::limits::FILE_BYTES;

use crate::compression;
use crate::encoding::Encoding;
use crate::error::{Error, Fault, Parsed, Result};

/// A file to read, with the encoding that the user gave for it. A reference to a path converts into one.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    /// `-` is standard input.
    pub path: &'a Path,
    /// With none, the encoding is found from the text.
    pub encoding: Option<Encoding>,
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Source<'a> {
    fn from(path: &'a P) -> Self {
        Self { path: path.as_ref(), encoding: None }
    }
}

/// A file's content, unpacked.
pub(crate) struct Input {
    /// It supplies the ending, and stands in messages.
    pub name: String,
    pub bytes: Vec<u8>,
    /// The size before unpacking.
    stored: usize,
    /// The encoding that the user named.
    encoding: Option<Encoding>,
    /// The legacy encoding in which the text was read, if it was only a guess.
    guessed: Cell<Option<&'static str>>,
}

/// Reads a text, such as a formula, in whatever encoding it was saved. `-` is standard input.
pub fn read_text(path: &Path) -> Result<String> {
    Input::load(path)?.parse(|input| input.afford(input.bytes.len()).map(|()| input.text().into_owned()))
}

impl Input {
    /// `-` is standard input.
    pub fn load(path: &Path) -> Result<Self> {
        let piped = path == Path::new("-");
        let name = if piped { "standard input".to_string() } else { path.display().to_string() };
        let read = || {
            if piped {
                return read_whole(io::stdin().lock(), 0);
            }
            let file = File::open(path)?;
            let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
            if size > FILE_BYTES { Ok(None) } else { read_whole(file, size) }
        };
        let too_large = Fault::new(format!("the file is past the limit of {FILE_BYTES} bytes; split it"));
        match read() {
            Ok(Some(bytes)) => Self::new(&name, bytes),
            Ok(None) => Err(too_large.in_file(&name)),
            Err(cause) => Err(Error::Io { action: "read", file: name, cause }),
        }
    }

    /// Loads a solution. One in JSON is always UTF-8, whatever the encoding of its model.
    pub fn load_solution(Source { path, encoding }: Source) -> Result<Self> {
        let input = Self::load(path)?;
        Ok(Self { encoding: encoding.filter(|_| !input.bytes.starts_with(b"{")), ..input })
    }

    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let stored = bytes.len();
        let bytes = compression::gunzip(bytes).map_err(|fault| fault.in_file(name))?;
        Ok(Self { name: name.to_string(), bytes, stored, encoding: None, guessed: Cell::new(None) })
    }

    pub fn with_encoding(self, encoding: Option<Encoding>) -> Self {
        Self { encoding, ..self }
    }

    /// What to tell the user if [`text`](Self::text) had to guess.
    pub fn encoding_note(&self) -> Option<String> {
        let remedy = "if names look wrong, give the right one, as in --encoding gbk";
        self.guessed.get().map(|name| format!("the encoding was guessed to be {name}; {remedy}"))
    }

    /// Runs a parser, and gives its fault the file's name.
    pub fn parse<T>(&self, parser: impl FnOnce(&Self) -> Parsed<T>) -> Result<T> {
        parser(self).map_err(|fault| fault.in_file(&self.name))
    }

    /// The text, in whatever encoding it was saved.
    pub fn text(&self) -> Cow<'_, str> {
        let encoding = self.encoding.unwrap_or_else(|| Encoding::guess(&self.bytes));
        let (text, used, _) = encoding.0.decode(&self.bytes);
        // All forms of Unicode have UTF-8 for output, and none of them is a guess.
        let is_guess = self.encoding.is_none() && used.output_encoding() != encoding_rs::UTF_8;
        self.guessed.set(is_guess.then(|| used.name()));
        unfenced(&text).map(|inside| Cow::Owned(inside.to_string())).unwrap_or(text)
    }

    /// Refuses so many `bytes` of text for a costly parser, if they came from a much smaller file.
    pub fn afford(&self, bytes: usize) -> Parsed<()> {
        let limit = compression::text_allowance(self.stored);
        if bytes <= limit { Ok(()) } else { Err(compression::too_large(limit, "bytes")) }
    }
}

/// All of `reader`, or `None` if that is past the limit.
fn read_whole(reader: impl Read, expected: usize) -> io::Result<Option<Vec<u8>>> {
    boltzkit::require_memory(expected, "its bytes").map_err(io::Error::other)?;
    let mut bytes = Vec::with_capacity(expected + 1);
    reader.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= FILE_BYTES).then_some(bytes))
}

/// What a Markdown fence holds, if the text is one. Its lines keep their numbers.
fn unfenced(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("```")?.trim_end().strip_suffix("```")?;
    Some(&inside[inside.find(['\n', '\r'])?..])
}
