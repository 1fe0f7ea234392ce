//! The part of a declaration around a name: its stars, brackets and parameter lists.

use super::attributes::Attribute;
use super::keywords::Keyword;
use super::{Meaning, Parsed, Parser};
use crate::primitives::declarations::token::{Symbol, Token};
use crate::primitives::declarations::{
    Class, Layout, Parameter, Qualifiers, Shape, Signature, Type,
};

/// The attributes that give a parameter another type than the one that is written.
const RETYPING: [&[u8]; 7] = [
    b"vector_size",
    b"mode",
    b"ms_abi",
    b"noreturn",
    b"const",
    b"nocf_check",
    b"retyped_parameter",
];

pub(super) struct Declarator {
    pub name: Option<Token>,
    pub ty: Type,
}

/// One step from a type to a more complex one.
enum Step {
    /// With the alignment that an attribute after the star asks for.
    Pointer(Qualifiers, Option<u64>),
    Array(String, Option<u64>),
    Function {
        parameters: Vec<Parameter>,
        variadic: bool,
        has_prototype: bool,
    },
}

impl Parser<'_> {
    /// Reads a declarator, with or without a name, whose specifiers gave `base`.
    pub(super) fn declarator(&mut self, base: Type) -> Parsed<Declarator> {
        let (mut steps, depth) = (Vec::new(), self.depth);
        let name = self.steps(&mut steps)?;
        self.depth = depth;
        let ty = steps.into_iter().rev().fold(base, |inner, step| match step {
            Step::Pointer(qualifiers, alignment) => {
                let alignment = alignment.unwrap_or(Layout::POINTER.alignment);
                let layout = Layout { alignment, ..Layout::POINTER };
                self.header.add_type_with(Shape::Pointer(inner), Some(layout)).with(qualifiers)
            }
            Step::Array(length, count) => self.header.add_type(Shape::Array(inner, length, count)),
            Step::Function { parameters, variadic, has_prototype } => {
                let signature = Signature { result: inner, parameters, variadic, has_prototype };
                self.header.add_type(Shape::Function(signature))
            }
        });
        Ok(Declarator { name, ty })
    }

    /// Appends the steps in the order in which they are read aloud, from the name outwards. Each
    /// step and bracket counts towards the depth.
    fn steps(&mut self, steps: &mut Vec<Step>) -> Parsed<Option<Token>> {
        self.read_attributes()?;
        if self.take(b'*') {
            self.deepen()?;
            let outer_attributes = self.attributes.len();
            let qualifiers = self.qualifiers()?;
            let alignment = self.claim_alignment(outer_attributes);
            let name = self.steps(steps)?;
            steps.push(Step::Pointer(qualifiers, alignment));
            return Ok(name);
        }
        let name = if self.opens_declarator() {
            self.deepen()?;
            self.at += 1;
            let name = self.steps(steps)?;
            self.expect(b')')?;
            name
        } else {
            self.take_name()
        };
        loop {
            self.read_attributes()?;
            if self.peek_is(b'[') {
                let length = self.bracketed()?;
                steps.push(Step::Array(self.spellings.join(length), self.count(length)));
            } else if self.take(b'(') {
                steps.push(self.nested(Self::parameters)?);
            } else {
                return Ok(name);
            }
            self.deepen()?;
        }
    }

    /// Whether a bracket comes next that groups a declarator, as opposed to listing parameters.
    fn opens_declarator(&self) -> bool {
        let Some(inner) = self.tokens.get(self.at + 1).filter(|_| self.peek_is(b'(')) else {
            return false;
        };
        match self.meaning(inner) {
            Meaning::Keyword(keyword) => matches!(keyword, Keyword::Attribute),
            Meaning::Type(_) => false,
            _ => inner.is_name() || inner.is(b'*') || inner.is(b'('),
        }
    }

    fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.read_attributes()?;
            match self.keyword() {
                Some(Keyword::Qualifier(qualifier)) => qualifiers = qualifiers | qualifier,
                Some(Keyword::Ignored) => {}
                _ => return Ok(qualifiers),
            }
            self.at += 1;
        }
    }

    /// Reads a parameter list after its opening bracket.
    fn parameters(&mut self) -> Parsed<Step> {
        let (mut parameters, mut variadic) = (Vec::new(), false);
        let has_prototype = !self.peek_is(b')');
        let (outer_attributes, outer_tags) = (self.attributes.len(), self.header.tags.len());
        let mut more = has_prototype;
        while more {
            variadic = self.peek().is_some_and(|token| token.symbol == Symbol::ELLIPSIS);
            if variadic {
                self.at += 1;
            } else {
                parameters.push(self.parameter()?);
            }
            more = !variadic && self.take(b',');
        }
        self.expect(b')')?;
        let is_retyped =
            self.attributes.drain(outer_attributes..).any(|it| RETYPING.contains(&it.name));
        if is_retyped {
            self.attributes.push(Attribute::named(b"retyped_parameter"));
        }
        // No code outside the list can name a struct that is defined inside it.
        for tag in self.header.tags[outer_tags..].iter_mut().filter(|tag| tag.is_complete) {
            tag.name = None;
        }
        if let [only] = &parameters[..]
            && let Shape::Basic(basic) = self.header.shape(self.header.resolve(only.ty))
            && basic.class == Class::Void
        {
            parameters.clear();
        }
        Ok(Step::Function { parameters, variadic, has_prototype })
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let start = self.at;
        let base = self.specifiers()?.ty;
        let Declarator { name, ty } = self.declarator(base)?;
        // A typedef of an array keeps its name, since its element may have none.
        let ty = match (self.header.shape(ty), self.header.signature(ty)) {
            (&Shape::Array(element, ..), _) => self.header.add_type(Shape::Pointer(element)),
            (_, Some(_)) => self.header.add_type(Shape::Pointer(ty)),
            _ => ty,
        };
        Ok(Parameter { name: name.map(|name| self.text(&name)), ty, span: self.span_from(start) })
    }
}
