//! The keywords of C and GNU C that can appear in a declaration.

use crate::primitives::declarations::{Basic, Class, Qualifiers, TagKind};

#[derive(Clone, Copy, Debug)]
pub(super) enum Keyword {
    Typedef,
    /// A word that is kept among a function's attributes, under this name.
    Specifier(&'static str),
    /// A word that changes nothing that is recorded here.
    Ignored,
    Qualifier(Qualifiers),
    Word(Word),
    Tag(TagKind),
    /// A word that is followed by a list in brackets.
    Attribute,
    Alignas,
    Asm,
    Typeof,
    StaticAssert,
    /// A type that the compiler declares.
    Builtin,
}

/// A word that is all or part of the name of a basic type.
#[derive(Clone, Copy, Debug)]
pub(super) enum Word {
    Signed,
    Unsigned,
    Short,
    Long,
    Complex,
    Base(&'static str, Class, u8),
}

const fn base(name: &'static str, class: Class, bits: u8) -> (&'static str, Keyword) {
    (name, Keyword::Word(Word::Base(name, class, bits)))
}

/// Each keyword, after its spellings.
pub(super) const KEYWORDS: &[(&str, Keyword)] = &[
    ("typedef", Keyword::Typedef),
    ("static", Keyword::Specifier("static")),
    ("inline __inline __inline__", Keyword::Specifier("inline")),
    ("_Noreturn", Keyword::Specifier("noreturn")),
    ("extern auto register _Thread_local __thread __extension__", Keyword::Ignored),
    ("_Nonnull _Nullable _Null_unspecified", Keyword::Ignored),
    ("const __const __const__", Keyword::Qualifier(Qualifiers::CONST)),
    ("volatile __volatile __volatile__", Keyword::Qualifier(Qualifiers::VOLATILE)),
    ("restrict __restrict __restrict__", Keyword::Qualifier(Qualifiers::RESTRICT)),
    ("_Atomic", Keyword::Qualifier(Qualifiers::ATOMIC)),
    ("struct", Keyword::Tag(TagKind::Struct)),
    ("union", Keyword::Tag(TagKind::Union)),
    ("enum", Keyword::Tag(TagKind::Enum)),
    ("__attribute__ __attribute __declspec", Keyword::Attribute),
    ("_Alignas", Keyword::Alignas),
    ("asm __asm __asm__", Keyword::Asm),
    ("typeof __typeof __typeof__", Keyword::Typeof),
    ("_Static_assert static_assert", Keyword::StaticAssert),
    ("__builtin_va_list __int128_t __uint128_t", Keyword::Builtin),
    ("signed __signed __signed__", Keyword::Word(Word::Signed)),
    ("unsigned", Keyword::Word(Word::Unsigned)),
    ("short", Keyword::Word(Word::Short)),
    ("long", Keyword::Word(Word::Long)),
    ("_Complex __complex__", Keyword::Word(Word::Complex)),
    base("void", Class::Void, 0),
    base("_Bool", Class::Bool, 8),
    base("char", Class::Char, 8),
    base("int", Class::Signed, 32),
    base("__int128", Class::Signed, 128),
    base("float", Class::Float, 32),
    base("double", Class::Float, 64),
    base("__bf16", Class::Float, 16),
    base("_Float16", Class::Float, 16),
    base("_Float32", Class::Float, 32),
    base("_Float32x", Class::Float, 64),
    base("_Float64", Class::Float, 64),
    base("_Float64x", Class::Float, 128),
    base("_Float128", Class::Float, 128),
    base("__float128", Class::Float, 128),
];

/// The words of a basic type, which may come in any order.
#[derive(Default)]
pub(super) struct Words {
    base: Option<(&'static str, Class, u8)>,
    unsigned: Option<bool>,
    short: bool,
    longs: u8,
    is_complex: bool,
    /// Two words contradict each other.
    clash: bool,
    pub any: bool,
}

impl Words {
    pub fn add(&mut self, word: Word) {
        self.any = true;
        match word {
            Word::Signed => self.clash |= self.unsigned.replace(false).is_some(),
            Word::Unsigned => self.clash |= self.unsigned.replace(true).is_some(),
            Word::Short => self.short = true,
            Word::Long => self.longs = self.longs.saturating_add(1),
            Word::Complex => self.is_complex = true,
            Word::Base(name, class, bits) => {
                self.clash |= self.base.replace((name, class, bits)).is_some();
            }
        }
    }

    /// The type that the words name together, if they name one.
    pub fn basic(&self) -> Option<Basic> {
        let integer = |signed, unsigned, bits| match self.unsigned {
            Some(true) => (unsigned, Class::Unsigned, bits),
            _ => (signed, Class::Signed, bits),
        };
        let base = self.base.map_or("int", |(name, ..)| name);
        let (name, class, bits) = match (base, self.short, self.longs) {
            _ if self.clash || !self.any => return None,
            ("char", false, 0) if self.unsigned.is_some() => {
                integer("signed char", "unsigned char", 8)
            }
            ("int", true, 0) => integer("short", "unsigned short", 16),
            ("int", false, 0) => integer("int", "unsigned int", 32),
            ("int", false, 1) => integer("long", "unsigned long", 64),
            ("int", false, 2) => integer("long long", "unsigned long long", 64),
            ("__int128", false, 0) => integer("__int128", "unsigned __int128", 128),
            ("double", false, 1) => ("long double", Class::Float, 128),
            (_, false, 0) if self.unsigned.is_none() => self.base?,
            _ => return None,
        };
        Some(Basic { name, class, bits, is_complex: self.is_complex })
    }
}
