//! Numbers as spreadsheets write them, with either decimal mark.

/// The decimal mark of a whole table.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Decimal {
    #[default]
    Point,
    Comma,
    /// Every mark could as well separate thousands, as in `1,234`.
    Unclear,
}

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

impl Decimal {
    /// Lets the first cell that can be read in only one way decide.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, separator: u8) -> Self {
        let (mut commas, mut points) = (false, false);
        for cell in cells.filter(|cell| cell.bytes().any(|byte| byte == b',' || byte == b'.')) {
            match (read(cell, '.', ','), read(cell, ',', '.')) {
                (Some(_), None) => return Self::Point,
                (None, Some(_)) => return Self::Comma,
                (Some(_), Some(_)) if cell.contains(',') => commas = true,
                (Some(_), Some(_)) => points = true,
                (None, None) => {}
            }
        }
        // Spreadsheets separate by semicolons where the decimal mark is a comma.
        match (separator == b';', commas, points) {
            (true, true, false) => Self::Comma,
            (true, _, true) | (false, true, _) => Self::Unclear,
            _ => Self::Point,
        }
    }

    /// The cell's number, or the end of a sentence that says why it has none.
    pub fn parse(self, cell: &str) -> Result<f64, &'static str> {
        let value = match self {
            Self::Point => read(cell, '.', ','),
            Self::Comma => read(cell, ',', '.'),
            Self::Unclear => read(cell, '.', ',').filter(|_| !cell.contains(['.', ','])),
        };
        value.ok_or_else(|| match self {
            _ if !is_numeral(cell) => "is not a number; write it like -1.5 or 2e-3",
            Self::Unclear => {
                "could have a decimal mark or a thousands separator; remove the separator, or add a 0 to the decimals"
            }
            _ => "has another decimal mark than the cells before it; use one mark throughout",
        })
    }
}

pub(super) fn is_numeral(cell: &str) -> bool {
    // "Nan" and "Inf" may be names, so a numeral needs a digit.
    cell.bytes().any(|byte| byte.is_ascii_digit())
        && read(cell, '.', ',').or_else(|| read(cell, ',', '.')).is_some()
}

#[inline]
fn read(cell: &str, mark: char, grouping: char) -> Option<f64> {
    match fast_float2::parse(cell) {
        Ok(value) if mark == '.' || !cell.contains('.') => Some(value),
        _ if cell.starts_with(char::is_alphabetic) => None,
        _ => read_styled(cell, mark, grouping),
    }
}

/// Takes a typographic minus, and thousands separators if they stand at every third digit.
fn read_styled(cell: &str, mark: char, grouping: char) -> Option<f64> {
    let (sign, unsigned) = match cell.strip_prefix(['-', '−']) {
        Some(rest) => ("-", rest),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (whole, rest) = unsigned.split_at(unsigned.find([mark, 'e', 'E']).unwrap_or(unsigned.len()));
    let groups: Vec<&str> = whole.split(|c| c == grouping || SPACES.contains(&c)).collect();
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    let regular = groups.len() == 1 || (leads && groups[1..].iter().all(|group| group.len() == 3));
    if !regular || rest.contains(grouping) || whole.contains(['+', '-']) {
        return None;
    }
    fast_float2::parse(format!("{sign}{}{}", groups.concat(), rest.replace(mark, "."))).ok()
}
