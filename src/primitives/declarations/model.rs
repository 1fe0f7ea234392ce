//! The things that a header declares.

use super::{Problem, Shape, Sources, Span, Type};

/// Everything that a header and its includes declare, in order.
#[derive(Debug)]
pub struct Header {
    /// The files, which [`Span`]s refer to.
    pub sources: Sources,
    /// Each function once, however often it is declared.
    pub functions: Vec<Function>,
    /// The typedefs.
    pub typedefs: Vec<Typedef>,
    /// The structs, unions and enums.
    pub tags: Vec<Tag>,
    /// The macros that are defined at the end.
    pub macros: Vec<Macro>,
    /// What could not be followed.
    pub problems: Vec<Problem>,
    /// What each [`Type`] refers to, and its [`size`](Self::size).
    pub(super) shapes: Vec<(Shape, usize)>,
}

impl Header {
    pub(super) fn new(sources: Sources, macros: Vec<Macro>, problems: Vec<Problem>) -> Self {
        let (functions, typedefs, tags, shapes) = Default::default();
        Self { sources, functions, typedefs, tags, macros, problems, shapes }
    }

    /// Whether `span` lies in the header itself, and not in a file that it merely includes.
    pub fn owns(&self, span: Span) -> bool {
        self.sources.file(span).is_own
    }
}

/// A function.
#[derive(Debug)]
pub struct Function {
    /// Its name in C.
    pub name: String,
    /// Its name for the linker, where an `asm` label gives it another.
    pub label: Option<String>,
    /// Its type, whose shape is a [`Shape::Function`].
    pub ty: Type,
    /// The names of its attributes and specifiers, without underscores: `static`, `noreturn`.
    pub attributes: Vec<String>,
    /// Whether the header holds its body.
    pub has_body: bool,
    /// Its name in the first declaration, preferring one in the header itself.
    pub name_span: Span,
    /// The whole of that declaration.
    pub span: Span,
}

/// A `typedef`.
#[derive(Debug)]
pub struct Typedef {
    /// The new name.
    pub name: String,
    /// The type as written.
    pub ty: Type,
    /// The type behind any further typedefs.
    pub(super) resolved: Type,
    /// The declaration.
    pub span: Span,
}

/// The keyword of a [`Tag`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TagKind {
    /// `struct`
    Struct,
    /// `union`
    Union,
    /// `enum`
    Enum,
}

impl TagKind {
    /// The keyword.
    pub fn name(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
            Self::Enum => "enum",
        }
    }
}

/// A struct, a union or an enum.
#[derive(Debug)]
pub struct Tag {
    /// Which of the three.
    pub kind: TagKind,
    /// The name after the keyword, if any.
    pub name: Option<String>,
    /// The type itself.
    pub ty: Type,
    /// Whether its body has been seen.
    pub is_complete: bool,
    /// The members of a struct or union.
    pub fields: Vec<Field>,
    /// The members of an enum.
    pub constants: Vec<Constant>,
    /// The definition, or else the first mention.
    pub span: Span,
}

/// A member of a struct or union.
#[derive(Debug)]
pub struct Field {
    /// `None` for padding, and for an anonymous struct or union.
    pub name: Option<String>,
    /// Its type.
    pub ty: Type,
    /// The width of a bit-field, as an expression.
    pub bits: Option<String>,
    /// The declaration.
    pub span: Span,
}

/// A member of an enum.
#[derive(Debug)]
pub struct Constant {
    /// Its name.
    pub name: String,
    /// `None` where only a compiler can tell, as with `sizeof`.
    pub value: Option<i128>,
    /// The name and its initialiser.
    pub span: Span,
}

/// A `#define`.
#[derive(Debug)]
pub struct Macro {
    /// Its name.
    pub name: String,
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<String>>,
    /// Whether the last parameter takes all remaining arguments.
    pub variadic: bool,
    /// The replacement.
    pub body: Span,
    /// The directive.
    pub span: Span,
}
