//! C types.

use super::Span;

/// A type of one [`Header`](super::Header), which knows its [`Shape`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Type {
    pub(super) shape: u32,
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

    /// Whether all of `other` are among these.
    pub fn contains(self, other: Self) -> bool {
        self | other == self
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
    /// An index into [`Header::typedefs`](super::Header::typedefs).
    Typedef(usize),
    /// An index into [`Header::tags`](super::Header::tags).
    Tag(usize),
    /// A pointer to a type.
    Pointer(Type),
    /// An array of a type, its length as an expression, which may be empty, and the value of that.
    Array(Type, String, Option<u64>),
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
