//! C types, and how to write them around a name.

use foldhash::HashSet;

use super::{Header, Span, Tag, TagKind};

/// What a layer of a type, or a parameter, counts for besides its name.
const LAYER_SIZE: usize = 64;

/// A type of one [`Header`], which knows its [`Shape`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Type {
    shape: u32,
    /// Its outermost qualifiers.
    pub qualifiers: Qualifiers,
}

impl Type {
    /// This type with `qualifiers` added.
    pub fn with(self, qualifiers: Qualifiers) -> Self {
        Self { qualifiers: self.qualifiers | qualifiers, ..self }
    }

    /// This type without its outermost qualifiers.
    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::NONE, ..self }
    }
}

/// A set of type qualifiers.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Qualifiers(u8);

impl Qualifiers {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// `const`
    pub const CONST: Self = Self(1);
    /// `volatile`
    pub const VOLATILE: Self = Self(2);
    /// `restrict`
    pub const RESTRICT: Self = Self(4);
    /// `_Atomic`
    pub const ATOMIC: Self = Self(8);

    /// Whether all of `other` are in this set.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The keywords, in spellings that C++ accepts too.
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        let all = ["const", "volatile", "__restrict", "_Atomic"].into_iter().enumerate();
        all.filter(move |(bit, _)| self.0 & 1 << bit != 0).map(|(_, keyword)| keyword)
    }
}

impl std::ops::BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The outermost layer of a type.
#[derive(Debug)]
pub enum Shape {
    /// A type that keywords name.
    Basic(Basic),
    /// An index into [`Header::typedefs`].
    Typedef(usize),
    /// An index into [`Header::tags`].
    Tag(usize),
    /// A pointer to a type.
    Pointer(Type),
    /// An array of a type, and its length as an expression, which may be empty.
    Array(Type, String),
    /// A function.
    Function(Signature),
    /// A type that only a compiler can see into, such as a vector or a `typeof`.
    Opaque(String),
    /// A name that is used as a type but was never declared.
    Undeclared(String),
}

/// A type that keywords name. Sizes are those of 64-bit Linux.
#[derive(Clone, Copy, Debug)]
pub struct Basic {
    /// Its usual spelling.
    pub name: &'static str,
    /// What it holds.
    pub class: Class,
    /// Its size in bits.
    pub bits: u8,
    /// Whether it is a `_Complex` pair of these.
    pub is_complex: bool,
}

/// What a [`Basic`] type holds.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Class {
    /// Nothing.
    Void,
    /// A truth value.
    Bool,
    /// Plain `char`.
    Char,
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// A floating-point number.
    Float,
}

/// What a function takes and gives.
#[derive(Debug)]
pub struct Signature {
    /// The return type.
    pub result: Type,
    /// The parameters before any `...`.
    pub parameters: Vec<Parameter>,
    /// Whether it ends in `...`.
    pub variadic: bool,
    /// False for `f()`, which before C23 leaves the parameters unsaid.
    pub has_prototype: bool,
}

impl Signature {
    /// The return type, and then that of each parameter.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        std::iter::once(self.result).chain(self.parameters.iter().map(|parameter| parameter.ty))
    }

    /// A name for each parameter. One that has none gets `prefix` and its number, from 1.
    pub fn names(&self, prefix: &str) -> Vec<String> {
        let taken: HashSet<_> = self.parameters.iter().filter_map(|it| it.name.as_ref()).collect();
        let invent = |number: usize| {
            let mut name = format!("{prefix}{number}");
            while taken.contains(&name) {
                name.push('_');
            }
            name
        };
        let numbered = self.parameters.iter().zip(1..);
        numbered.map(|(it, number)| it.name.clone().unwrap_or_else(|| invent(number))).collect()
    }
}

/// One parameter of a function.
#[derive(Debug)]
pub struct Parameter {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// The type of its value: a function, or an array that is not a typedef, has become a pointer.
    pub ty: Type,
    /// The declaration.
    pub span: Span,
}

impl Header {
    pub(super) fn add_type(&mut self, shape: Shape) -> Type {
        let parameter = |it: &Parameter| LAYER_SIZE + it.name.as_ref().map_or(0, String::len);
        let inner = match &shape {
            Shape::Basic(_) => 0,
            Shape::Typedef(index) => self.typedefs[*index].name.len(),
            Shape::Tag(index) => self.tags[*index].name.as_ref().map_or(0, String::len),
            Shape::Pointer(target) => self.size(*target),
            Shape::Array(element, length) => self.size(*element) + length.len(),
            Shape::Function(signature) => {
                let types = signature.types().map(|ty| self.size(ty));
                types.chain(signature.parameters.iter().map(parameter)).sum()
            }
            Shape::Opaque(text) | Shape::Undeclared(text) => text.len(),
        };
        self.shapes.push((shape, LAYER_SIZE + inner));
        Type { shape: self.shapes.len() as u32 - 1, qualifiers: Qualifiers::NONE }
    }

    /// Adds a struct, union or enum whose body has not been seen.
    pub(super) fn add_tag(&mut self, kind: TagKind, name: Option<String>, span: Span) {
        let ty = Type { shape: self.shapes.len() as u32, qualifiers: Qualifiers::NONE };
        let (fields, constants) = Default::default();
        self.tags.push(Tag { kind, name, ty, is_complete: false, fields, constants, span });
        self.add_type(Shape::Tag(self.tags.len() - 1));
    }

    /// About how many bytes it takes to write `ty` out, and to hand its parts to a script.
    pub(super) fn size(&self, ty: Type) -> usize {
        self.shapes[ty.shape as usize].1
    }

    /// The outermost layer of `ty`.
    pub fn shape(&self, ty: Type) -> &Shape {
        &self.shapes[ty.shape as usize].0
    }

    /// `ty` or, if that is a typedef, the type that it stands for in the end.
    pub fn resolve(&self, ty: Type) -> Type {
        match *self.shape(ty) {
            Shape::Typedef(index) => self.typedefs[index].resolved.with(ty.qualifiers),
            _ => ty,
        }
    }

    /// What `ty` takes and gives, if it is a function.
    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        match self.shape(self.resolve(ty)) {
            Shape::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The type at the root of `ty`, if it keeps other code from writing or passing a `ty`: it is
    /// undeclared, anonymous, or incomplete and not behind a pointer.
    pub fn unusable_base(&self, ty: Type) -> Option<Type> {
        let base = self.base(ty);
        let is_unusable = match (self.shape(base), self.shape(self.resolve(ty))) {
            (Shape::Undeclared(_), _) => true,
            (&Shape::Tag(index), _) if self.tags[index].name.is_none() => true,
            (_, &Shape::Tag(index)) => !self.tags[index].is_complete,
            _ => false,
        };
        is_unusable.then_some(base)
    }

    /// What is left of `ty` without its pointers, arrays and calls.
    fn base(&self, mut ty: Type) -> Type {
        loop {
            ty = match self.shape(ty) {
                Shape::Pointer(inner) | Shape::Array(inner, _) => *inner,
                Shape::Function(signature) => signature.result,
                _ => return ty,
            };
        }
    }

    /// The C that declares `name` to have type `ty`. With an empty name, it names the type.
    pub fn declare(&self, mut ty: Type, name: &str) -> String {
        let mut declarator = name.to_owned();
        let base = loop {
            ty = match self.shape(ty) {
                Shape::Pointer(target) => {
                    declarator = format!("*{}", words(ty.qualifiers, [&*declarator]));
                    if matches!(self.shape(*target), Shape::Array(..) | Shape::Function(_)) {
                        declarator = format!("({declarator})");
                    }
                    *target
                }
                Shape::Array(element, length) => {
                    declarator.extend(["[", length, "]"]);
                    element.with(ty.qualifiers)
                }
                Shape::Function(signature) => {
                    declarator.extend(["(", &self.parameter_list(signature), ")"]);
                    signature.result
                }
                Shape::Basic(basic) => {
                    break [if basic.is_complex { "_Complex" } else { "" }, basic.name];
                }
                Shape::Typedef(index) => break ["", &self.typedefs[*index].name],
                Shape::Tag(index) => {
                    let tag = &self.tags[*index];
                    break [tag.kind.name(), tag.name.as_deref().unwrap_or("{ ... }")];
                }
                Shape::Opaque(text) | Shape::Undeclared(text) => break ["", text],
            };
        };
        words(ty.qualifiers, [base[0], base[1], &declarator])
    }

    fn parameter_list(&self, signature: &Signature) -> String {
        let declare = |it: &Parameter| self.declare(it.ty, it.name.as_deref().unwrap_or(""));
        let mut list: Vec<_> = signature.parameters.iter().map(declare).collect();
        if signature.variadic {
            list.push("...".into());
        } else if list.is_empty() && signature.has_prototype {
            list.push("void".into());
        }
        list.join(", ")
    }
}

/// `qualifiers` and then those of `rest` that are not empty, with spaces between.
fn words<const N: usize>(qualifiers: Qualifiers, rest: [&str; N]) -> String {
    let mut text = String::with_capacity(48);
    for word in qualifiers.keywords().map(|keyword| -> &str { keyword }).chain(rest) {
        if !text.is_empty() && !word.is_empty() {
            text.push(' ');
        }
        text += word;
    }
    text
}
