//! Other people's text in a form that a terminal shows, and does not obey.

use std::borrow::Cow;

use bstr::ByteSlice;

/// `text` on one line, with its control characters escaped.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Every cell of a table passes through here. Without an early exit, the loop is vectorised.
    if text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte)) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    text.chars().for_each(|c| push(&mut safe, c));
    Cow::Owned(safe)
}

/// As [`printable`], but line ends and tabs stay. A byte that is not UTF-8 becomes `\xNN`.
pub fn printable_lines(text: &[u8]) -> String {
    let mut safe = String::with_capacity(text.len());
    for (start, end, c) in text.char_indices() {
        match &text[start..end] {
            b"\n" | b"\t" => safe.push(c),
            b"\r" if text.get(end) == Some(&b'\n') => safe.push(c),
            bytes if bytes.is_utf8() => push(&mut safe, c),
            bytes => safe.extend(bytes.escape_bytes()),
        }
    }
    safe
}

/// As [`printable_lines`], but the codes that only choose a colour or a style stay.
pub fn printable_colours(mut text: &[u8]) -> String {
    let mut safe = String::with_capacity(text.len());
    while let Some((before, code)) = text.split_once_str("\x1b[") {
        let numbers = code.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        safe += &printable_lines(before);
        safe += if code.get(numbers) == Some(&b'm') { "\x1b[" } else { "\\u{1b}[" };
        text = code;
    }
    safe + printable_lines(text).as_str()
}

fn push(safe: &mut String, c: char) {
    let reorders_line = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if c.is_control() || reorders_line { safe.extend(c.escape_default()) } else { safe.push(c) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_layout_and_colours_can_stay() {
        let text = "a\tb\r\n\x1b[1;31mc\x1b[2J\r\u{9b}\u{202e}é";
        let tail = r"c\u{1b}[2J\r\u{9b}\u{202e}é";
        assert_eq!(printable(text), format!(r"a\tb\r\n\u{{1b}}[1;31m{tail}"));
        assert_eq!(printable_lines(text.as_bytes()), format!("a\tb\r\n\\u{{1b}}[1;31m{tail}"));
        assert_eq!(printable_colours(text.as_bytes()), format!("a\tb\r\n\x1b[1;31m{tail}"));
        assert_eq!(printable_lines(b"caf\xe9\x9b "), r"caf\xE9\x9B ");
    }
}
