//! The values that stand for parts of a header in a script.

use std::sync::Arc;

use rhai::{Dynamic, Map};

use crate::api::convert::to_map;
use crate::primitives::declarations::{File, Header, Shape, Span, Tag, Type};

#[derive(Clone)]
pub struct TypeHandle {
    pub header: Arc<Header>,
    pub ty: Type,
}

#[derive(Clone)]
pub struct SpanHandle {
    pub header: Arc<Header>,
    pub span: Span,
}

pub fn from_type(header: &Arc<Header>, ty: Type) -> Dynamic {
    Dynamic::from(TypeHandle { header: header.clone(), ty })
}

pub fn from_span(header: &Arc<Header>, span: Span) -> Dynamic {
    Dynamic::from(SpanHandle { header: header.clone(), span })
}

/// The entries that every declaration with a type has.
pub fn named(header: &Arc<Header>, name: Option<&str>, ty: Type, span: Span) -> Map {
    to_map([
        ("name", name.map_or(Dynamic::UNIT, Into::into)),
        ("type", from_type(header, ty)),
        ("span", from_span(header, span)),
    ])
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
    pub fn file(&self) -> &File {
        self.header.sources.file(self.span)
    }
}
