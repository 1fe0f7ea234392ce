//! Structs, unions and enums.

use super::{Meaning, Parsed, Parser};
use crate::primitives::declarations::layout::{Member, Record, Request, enum_storage};
use crate::primitives::declarations::token::Token;
use crate::primitives::declarations::{Basic, Constant, Field, Layout, Shape, Span, TagKind, Type};

/// The members of a struct or union, each with what decides its place if all of that is known.
type Members = Vec<(Field, Option<Member>)>;

impl Parser<'_> {
    /// Reads what follows `struct`, `union` or `enum`.
    pub(super) fn tag(&mut self, kind: TagKind) -> Parsed<Type> {
        let (start, outer_attributes) = (self.at - 1, self.attributes.len());
        self.read_attributes()?;
        let name = self.take_name();
        let after_colon = self.tokens.get(self.at + 1).map(|token| self.meaning(token));
        let has_storage = kind == TagKind::Enum
            && matches!(after_colon, Some(Meaning::Keyword(_) | Meaning::Type(_)))
            && self.take(b':');
        let storage = has_storage.then(|| self.specifiers()).transpose()?.map(|it| it.ty);
        if name.is_none() && !self.peek_is(b'{') {
            return Err(self.expected("a name or `{`"));
        }
        let index = self.tag_named(kind, name, self.span_from(start));
        let has_body = self.take(b'{');
        if has_body && kind == TagKind::Enum {
            let constants = self.constants(self.header.tags[index].ty, has_storage)?;
            let request = self.complete(index, start, outer_attributes)?;
            let values: Option<Vec<_>> = constants.iter().map(|it| it.value).collect();
            let smallest =
                request.zip(values).and_then(|(it, values)| enum_storage(&values, it.is_packed));
            self.set_storage(index, smallest);
            self.header.tags[index].constants = constants;
        } else if has_body {
            let mut members = self.members()?;
            let pack = self.pack_at(&self.tokens[self.at - 1]);
            let request = self.complete(index, start, outer_attributes)?;
            let record = request.map(|it| Record::new(kind == TagKind::Union, it, pack));
            self.header.tags[index].layout = record.and_then(|it| place(it, &mut members));
            self.header.tags[index].fields = members.into_iter().map(|(field, _)| field).collect();
        }
        if let Some(ty) = storage {
            let shape = self.header.shape(self.header.resolve(ty));
            self.set_storage(
                index,
                if let &Shape::Basic(basic) = shape { Some(basic) } else { None },
            );
        }
        self.attributes.truncate(outer_attributes);
        Ok(self.header.tags[index].ty)
    }

    /// Ends a body, and gives what the attributes around it ask for, if that is known.
    fn complete(
        &mut self,
        index: usize,
        start: usize,
        attributes: usize,
    ) -> Parsed<Option<Request>> {
        self.header.tags[index].is_complete = true;
        self.header.tags[index].span = self.span_from(start);
        self.read_attributes()?;
        Ok(self.request_for_type(attributes).filter(|_| !self.retypes(attributes)))
    }

    fn set_storage(&mut self, index: usize, storage: Option<Basic>) {
        let tag = &mut self.header.tags[index];
        (tag.storage, tag.layout) = (storage, storage.and_then(Basic::layout));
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

    fn members(&mut self) -> Parsed<Members> {
        let (mut members, outer_attributes) = (Vec::new(), self.attributes.len());
        while !self.take(b'}') {
            if self.take(b';') || self.skip_assertion()? {
                continue;
            }
            let start = self.at;
            let base = self.specifiers()?.ty;
            let shared_attributes = self.attributes.len();
            loop {
                members.extend(self.member(base, start, outer_attributes)?);
                self.attributes.truncate(shared_attributes);
                if !self.take(b',') {
                    break;
                }
            }
            self.attributes.truncate(outer_attributes);
            if !self.peek_is(b'}') {
                self.expect(b';')?;
            }
        }
        Ok(members)
    }

    /// Reads one declarator and any width. Its attributes start at the index `attributes`.
    fn member(
        &mut self,
        base: Type,
        start: usize,
        attributes: usize,
    ) -> Parsed<Option<(Field, Option<Member>)>> {
        let declarator = self.declarator(base)?;
        let (name, ty) = (declarator.name, declarator.ty);
        let bits = self.take(b':').then(|| self.expression()).transpose()?;
        self.read_attributes()?;
        let size = self.header.size(ty) + self.attributes.len() - attributes;
        self.spend(name, size, self.tokens[start].span)?;
        if name.is_none() && bits.is_none() && !self.can_be_anonymous(ty) {
            return Ok(None);
        }
        let layout = self.retyped_layout(ty, attributes);
        let ty = if name.is_some() && bits.is_none() && self.retypes(attributes) {
            let text = format!("{} __attribute__((...))", self.header.declare(ty, ""));
            self.header.add_type_with(Shape::Opaque(text), layout)
        } else {
            ty
        };
        let field = Field {
            name: name.map(|name| self.text(&name)),
            ty,
            bits: bits.map(|bits| self.spellings.join(bits)),
            width: bits.and_then(|bits| self.count(bits)),
            bit_offset: None,
            span: self.span_from(start),
        };
        // Clang obeys an attribute before an anonymous struct or union, and GCC does not.
        if name.is_none() && bits.is_none() && self.has_layout_attribute(attributes) {
            return Ok(Some((field, None)));
        }
        let width = field.width;
        let aligns_whole = name.is_some() || bits.is_none() || self.is_arm;
        let has_room =
            |it: &Layout| bits.is_none() || width.is_some_and(|width| width <= 8 * it.size.min(16));
        let known = layout.filter(has_room).zip(self.request(attributes));
        Ok(Some((
            field,
            known.map(|(layout, request)| Member { layout, width, aligns_whole, request }),
        )))
    }

    /// Whether `ty` makes a member with no name after it. A struct that has a tag does not.
    fn can_be_anonymous(&self, ty: Type) -> bool {
        match *self.header.shape(ty) {
            Shape::Tag(index) => {
                let tag = &self.header.tags[index];
                tag.name.is_none() && tag.kind != TagKind::Enum
            }
            // A macro that is missing may stand for any members.
            ref shape => matches!(shape, Shape::Undeclared(_)),
        }
    }

    /// Reads the body of the enum `ty`, which `has_storage` if that is written after its name.
    fn constants(&mut self, ty: Type, has_storage: bool) -> Parsed<Vec<Constant>> {
        let (mut constants, mut value) = (Vec::new(), Some(0));
        let outer_attributes = self.attributes.len();
        while !self.take(b'}') {
            let start = self.at;
            let name = self.take_name().ok_or_else(|| self.expected("a name"))?;
            self.read_attributes()?;
            if self.take(b'=') {
                let expression = self.expression()?;
                value = self.evaluate(expression);
            }
            self.spend(Some(name), 0, name.span)?;
            let is_int = !has_storage && value.is_some_and(|it| i32::try_from(it).is_ok());
            self.meanings[name.symbol.index()] = Meaning::Constant(value, (!is_int).then_some(ty));
            constants.push(Constant { name: self.text(&name), value, span: self.span_from(start) });
            value = value.map(|value| value + 1);
            if !self.peek_is(b'}') {
                self.expect(b',')?;
            }
        }
        self.attributes.truncate(outer_attributes);
        Ok(constants)
    }
}

/// Gives the fields their offsets, up to the first that is not known, and the layout of the whole.
fn place(mut record: Record, members: &mut Members) -> Option<Layout> {
    for (field, member) in members {
        field.bit_offset = Some(record.place((*member)?)?);
    }
    Some(record.layout())
}
