//! The part of a declaration before its names: keywords, a type's name, or a whole struct or enum.

use super::keywords::{Keyword, Words};
use super::{Meaning, Parsed, Parser};
use crate::primitives::declarations::constant::{self, Scope, Width};
use crate::primitives::declarations::token::{Spellings, Symbol, Token, nesting};
use crate::primitives::declarations::{
    Class, Constant, Field, Qualifiers, Shape, Span, TagKind, Type,
};

pub(super) struct Specifiers {
    pub ty: Type,
    pub is_typedef: bool,
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (mut words, mut qualifiers) = (Words::default(), Qualifiers::NONE);
        let (mut named, mut is_typedef) = (None, false);
        loop {
            self.skip_attributes()?;
            let Some(token) = self.peek().filter(|token| token.is_name()) else { break };
            let has_type = words.any || named.is_some();
            let keyword = match self.meaning(token) {
                Meaning::Keyword(keyword) => keyword,
                _ if has_type => break,
                Meaning::Type(ty) => {
                    self.at += 1;
                    named = Some(ty);
                    continue;
                }
                _ => {
                    named = Some(self.undeclared_type(token)?);
                    continue;
                }
            };
            let fits = match keyword {
                Keyword::Word(_) => named.is_none(),
                Keyword::Tag(_) | Keyword::Typeof | Keyword::Builtin => !has_type,
                Keyword::Asm | Keyword::StaticAssert => false,
                _ => true,
            };
            if !fits {
                return Err(self.expected("a name"));
            }
            self.at += 1;
            match keyword {
                Keyword::Typedef => is_typedef = true,
                Keyword::Specifier(name) => self.attributes.push(name.as_bytes()),
                Keyword::Qualifier(Qualifiers::ATOMIC) if self.peek_is(b'(') => {
                    named = Some(self.type_in_brackets()?.with(Qualifiers::ATOMIC));
                }
                Keyword::Qualifier(qualifier) => qualifiers = qualifiers | qualifier,
                Keyword::Word(word) => words.add(word),
                Keyword::Tag(kind) => named = Some(self.nested(|this| this.tag(kind))?),
                Keyword::Typeof => named = Some(self.type_of()?),
                Keyword::Builtin => {
                    named = Some(self.header.add_type(Shape::Opaque(self.text(token))))
                }
                _ => {}
            }
        }
        let ty = named.or_else(|| Some(self.header.add_type(Shape::Basic(words.basic()?))));
        Ok(Specifiers {
            ty: ty.ok_or_else(|| self.expected("a type"))?.with(qualifiers),
            is_typedef,
        })
    }

    /// Takes a name that was never declared as a type, unless it looks more like a missing macro.
    fn undeclared_type(&mut self, name: &Token) -> Parsed<Type> {
        let next = self.tokens.get(self.at + 1).map(|token| self.meaning(token));
        let is_call = self.is_at(1, b'(') && !self.is_at(2, b'*');
        let precedes_type = match next {
            Some(Meaning::Keyword(Keyword::Qualifier(_) | Keyword::Attribute)) => false,
            Some(Meaning::Keyword(_) | Meaning::Type(_)) => true,
            _ => false,
        };
        if is_call || precedes_type {
            return Err(
                self.problem(format!("`{}` is neither a type nor a macro", self.text(name)))
            );
        }
        self.at += 1;
        Ok(self.header.add_type(Shape::Undeclared(self.text(name))))
    }

    fn type_in_brackets(&mut self) -> Parsed<Type> {
        self.expect(b'(')?;
        let ty = self.nested(|this| {
            let base = this.specifiers()?.ty;
            Ok(this.declarator(base)?.ty)
        })?;
        self.expect(b')').map(|()| ty)
    }

    fn type_of(&mut self) -> Parsed<Type> {
        match self.tokens.get(self.at + 1).map(|token| self.meaning(token)) {
            Some(Meaning::Keyword(_) | Meaning::Type(_)) => self.type_in_brackets(),
            Some(Meaning::Function(index)) if self.is_at(2, b')') => {
                // As a typedef, it prints by name, so a chain of these cannot grow without bound.
                let (ty, start) = (self.header.functions[index].ty, self.at - 1);
                let operand = self.bracketed()?;
                let name = format!("__typeof__({})", self.spellings.join(operand));
                Ok(self.add_typedef(name, ty, ty, self.span_from(start)))
            }
            _ => {
                let operand = self.bracketed()?;
                let text = format!("__typeof__({})", self.spellings.join(operand));
                Ok(self.header.add_type(Shape::Opaque(text)))
            }
        }
    }

    /// Skips attributes in any syntax, and notes their names.
    pub(super) fn skip_attributes(&mut self) -> Parsed<()> {
        loop {
            if matches!(self.keyword(), Some(Keyword::Attribute)) {
                self.at += 1;
            } else if !(self.peek_is(b'[') && self.is_at(1, b'[')) {
                return Ok(());
            }
            let mut depth = 0;
            for token in self.bracketed()? {
                depth += nesting(token);
                if depth == 1 && token.is_name() {
                    let name = self.spellings.bytes(token.symbol);
                    let bare = name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__"));
                    self.attributes.push(bare.unwrap_or(name));
                }
            }
        }
    }

    /// Reads what follows `struct`, `union` or `enum`.
    fn tag(&mut self, kind: TagKind) -> Parsed<Type> {
        let (start, outer_attributes) = (self.at - 1, self.attributes.len());
        self.skip_attributes()?;
        let name = self.take_name();
        let after_colon = self.tokens.get(self.at + 1).map(|token| self.meaning(token));
        if kind == TagKind::Enum
            && matches!(after_colon, Some(Meaning::Keyword(_) | Meaning::Type(_)))
            && self.take(b':')
        {
            self.specifiers()?;
        }
        if name.is_none() && !self.peek_is(b'{') {
            return Err(self.expected("a name or `{`"));
        }
        let index = self.tag_named(kind, name, self.span_from(start));
        if self.take(b'{') {
            match kind {
                TagKind::Enum => self.header.tags[index].constants = self.constants()?,
                _ => self.header.tags[index].fields = self.fields()?,
            }
            self.header.tags[index].is_complete = true;
            self.header.tags[index].span = self.span_from(start);
        }
        self.attributes.truncate(outer_attributes);
        Ok(self.header.tags[index].ty)
    }

    fn tag_named(&mut self, kind: TagKind, name: Option<Token>, span: Span) -> usize {
        let new = self.header.tags.len();
        let known = name.and_then(|name| self.tags.get(&name.symbol).copied());
        // One that has lost its name went out of scope with a parameter list.
        let index = known.filter(|&index| self.header.tags[index].name.is_some()).unwrap_or(new);
        if index == new {
            self.tags.extend(name.map(|name| (name.symbol, new)));
            let name = name.map(|it| self.text(&it));
            self.header.add_tag(kind, name, span);
        }
        index
    }

    fn fields(&mut self) -> Parsed<Vec<Field>> {
        let mut fields = Vec::new();
        while !self.take(b'}') {
            if self.take(b';') || self.skip_assertion()? {
                continue;
            }
            let start = self.at;
            let base = self.specifiers()?.ty;
            loop {
                let declarator = self.declarator(base)?;
                let bits = self.take(b':').then(|| self.expression()).transpose()?;
                self.skip_attributes()?;
                self.spend(
                    declarator.name,
                    self.header.size(declarator.ty),
                    self.tokens[start].span,
                )?;
                fields.push(Field {
                    name: declarator.name.map(|name| self.text(&name)),
                    ty: declarator.ty,
                    bits: bits.map(|bits| self.spellings.join(bits)),
                    span: self.span_from(start),
                });
                if !self.take(b',') {
                    break;
                }
            }
            if !self.peek_is(b'}') {
                self.expect(b';')?;
            }
        }
        Ok(fields)
    }

    fn constants(&mut self) -> Parsed<Vec<Constant>> {
        let (mut constants, mut value) = (Vec::new(), Some(0));
        while !self.take(b'}') {
            let start = self.at;
            let name = self.take_name().ok_or_else(|| self.expected("a name"))?;
            self.skip_attributes()?;
            if self.take(b'=') {
                value = constant::evaluate(self.expression()?, self);
            }
            self.spend(Some(name), 0, name.span)?;
            self.meanings[name.symbol.index()] = Meaning::Constant(value);
            constants.push(Constant { name: self.text(&name), value, span: self.span_from(start) });
            value = value.map(|value| value + 1);
            if !self.peek_is(b'}') {
                self.expect(b',')?;
            }
        }
        Ok(constants)
    }
}

impl Scope for Parser<'_> {
    const INT_BITS: u8 = 32;

    fn spellings(&self) -> &Spellings {
        self.spellings
    }

    fn value(&self, name: Symbol) -> Option<i128> {
        match self.meanings[name.index()] {
            Meaning::Constant(value) => value,
            _ => None,
        }
    }

    fn integer_type(&self, tokens: &[Token]) -> Option<Width> {
        let (mut words, mut named) = (Words::default(), None);
        for token in tokens {
            match self.meaning(token) {
                Meaning::Keyword(Keyword::Qualifier(_)) => {}
                Meaning::Keyword(Keyword::Word(word)) => words.add(word),
                Meaning::Type(ty) => named = Some(self.header.shape(self.header.resolve(ty))),
                _ => return None,
            }
        }
        let basic = if let Some(&Shape::Basic(basic)) = named { basic } else { words.basic()? };
        let is_integer = matches!(basic.class, Class::Signed | Class::Unsigned) && basic.bits <= 64;
        is_integer.then_some(Width { bits: basic.bits, unsigned: basic.class == Class::Unsigned })
    }
}
