//! A value as text, by a specification such as `>8,.2`, in the manner of Rust and Python.

use unicode_width::UnicodeWidthStr;

use super::table::Cell;

/// The greatest width, and the most decimals.
const MAX_DIGITS: usize = 1000;

/// `value` by `spec`: `[<|>][#][0][WIDTH][,][.DECIMALS][d|f|x|X|b|size]`. `None` if that is no such
/// specification, or does not suit the value.
pub fn format(value: Cell, spec: &str) -> Option<String> {
    let mut rest = spec;
    let (is_left, is_right) = (eat(&mut rest, '<'), eat(&mut rest, '>'));
    let (has_prefix, has_zeros) = (eat(&mut rest, '#'), eat(&mut rest, '0'));
    let width = count(&mut rest)?;
    let has_commas = eat(&mut rest, ',');
    let decimals = if eat(&mut rest, '.') { Some(count(&mut rest)?) } else { None };
    let (prefix, body) = match (value, rest, decimals) {
        (Cell::Int(bits), "x", None) => ("0x", format!("{bits:x}")),
        (Cell::Int(bits), "X", None) => ("0x", format!("{bits:X}")),
        (Cell::Int(bits), "b", None) => ("0b", format!("{bits:b}")),
        (_, "size", _) => ("", size(value.number()?, decimals.unwrap_or(1))),
        (_, "" | "f", Some(decimals)) => ("", format!("{:.decimals$}", value.number()?)),
        (_, "" | "d" | "f", None) => ("", value.to_string()),
        _ => return None,
    };
    let is_number = value.number().is_some();
    if has_commas && !(is_number && prefix.is_empty()) {
        return None;
    }
    let (prefix, digits) = match body.strip_prefix('-') {
        Some(digits) if is_number => ("-", digits),
        _ => (if has_prefix { prefix } else { "" }, &*body),
    };
    let digits = if has_commas { with_commas(digits) } else { digits.to_owned() };
    let missing = width.saturating_sub(prefix.len() + digits.width());
    Some(if has_zeros {
        [prefix, &"0".repeat(missing), &digits].concat()
    } else if is_right || is_number && !is_left {
        [&" ".repeat(missing), prefix, &digits].concat()
    } else {
        [prefix, &digits, &" ".repeat(missing)].concat()
    })
}

fn eat(rest: &mut &str, sign: char) -> bool {
    rest.strip_prefix(sign).map(|after| *rest = after).is_some()
}

/// The number that `rest` starts with, or 0.
fn count(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    if digits.is_empty() { Some(0) } else { digits.parse().ok().filter(|&n| n <= MAX_DIGITS) }
}

fn size(mut amount: f64, decimals: usize) -> String {
    let mut text = format!("{amount} B");
    for unit in ["KiB", "MiB", "GiB", "TiB", "PiB"] {
        if amount.abs().round() < 1024.0 {
            break;
        }
        amount /= 1024.0;
        text = format!("{amount:.decimals$} {unit}");
    }
    text
}

fn with_commas(number: &str) -> String {
    let whole = number.bytes().take_while(u8::is_ascii_digit).count();
    let mut text = number.to_owned();
    (1..whole).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    text
}
