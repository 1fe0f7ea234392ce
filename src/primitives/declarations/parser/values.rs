//! Constant expressions that need the declarations so far: enum constants, casts, `sizeof`.

use super::keywords::Keyword;
use super::{Meaning, Parser};
use crate::primitives::declarations::constant::{self, Measure, Scope, Width};
use crate::primitives::declarations::limits::MAX_DEPTH;
use crate::primitives::declarations::token::{Symbol, Token};
use crate::primitives::declarations::{Class, Shape, Type};
use crate::primitives::lexer::Kind;

impl<'a> Parser<'a> {
    pub(super) fn evaluate(&mut self, tokens: &'a [Token]) -> Option<i128> {
        constant::evaluate(tokens, self.spellings, self.depth, self)
    }

    /// The value of `tokens`, if it is known and not negative.
    pub(super) fn count(&mut self, tokens: &'a [Token]) -> Option<u64> {
        self.evaluate(tokens)?.try_into().ok()
    }

    /// Gives the macros their values, from the tokens that each stands for.
    pub(super) fn evaluate_macros(&mut self, expansions: &'a [Vec<Token>]) {
        let (tags, typedefs) = (self.header.tags.len(), self.header.typedefs.len());
        for (index, tokens) in expansions.iter().enumerate() {
            if !tokens.iter().any(|token| token.is(b'{')) {
                self.header.macros[index].value = self.evaluate(tokens);
            }
        }
        // A macro that mentions a struct does not declare it.
        self.header.tags.truncate(tags);
        self.header.typedefs.truncate(typedefs);
    }

    /// What `read` makes of `tokens`, which it must use up. The parser then goes on where it was.
    fn within<T>(
        &mut self,
        tokens: &'a [Token],
        depth: usize,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let (outer, attributes) = ((self.tokens, self.at, self.depth), self.attributes.len());
        (self.tokens, self.at, self.depth) = (tokens, 0, depth + 1);
        let result = (depth < MAX_DEPTH).then(|| read(self)).flatten();
        let is_plain = self.at == tokens.len() && self.attributes.len() == attributes;
        (self.tokens, self.at, self.depth) = outer;
        self.attributes.truncate(attributes);
        result.filter(|_| is_plain)
    }

    fn starts_type(&self, token: Option<&Token>) -> bool {
        match token.map(|token| self.meaning(token)) {
            Some(Meaning::Keyword(keyword)) => !matches!(keyword, Keyword::Ignored),
            meaning => matches!(meaning, Some(Meaning::Type(_))),
        }
    }

    /// What `sizeof`, `_Alignof` or `offsetof` gives for the `operand` in its brackets.
    pub(super) fn measured(&mut self, measure: Measure, operand: &'a [Token]) -> Option<u64> {
        self.measure(measure, operand, self.depth)
    }

    fn read_measure(&mut self, measure: Measure) -> Option<u64> {
        if !self.starts_type(self.peek()) {
            return if measure == Measure::Size { self.size_of_value() } else { None };
        }
        let ty = self.type_name().ok()?;
        match measure {
            Measure::Size => Some(self.header.layout(ty)?.size),
            Measure::Alignment => Some(self.header.layout(ty)?.alignment),
            Measure::Offset => {
                self.take(b',').then_some(())?;
                let (member, offset) = self.read_member(ty)?;
                offset.checked_add(self.read_path(member)?.1)
            }
        }
    }

    /// Reads a string without escapes, or a member as in `((struct s *)0)->name`.
    fn size_of_value(&mut self) -> Option<u64> {
        if let [only] = self.tokens
            && only.kind == Kind::String
        {
            let text = self.spellings.bytes(only.symbol).strip_prefix(b"\"")?;
            self.at += 1;
            // The closing quote counts for the NUL.
            return (!text.contains(&b'\\')).then_some(text.len() as u64);
        }
        let cast = self.bracketed().ok()?;
        let pointer = self.within(cast, self.depth, |this| {
            let ty = this.type_in_brackets().ok()?;
            this.expression().ok().map(|_| ty)
        })?;
        let &Shape::Pointer(owner) = self.header.shape(self.header.resolve(pointer)) else {
            return None;
        };
        self.peek().filter(|arrow| self.spellings.bytes(arrow.symbol) == b"->")?;
        self.at += 1;
        let (member, _) = self.read_member(owner)?;
        let (ty, _) = self.read_path(member)?;
        Some(self.header.layout(ty)?.size)
    }

    /// Reads steps such as `.a[2]` from a value of type `ty`. Gives the type and offset reached.
    fn read_path(&mut self, mut ty: Type) -> Option<(Type, u64)> {
        let mut offset = 0_u64;
        while self.peek().is_some() {
            let (inner, step) = if self.take(b'.') {
                self.read_member(ty)?
            } else {
                let &Shape::Array(element, ..) = self.header.shape(self.header.resolve(ty)) else {
                    return None;
                };
                let index = self.peek_is(b'[').then(|| self.bracketed().ok())??;
                (element, self.header.layout(element)?.times(self.count(index)?)?.size)
            };
            (ty, offset) = (inner, offset.checked_add(step)?);
        }
        Some((ty, offset))
    }

    /// That of an integer type of up to 64 bits, or of an enum.
    fn width_of(&self, ty: Type) -> Option<Width> {
        let basic = match *self.header.shape(self.header.resolve(ty)) {
            Shape::Basic(basic) => basic,
            Shape::Tag(index) => self.header.tags[index].storage?,
            _ => return None,
        };
        let unsigned = match basic.class {
            Class::Signed => false,
            Class::Unsigned => true,
            Class::Char => self.is_arm,
            _ => return None,
        };
        (basic.bits <= 64).then_some(Width { bits: basic.bits, unsigned })
    }

    fn read_member(&mut self, owner: Type) -> Option<(Type, u64)> {
        let name = self.take_name()?;
        self.header.member(owner, &self.spellings.text(name.symbol))
    }
}

impl<'a> Scope<'a> for Parser<'a> {
    const INT_BITS: u8 = 32;

    fn value(&self, name: Symbol) -> Option<i128> {
        match self.meanings[name.index()] {
            Meaning::Constant(value, _) => value,
            _ => None,
        }
    }

    fn width(&self, name: Symbol) -> Option<Width> {
        match self.meanings[name.index()] {
            Meaning::Constant(_, ty) => self.width_of(ty?),
            _ => None,
        }
    }

    fn integer_type(&mut self, tokens: &'a [Token], depth: usize) -> Option<Width> {
        self.starts_type(tokens.first()).then_some(())?;
        let ty = self.within(tokens, depth, |this| this.type_name().ok())?;
        self.width_of(ty)
    }

    fn measure(&mut self, measure: Measure, operand: &'a [Token], depth: usize) -> Option<u64> {
        self.within(operand, depth, |this| this.read_measure(measure))
    }
}
