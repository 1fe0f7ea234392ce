//! Integer constant expressions, for `#if`, enums, array lengths and macros.

use super::limits::MAX_DEPTH;
use super::token::{Spellings, Symbol, Token, closing};
use crate::primitives::lexer::{IntegerLiteral, Kind, precedence};

/// The width and signedness of an integer type.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Width {
    // In this order, the greater of two widths is the one that C converts both operands to.
    pub bits: u8,
    pub unsigned: bool,
}

impl Width {
    /// `value`, converted to this type.
    fn wrap(self, value: i128) -> Value {
        let spare = 128 - u32::from(self.bits.min(64));
        let high = value << spare;
        let number = if self.unsigned { (high as u128 >> spare) as i128 } else { high >> spare };
        Value { number, width: self }
    }

    /// `value` in the first of `widths` that can hold it.
    fn first_to_hold(mut widths: impl Iterator<Item = Self>, value: i128) -> Option<Value> {
        widths.find(|width| width.wrap(value).number == value).map(|width| width.wrap(value))
    }

    /// The integer types of at least `bits` bits, narrowest first.
    fn at_least(bits: u8) -> impl Iterator<Item = Self> {
        let both = |bits| [false, true].map(|unsigned| Self { bits, unsigned });
        [32, 64].into_iter().filter(move |&size| size >= bits).flat_map(both)
    }
}

#[derive(Clone, Copy)]
struct Value {
    number: i128,
    width: Width,
}

/// An operator that asks about a type.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Measure {
    Size,
    Alignment,
    Offset,
}

impl Measure {
    fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"sizeof" => Some(Self::Size),
            b"_Alignof" | b"__alignof" | b"__alignof__" => Some(Self::Alignment),
            b"__builtin_offsetof" => Some(Self::Offset),
            _ => None,
        }
    }
}

/// What the names in an expression mean. A `depth` is how deep the tokens are nested already.
pub(super) trait Scope<'a> {
    /// The width of `int`.
    const INT_BITS: u8;

    fn value(&self, name: Symbol) -> Option<i128>;

    /// The type of `name`, unless that is the first from `int` on that holds its value.
    fn width(&self, _name: Symbol) -> Option<Width> {
        None
    }

    /// The integer type that `tokens` name, if they name one.
    fn integer_type(&mut self, _tokens: &'a [Token], _depth: usize) -> Option<Width> {
        None
    }

    /// The answer in bytes, for the operand between an operator's brackets.
    fn measure(&mut self, _measure: Measure, _operand: &'a [Token], _depth: usize) -> Option<u64> {
        None
    }
}

/// The value of `tokens`, unless they are malformed or need more than `scope` knows.
pub(super) fn evaluate<'a>(
    tokens: &'a [Token],
    spellings: &'a Spellings,
    depth: usize,
    scope: &mut impl Scope<'a>,
) -> Option<i128> {
    let mut reader = Reader { rest: tokens, spellings, scope, depth };
    let value = reader.conditional(true)?;
    reader.rest.is_empty().then_some(value.number)
}

/// In each method, `live` is false in an operand that C does not evaluate, where `1 / 0` is fine.
struct Reader<'a, 's, S> {
    rest: &'a [Token],
    spellings: &'a Spellings,
    scope: &'s mut S,
    depth: usize,
}

impl<'a, S: Scope<'a>> Reader<'a, '_, S> {
    const INT: Width = Width { bits: S::INT_BITS, unsigned: false };

    fn take(&mut self, byte: u8) -> bool {
        self.rest.first().is_some_and(|token| token.is(byte))
            && self.rest.split_off_first().is_some()
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH { None } else { read(self) };
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, live: bool) -> Option<Value> {
        let condition = self.binary(0, live)?;
        if !self.take(b'?') {
            return Some(condition);
        }
        let holds = condition.number != 0;
        let yes = self.nested(|this| this.conditional(live && holds))?;
        self.take(b':').then_some(())?;
        let no = self.nested(|this| this.conditional(live && !holds))?;
        Some(yes.width.max(no.width).wrap(if holds { yes.number } else { no.number }))
    }

    fn binary(&mut self, above: u8, live: bool) -> Option<Value> {
        let mut left = self.unary(live)?;
        while let Some(token) = self.rest.first()
            && let operator = self.spellings.bytes(token.symbol)
            && let Some(level) = precedence(operator).filter(|&level| level > above)
        {
            self.rest = &self.rest[1..];
            let decided = operator == if left.number == 0 { b"&&" } else { b"||" };
            let right = self.binary(level, live && !decided)?;
            left = Self::apply(operator, left, right).or((!live).then_some(left))?;
        }
        Some(left)
    }

    fn apply(operator: &[u8], left: Value, right: Value) -> Option<Value> {
        let width = left.width.max(right.width);
        let (a, b) = (width.wrap(left.number).number, width.wrap(right.number).number);
        let truth = |holds: bool| Self::INT.wrap(holds.into());
        let shift = || u32::try_from(right.number).ok().filter(|&count| count < 128);
        Some(match operator {
            b"*" => width.wrap(a.wrapping_mul(b)),
            b"/" => width.wrap(a.checked_div(b)?),
            b"%" => width.wrap(a.checked_rem(b)?),
            b"+" => width.wrap(a + b),
            b"-" => width.wrap(a - b),
            b"&" => width.wrap(a & b),
            b"^" => width.wrap(a ^ b),
            b"|" => width.wrap(a | b),
            b"<<" => left.width.wrap(left.number << shift()?),
            b">>" => left.width.wrap(left.number >> shift()?),
            b"<" => truth(a < b),
            b">" => truth(a > b),
            b"<=" => truth(a <= b),
            b">=" => truth(a >= b),
            b"==" => truth(a == b),
            b"!=" => truth(a != b),
            b"&&" => truth(a != 0 && b != 0),
            _ => truth(a != 0 || b != 0),
        })
    }

    fn unary(&mut self, live: bool) -> Option<Value> {
        let whole = self.rest;
        let token = self.rest.split_off_first()?;
        let spelling = self.spellings.bytes(token.symbol);
        let operand = |this: &mut Self| this.nested(|this| this.unary(live));
        match (token.kind, spelling) {
            (Kind::Number, _) => Self::number(spelling),
            (Kind::Char, _) => {
                let width = Width { unsigned: spelling.starts_with(b"U"), ..Self::INT };
                character(spelling).map(|code| width.wrap(code))
            }
            (Kind::Identifier, _) if let Some(measure) = Measure::named(spelling) => {
                let close = closing(self.rest).filter(|_| self.rest[0].is(b'('))?;
                let operand = &self.rest.split_off(..=close)?[1..close];
                let bytes = self.scope.measure(measure, operand, self.depth)?;
                Some(Width { bits: 64, unsigned: true }.wrap(bytes.into()))
            }
            (Kind::Identifier, _) => {
                let own = self.scope.width(token.symbol).map(|width| width.max(Self::INT));
                let widths = own.into_iter().chain(Width::at_least(S::INT_BITS));
                Width::first_to_hold(widths, self.scope.value(token.symbol)?)
            }
            (_, b"+") => operand(self),
            (_, b"-") => operand(self).map(|value| value.width.wrap(-value.number)),
            (_, b"~") => operand(self).map(|value| value.width.wrap(!value.number)),
            (_, b"!") => operand(self).map(|value| Self::INT.wrap((value.number == 0).into())),
            (_, b"(") => {
                // No integer type takes more words than `const unsigned long long int`.
                let close = closing(&whole[..whole.len().min(7)]);
                if let Some(close) = close
                    && let Some(width) = self.scope.integer_type(&whole[1..close], self.depth)
                {
                    self.rest = &whole[close + 1..];
                    let number = width.wrap(operand(self)?.number).number;
                    return Some(width.max(Self::INT).wrap(number));
                }
                let value = self.nested(|this| this.conditional(live))?;
                self.take(b')').then_some(value)
            }
            _ => None,
        }
    }

    fn number(spelling: &[u8]) -> Option<Value> {
        let IntegerLiteral { value, radix, is_unsigned, is_long } =
            IntegerLiteral::parse(spelling)?;
        let allowed = |width: &Width| match is_unsigned {
            true => width.unsigned,
            false => !width.unsigned || radix != 10 || width.bits == 64,
        };
        let bits = if is_long { 64 } else { S::INT_BITS };
        Width::first_to_hold(Width::at_least(bits).filter(allowed), value.into())
    }
}

/// The value of a character literal, where it is the same on every platform.
fn character(spelling: &[u8]) -> Option<i128> {
    let (_prefix, quoted) = str::from_utf8(spelling).ok()?.split_once('\'')?;
    let body = quoted.strip_suffix('\'').filter(|body| body.is_ascii())?;
    let code = match body.as_bytes() {
        [b'\\', b'x', ..] => u8::from_str_radix(&body[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&body[1..], 8).ok()?,
        [b'\\', b'e' | b'E'] => 27,
        // These letters stand for the codes from 7 up.
        &[b'\\', letter] => memchr::memchr(letter, b"abtnvfr").map_or(letter, |at| 7 + at as u8),
        plain @ ([_] | [_, _] | [_, _, _] | [_, _, _, _]) if !plain.contains(&b'\\') => {
            return Some(plain.iter().fold(0, |code, &byte| code << 8 | i128::from(byte)));
        }
        _ => return None,
    };
    code.is_ascii().then_some(code.into())
}
