//! The values of integer literals.

/// A C integer literal.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct IntegerLiteral {
    /// Its value.
    pub value: u64,
    /// 2, 8, 10 or 16.
    pub radix: u32,
    /// Whether its suffix has a `u`.
    pub is_unsigned: bool,
    /// Whether its suffix has an `l`.
    pub is_long: bool,
}

impl IntegerLiteral {
    /// Reads a number token. `None` if it is not an integer of at most 64 bits.
    pub fn parse(spelling: &[u8]) -> Option<Self> {
        spelling.first().filter(|first| first.is_ascii_digit())?;
        let text = str::from_utf8(spelling).ok()?.to_ascii_lowercase().replace('\'', "");
        let (digits, suffix) = text.split_at(text.trim_end_matches(['u', 'l']).len());
        let (radix, digits) = match digits.as_bytes() {
            [b'0', b'x', ..] => (16, &digits[2..]),
            [b'0', b'b', ..] => (2, &digits[2..]),
            [b'0', ..] => (8, digits),
            _ => (10, digits),
        };
        let value = u64::from_str_radix(digits, radix).ok()?;
        Some(Self {
            value,
            radix,
            is_unsigned: suffix.contains('u'),
            is_long: suffix.contains('l'),
        })
    }
}
