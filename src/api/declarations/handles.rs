//! The values that stand for parts of a header in a script.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use rhai::{Dynamic, Map};

use crate::api::convert::{or_unit, to_array, to_map};
use crate::primitives::declarations::{
    Constant, Field, Function, Header, Macro, Parameter, Problem, Shape, Span, Tag, Type,
};
use crate::primitives::lexer::LineIndex;

/// A header, with indexes that are built when a script first needs them.
pub struct Loaded {
    header: Header,
    lines: Vec<OnceLock<LineIndex>>,
    macro_names: OnceLock<HashSet<String>>,
}

pub type HeaderHandle = Arc<Loaded>;

#[derive(Clone)]
pub struct TypeHandle {
    pub header: HeaderHandle,
    pub ty: Type,
}

#[derive(Clone)]
pub struct SpanHandle {
    pub header: HeaderHandle,
    pub span: Span,
}

impl Deref for Loaded {
    type Target = Header;

    fn deref(&self) -> &Header {
        &self.header
    }
}

impl Loaded {
    pub fn new(header: Header) -> Self {
        let lines = header.sources.files().iter().map(|_| OnceLock::new()).collect();
        Self { header, lines, macro_names: OnceLock::new() }
    }

    pub fn has_macro(&self, name: &str) -> bool {
        let names = || self.macros.iter().map(|it| it.name.clone()).collect();
        self.macro_names.get_or_init(names).contains(name)
    }

    pub fn ty(self: &Arc<Self>, ty: Type) -> TypeHandle {
        TypeHandle { header: self.clone(), ty }
    }

    pub fn span(self: &Arc<Self>, span: Span) -> SpanHandle {
        SpanHandle { header: self.clone(), span }
    }

    /// The entries that every declaration with a type has.
    pub fn named(self: &Arc<Self>, name: Option<&str>, ty: Type, span: Span) -> Map {
        to_map([
            ("name", name.map_or(Dynamic::UNIT, Into::into)),
            ("type", Dynamic::from(self.ty(ty))),
            ("span", Dynamic::from(self.span(span))),
        ])
    }

    pub fn function(self: &Arc<Self>, function: &Function) -> Dynamic {
        let mut entries = self.named(Some(&function.name), function.ty, function.span);
        entries.extend(to_map([
            ("symbol", function.label.as_ref().unwrap_or(&function.name).into()),
            ("attributes", to_array(function.attributes.clone()).into()),
            ("has_body", function.has_body.into()),
            ("name_span", Dynamic::from(self.span(function.name_span))),
        ]));
        entries.into()
    }

    pub fn parameter(self: &Arc<Self>, parameter: &Parameter, name: &str) -> Dynamic {
        let mut entries = self.named(Some(name), parameter.ty, parameter.span);
        entries.extend(to_map([
            ("is_unnamed", parameter.name.is_none().into()),
            ("type_text", self.declare(parameter.ty, "").into()),
            ("declaration", self.declare(parameter.ty, name).into()),
        ]));
        entries.into()
    }

    pub fn field(self: &Arc<Self>, field: &Field) -> Dynamic {
        let mut entries = self.named(field.name.as_deref(), field.ty, field.span);
        entries.insert("bits".into(), or_unit(field.bits.clone()));
        entries.into()
    }

    pub fn constant(self: &Arc<Self>, constant: &Constant) -> Dynamic {
        Dynamic::from_map(to_map([
            ("name", constant.name.as_str().into()),
            ("value", or_unit(constant.value.map(|value| value as i64))),
            ("span", Dynamic::from(self.span(constant.span))),
        ]))
    }

    pub fn definition(self: &Arc<Self>, definition: &Macro) -> Dynamic {
        let body = String::from_utf8_lossy(self.sources.text(definition.body));
        Dynamic::from_map(to_map([
            ("name", definition.name.as_str().into()),
            ("parameters", or_unit(definition.parameters.clone().map(to_array))),
            ("is_variadic", definition.variadic.into()),
            ("body", body.as_ref().into()),
            ("span", Dynamic::from(self.span(definition.span))),
        ]))
    }

    pub fn problem(self: &Arc<Self>, problem: &Problem) -> Dynamic {
        Dynamic::from_map(to_map([
            ("code", problem.kind.name().into()),
            ("message", problem.message.as_str().into()),
            ("span", Dynamic::from(self.span(problem.span))),
        ]))
    }
}

impl TypeHandle {
    pub fn shape(&self) -> &Shape {
        self.header.shape(self.ty)
    }

    /// Which struct, union or enum this is, behind any typedefs.
    pub fn tag_index(&self) -> Option<usize> {
        match *self.header.shape(self.header.resolve(self.ty)) {
            Shape::Tag(index) => Some(index),
            _ => None,
        }
    }

    pub fn tag(&self) -> Option<&Tag> {
        self.tag_index().map(|index| &self.header.tags[index])
    }
}

impl SpanHandle {
    pub fn lines(&self) -> &LineIndex {
        let text = &self.header.sources.file(self.span).text;
        self.header.lines[self.span.file()].get_or_init(|| LineIndex::new(text))
    }
}
