//! Numbers as spreadsheets write them, with either decimal mark, and with a currency or percent sign.

/// The decimal mark of a whole table.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum DecimalMark {
    #[default]
    Point,
    Comma,
    /// Nothing says whether the mark in a cell like `1,234` separates thousands.
    Unclear,
}

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];
const CURRENCIES: [char; 12] = ['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '₺', '₪', '₫', '฿'];

impl DecimalMark {
    /// Lets the cells that can be read in only one way decide.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, separator: u8) -> Self {
        let (mut sure_point, mut sure_comma, mut points, mut commas) = (false, false, false, false);
        for cell in cells {
            if !cell.bytes().any(|byte| (byte == b'.' && !sure_point) || (byte == b',' && !sure_comma)) {
                continue;
            }
            match (read(cell, '.', ','), read(cell, ',', '.')) {
                (Some(_), None) => sure_point = true,
                (None, Some(_)) => sure_comma = true,
                (Some(_), Some(_)) if cell.contains(',') => commas = true,
                (Some(_), Some(_)) => points = true,
                (None, None) => {}
            }
        }
        match (sure_point, sure_comma) {
            (true, false) => Self::Point,
            (false, true) => Self::Comma,
            _ if !commas && (separator == b',' || (separator != b';' && !sure_comma)) => Self::Point,
            // Spreadsheets separate by semicolons where the decimal mark is a comma.
            (false, false) if separator == b';' && !points => Self::Comma,
            _ => Self::Unclear,
        }
    }

    /// The cell's number, or the end of a sentence that says why it has none.
    pub fn parse(self, cell: &str) -> Result<f64, &'static str> {
        let (with_point, with_comma) = (|| read(cell, '.', ','), || read(cell, ',', '.'));
        let value = match self {
            Self::Point => with_point().or_else(with_comma),
            Self::Comma => with_comma().or_else(with_point),
            Self::Unclear if cell.contains(['.', ',']) && with_point().and(with_comma()).is_some() => {
                return Err("could have a decimal mark or a thousands separator; \
                            remove the separator, or add a 0 to the decimals");
            }
            Self::Unclear => with_point().or_else(with_comma),
        };
        value.ok_or("is not a number; write it like -1.5 or 2e-3")
    }
}

/// A number that no others help to read. A point is a decimal mark, and so is a comma that cannot be more.
pub(crate) fn lone_number(text: &str) -> Result<f64, &'static str> {
    if text.contains(',') { DecimalMark::Unclear } else { DecimalMark::Point }.parse(text)
}

pub(crate) fn is_numeral(cell: &str) -> bool {
    // "Nan" and "Inf" may be names, so a numeral needs a digit.
    cell.chars().any(|c| matches!(c, '0'..='9' | '０'..='９'))
        && read(cell, '.', ',').or_else(|| read(cell, ',', '.')).is_some()
}

#[inline]
fn read(cell: &str, mark: char, grouping: char) -> Option<f64> {
    match fast_float2::parse(cell) {
        Ok(value) if mark == '.' || !cell.contains('.') => Some(value),
        _ if cell.starts_with(char::is_alphabetic) => None,
        _ if !cell.is_ascii() && cell.contains(|c| narrow(c) != c) => {
            read(&cell.chars().map(narrow).collect::<String>(), mark, grouping)
        }
        _ if cell.contains(CURRENCIES) || cell.ends_with('%') => read_with_unit(cell, mark, grouping),
        _ => read_styled(cell, mark, grouping),
    }
}

/// The number that `50%`, `-$23` or `23 €` shows. Accounts put a negative amount in brackets.
fn read_with_unit(cell: &str, mark: char, grouping: char) -> Option<f64> {
    let negated = cell.strip_prefix(['-', '−']).or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let amount = negated.unwrap_or(cell);
    let bare =
        amount.strip_prefix(CURRENCIES).or(amount.strip_suffix(CURRENCIES)).or(amount.strip_suffix('%'));
    let value = read_styled(bare?.trim(), mark, grouping).filter(|value| value.is_finite())?;
    if negated.is_some() { (value >= 0.0).then_some(-value) } else { Some(value) }
}

/// The ASCII character that a full-width one stands for.
fn narrow(typed: char) -> char {
    if matches!(typed, '！'..='～') { char::from((typed as u32 - 0xfee0) as u8) } else { typed }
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
