//! Attributes in any syntax, and what those that concern layout ask for.

use super::keywords::Keyword;
use super::{Parsed, Parser};
use crate::primitives::declarations::constant::Measure;
use crate::primitives::declarations::layout::Request;
use crate::primitives::declarations::token::{Token, closing, nesting};
use crate::primitives::declarations::{Layout, Shape, Type};

/// What `aligned` means without a number.
const LARGEST_NATURAL_ALIGNMENT: u64 = 16;

/// The most that GCC lets `aligned` and `vector_size` ask for.
const MAX_ALIGNMENT: u64 = 1 << 28;

#[derive(Clone, Copy)]
pub(super) struct Attribute<'a> {
    /// Without the underscores around it.
    pub name: &'a [u8],
    effect: Effect,
}

impl<'a> Attribute<'a> {
    /// One that leaves the layout alone.
    pub fn named(name: &'a [u8]) -> Self {
        Self { name, effect: Effect::Nothing }
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Effect {
    Nothing,
    Packed,
    Aligned(u64),
    /// A number becomes a type with this layout.
    Becomes(Option<Layout>),
    /// A number becomes a vector of so many.
    Lanes(u64),
    /// The layout changes in a way that only a compiler can tell.
    Unknown,
}

impl<'a> Parser<'a> {
    /// Reads any attributes that come next, and leaves them for a declaration to claim.
    pub(super) fn read_attributes(&mut self) -> Parsed<()> {
        loop {
            match self.keyword() {
                Some(Keyword::Alignas) => {
                    self.at += 1;
                    let operand = self.bracketed()?;
                    let of_type = self.measured(Measure::Alignment, operand);
                    let effect = match of_type.or_else(|| self.count(operand)) {
                        Some(0) => Effect::Nothing,
                        bytes => power_of_two(bytes).map_or(Effect::Unknown, Effect::Aligned),
                    };
                    self.attributes.push(Attribute { name: b"alignas", effect });
                    continue;
                }
                Some(Keyword::Attribute) => self.at += 1,
                _ if self.peek_is(b'[') && self.is_at(1, b'[') => {}
                _ => return Ok(()),
            }
            let (list, mut depth) = (self.bracketed()?, 0);
            for (index, token) in list.iter().enumerate() {
                depth += nesting(token);
                if depth == 1 && token.is_name() {
                    let rest = &list[index + 1..];
                    let arguments = closing(rest).and_then(|close| rest.get(1..close));
                    let name = self.bare(token);
                    let effect = self.effect(name, arguments.unwrap_or_default());
                    self.attributes.push(Attribute { name, effect });
                }
            }
        }
    }

    fn bare(&self, token: &Token) -> &'a [u8] {
        let name = self.spellings.bytes(token.symbol);
        name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
    }

    fn effect(&mut self, name: &[u8], arguments: &'a [Token]) -> Effect {
        match (name, arguments) {
            (b"packed", _) => Effect::Packed,
            (b"aligned", []) => Effect::Aligned(LARGEST_NATURAL_ALIGNMENT),
            (b"aligned", _) => {
                power_of_two(self.count(arguments)).map_or(Effect::Unknown, Effect::Aligned)
            }
            (b"vector_size", _) => {
                Effect::Becomes(power_of_two(self.count(arguments)).map(|size| self.vector(size)))
            }
            (b"ext_vector_type", _) => self.count(arguments).map_or(Effect::Unknown, Effect::Lanes),
            (b"mode", [mode]) => Effect::Becomes(match self.bare(mode) {
                b"QI" | b"byte" => Some(Layout::natural(1)),
                b"HI" | b"HF" => Some(Layout::natural(2)),
                b"SI" | b"SF" => Some(Layout::natural(4)),
                b"DI" | b"DF" | b"word" | b"pointer" => Some(Layout::natural(8)),
                b"TI" | b"TF" | b"XF" => Some(Layout::natural(16)),
                _ => None,
            }),
            (b"ms_struct" | b"scalar_storage_order" | b"copy", _) => Effect::Unknown,
            _ => Effect::Nothing,
        }
    }

    fn vector(&self, size: u64) -> Layout {
        Layout { size, alignment: if self.is_arm { size.min(16) } else { size } }
    }

    /// What the attributes from the index `first` on ask for, if all of it can be told.
    pub(super) fn request(&self, first: usize) -> Option<Request> {
        let mut request = Request::default();
        for attribute in &self.attributes[first..] {
            match attribute.effect {
                Effect::Packed => request.is_packed = true,
                Effect::Aligned(bytes) => request.alignment = request.alignment.max(Some(bytes)),
                Effect::Unknown => return None,
                _ => {}
            }
        }
        Some(request)
    }

    /// The same for a struct or a typedef, where compilers disagree if two alignments are given.
    pub(super) fn request_for_type(&self, first: usize) -> Option<Request> {
        let request = self.request(first)?;
        let differs = |it: &Attribute| matches!(it.effect, Effect::Aligned(bytes) if Some(bytes) != request.alignment);
        (!self.attributes[first..].iter().any(differs)).then_some(request)
    }

    /// Whether the attributes from `first` on include `aligned` or `packed`. `_Alignas` does not count.
    pub(super) fn has_layout_attribute(&self, first: usize) -> bool {
        self.attributes[first..].iter().any(|it| matches!(it.name, b"aligned" | b"packed"))
    }

    /// Takes the attributes after a star, from `first` on, and gives the alignment that they ask for.
    pub(super) fn claim_alignment(&mut self, first: usize) -> Option<u64> {
        // Clang obeys `packed` here, and GCC does not.
        let request = self.request_for_type(first).filter(|it| !it.is_packed);
        for attribute in &mut self.attributes[first..] {
            if matches!(attribute.effect, Effect::Aligned(_) | Effect::Packed) {
                attribute.effect =
                    if request.is_some() { Effect::Nothing } else { Effect::Unknown };
            }
        }
        request?.alignment
    }

    /// Whether an attribute from `first` on makes another type of the one that is written.
    pub(super) fn retypes(&self, first: usize) -> bool {
        let mut effects = self.attributes[first..].iter().map(|it| it.effect);
        effects.any(|it| matches!(it, Effect::Becomes(_) | Effect::Lanes(_)))
    }

    /// The layout of `ty` once the attributes from `first` on have made another type of it.
    pub(super) fn retyped_layout(&self, ty: Type, first: usize) -> Option<Layout> {
        let is_number = matches!(self.header.shape(self.header.resolve(ty)), Shape::Basic(_));
        let mut layout = self.header.layout(ty);
        for attribute in &self.attributes[first..] {
            layout = match attribute.effect {
                Effect::Becomes(_) | Effect::Lanes(_) if !is_number => None,
                Effect::Becomes(other) => other,
                Effect::Lanes(lanes) => {
                    let size = layout?.times(lanes.checked_next_power_of_two()?)?.size;
                    Some(self.vector(power_of_two(Some(size))?))
                }
                _ => layout,
            };
        }
        layout
    }
}

fn power_of_two(bytes: Option<u64>) -> Option<u64> {
    bytes.filter(|&bytes| bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT)
}
