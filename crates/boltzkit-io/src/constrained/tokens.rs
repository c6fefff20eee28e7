//! The tokens of an LP file.

use std::cmp::Ordering;

use crate::error::{Fault, Parsed, quoted};
use crate::lines::numbered_lines;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Section {
    Minimize,
    Maximize,
    Constraints,
    Bounds,
    Binary,
    General,
    /// What the section holds.
    Unsupported(&'static str),
    End,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Section(Section),
    Name(&'a str),
    /// A name with a colon after it.
    Label(&'a str),
    Number(f64),
    /// `<` and `<=` are the same in this format.
    Relation(Ordering),
    Sign(char),
    Implies,
    Finish,
}

const HEADINGS: [(Section, &[&str]); 10] = [
    (Section::Minimize, &["minimize", "minimise", "minimum", "min"]),
    (Section::Maximize, &["maximize", "maximise", "maximum", "max"]),
    (
        Section::Constraints,
        &["subject to", "such that", "s.t.", "st.", "st", "lazy constraints", "user cuts"],
    ),
    (Section::Unsupported("general constraints"), &["general constraints", "gencons"]),
    (Section::Bounds, &["bounds", "bound"]),
    (Section::Binary, &["binaries", "binary", "bin"]),
    (Section::General, &["generals", "general", "gen", "integers", "integer"]),
    (Section::Unsupported("semi-continuous variables"), &["semi-continuous", "semis", "semi"]),
    (Section::Unsupported("SOS constraints"), &["sos"]),
    (Section::End, &["end"]),
];

/// The section that a line opens, and the rest of the line.
pub(super) fn heading(line: &str) -> Option<(Section, &str)> {
    let after = |phrase: &str| {
        phrase.split(' ').try_fold(line, |rest, word| {
            let (head, rest) = rest.trim_start().split_at_checked(word.len())?;
            (head.eq_ignore_ascii_case(word) && !rest.starts_with(is_in_name)).then_some(rest)
        })
    };
    let (section, rest) = HEADINGS
        .iter()
        .find_map(|(section, phrases)| Some((*section, phrases.iter().copied().find_map(after)?.trim())))?;
    match section {
        _ if rest == ":" => Some((section, "")),
        // A row or a variable may be called `max` or `bin`.
        _ if rest.starts_with([':', '<', '>', '=', '['])
            && !matches!(section, Section::Minimize | Section::Maximize) =>
        {
            None
        }
        Section::Minimize | Section::Maximize | Section::Constraints => Some((section, rest)),
        _ if rest.starts_with(['+', '-', '*', '^']) || rest.eq_ignore_ascii_case("free") => None,
        Section::End if !rest.is_empty() => None,
        _ => Some((section, rest)),
    }
}

fn is_in_name(c: char) -> bool {
    !c.is_whitespace()
        && !matches!(c, '+' | '-' | '−' | '*' | '^' | '<' | '>' | '=' | '≤' | '≥' | ':' | '[' | ']')
}

/// The length of the name that `text` starts with. Brackets belong to it if they close, as in `x[0]`.
fn name_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += text[length..].find(|c| !is_in_name(c)).unwrap_or(text.len() - length);
        let inside = text[length..].strip_prefix('[').filter(|_| length > 0);
        let close = inside.and_then(|inside| {
            Some((inside, inside.find(|c: char| c.is_whitespace() || "[]*^".contains(c))?))
        });
        match close {
            Some((inside, at)) if inside[at..].starts_with(']') => length += at + 2,
            _ => return length,
        }
    }
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize, point: bool| {
        from + text.as_bytes()[from..]
            .iter()
            .take_while(|&&byte| byte.is_ascii_digit() || (point && byte == b'.'))
            .count()
    };
    let mantissa = digits(0, true);
    match text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(mantissa + 1, false),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(mantissa + 2, false),
        _ => mantissa,
    }
}

/// The token that `text` starts with, and its length.
fn token(text: &str) -> Result<(Token<'_>, usize), String> {
    use Ordering::{Equal, Greater, Less};
    const RELATIONS: [(&str, Ordering); 10] = [
        ("<=", Less),
        ("=<", Less),
        (">=", Greater),
        ("=>", Greater),
        ("==", Equal),
        ("<", Less),
        (">", Greater),
        ("=", Equal),
        ("≤", Less),
        ("≥", Greater),
    ];
    let first = text.chars().next().unwrap_or_default();
    Ok(match first {
        '-' if text.starts_with("->") => (Token::Implies, 2),
        '−' => (Token::Sign('-'), first.len_utf8()),
        '+' | '-' | '*' | '^' | '[' | ']' | '/' | ':' => (Token::Sign(first), 1),
        '0'..='9' | '.' => {
            let (number, rest) = text.split_at(number_length(text));
            let word = || quoted(text.split_whitespace().next().unwrap_or(text));
            let value = number.parse().ok().filter(|_| !rest.starts_with(','));
            let value = value.ok_or_else(|| {
                format!("{} is not a number; write a decimal with a point, as in 0.5", word())
            })?;
            // Some writers number their rows.
            if rest.starts_with(':') {
                (Token::Label(number), number.len() + 1)
            } else {
                (Token::Number(value), number.len())
            }
        }
        _ if is_in_name(first) => {
            let (name, rest) = text.split_at(name_length(text));
            match rest.trim_start().strip_prefix(':') {
                Some(after) => (Token::Label(name), text.len() - after.len()),
                None => (Token::Name(name), name.len()),
            }
        }
        _ => {
            let (sign, relation) =
                RELATIONS.iter().find(|pair| text.starts_with(pair.0)).ok_or("unknown sign")?;
            (Token::Relation(*relation), sign.len())
        }
    })
}

/// The lines that hold more than a comment, which runs from `\` to the end of the line.
pub(super) fn code_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines =
        numbered_lines(text).map(|(number, line)| (number, line.split('\\').next().unwrap_or(line).trim()));
    lines.filter(|line| !line.1.is_empty())
}

/// Each token with its line. The last is [`Token::Finish`].
pub(super) fn tokens(text: &str) -> Parsed<Vec<(usize, Token<'_>)>> {
    let mut tokens: Vec<(usize, Token<'_>)> = Vec::new();
    let mut current: Option<Section> = None;
    for (number, mut line) in code_lines(text) {
        let wants_name = matches!(tokens.last(), Some((_, Token::Sign('+' | '-' | '*'))));
        let is_name = |&(section, rest): &(Section, &str)| match section {
            Section::Minimize | Section::Maximize => current.is_some(),
            _ => wants_name || (current == Some(section) && !rest.is_empty()),
        };
        if let Some((section, rest)) = heading(line).filter(|found| !is_name(found)) {
            tokens.push((number, Token::Section(section)));
            current = Some(section);
            line = if tokens.len() == 1 { rest.trim_start_matches(':').trim_start() } else { rest };
            if section == Section::End {
                break;
            }
        }
        // A colon after the first word makes all of that a label, whatever it holds.
        let label = line
            .split_once(':')
            .filter(|(label, _)| !label.is_empty() && !label.contains([' ', '\t', '<', '>', '=']));
        if let Some((label, rest)) = label {
            tokens.push((number, Token::Label(label)));
            line = rest.trim_start();
        }
        while !line.is_empty() {
            let (token, length) = token(line).map_err(|problem| Fault::at(number, problem))?;
            tokens.push((number, token));
            line = line[length..].trim_start();
        }
    }
    tokens.push((tokens.last().map_or(1, |last| last.0), Token::Finish));
    Ok(tokens)
}
