//! The part of a declaration before its names: keywords, a type's name, or a whole struct or enum.

use super::attributes::Attribute;
use super::keywords::{Keyword, Words};
use super::{Meaning, Parsed, Parser};
use crate::primitives::declarations::token::Token;
use crate::primitives::declarations::{Layout, Qualifiers, Shape, Type};

pub(super) struct Specifiers {
    pub ty: Type,
    pub is_typedef: bool,
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (mut words, mut qualifiers) = (Words::default(), Qualifiers::NONE);
        let (mut named, mut is_typedef) = (None, false);
        loop {
            self.read_attributes()?;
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
                Keyword::Specifier(name) => self.attributes.push(Attribute::named(name.as_bytes())),
                Keyword::Qualifier(Qualifiers::ATOMIC) if self.peek_is(b'(') => {
                    named = Some(self.type_in_brackets()?.with(Qualifiers::ATOMIC));
                }
                Keyword::Qualifier(qualifier) => qualifiers = qualifiers | qualifier,
                Keyword::Word(word) => words.add(word),
                Keyword::Tag(kind) => named = Some(self.nested(|this| this.tag(kind))?),
                Keyword::Typeof => named = Some(self.type_of()?),
                Keyword::Builtin => named = Some(self.builtin(token)),
                _ => {}
            }
        }
        let ty = named.or_else(|| Some(self.header.add_type(Shape::Basic(words.basic()?))));
        Ok(Specifiers {
            ty: ty.ok_or_else(|| self.expected("a type"))?.with(qualifiers),
            is_typedef,
        })
    }

    fn builtin(&mut self, token: &Token) -> Type {
        let name = self.text(token);
        let layout = match &*name {
            "__builtin_va_list" => Layout::POINTER.times(if self.is_arm { 4 } else { 3 }),
            _ => Some(Layout::natural(16)),
        };
        self.header.add_type_with(Shape::Opaque(name), layout)
    }

    /// Takes a name that was never declared as a type, unless it looks more like a missing macro.
    fn undeclared_type(&mut self, name: &Token) -> Parsed<Type> {
        let next = self.tokens.get(self.at + 1).map(|token| self.meaning(token));
        let is_call = self.is_at(1, b'(') && !self.is_at(2, b'*');
        let precedes_type = match next {
            Some(Meaning::Keyword(
                Keyword::Qualifier(_) | Keyword::Attribute | Keyword::Alignas,
            )) => false,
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

    /// Reads a type as it is written in a cast.
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let base = self.specifiers()?.ty;
        Ok(self.declarator(base)?.ty)
    }

    pub(super) fn type_in_brackets(&mut self) -> Parsed<Type> {
        self.expect(b'(')?;
        let ty = self.nested(Self::type_name)?;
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
                Ok(self.header.add_typedef(name, ty, ty, None, self.span_from(start)))
            }
            _ => {
                let operand = self.bracketed()?;
                let text = format!("__typeof__({})", self.spellings.join(operand));
                Ok(self.header.add_type(Shape::Opaque(text)))
            }
        }
    }
}
