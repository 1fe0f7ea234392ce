//! Sizes, alignments and the places of members, as GCC chooses them on 64-bit Linux.

use super::{Basic, Class};

/// The largest size, chosen so that every offset in bits fits a script's integer.
const MAX_SIZE: u64 = 1 << 59;

/// The room that a type takes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Layout {
    /// What `sizeof` gives, or 0 for an array of unsaid length.
    pub size: u64,
    /// In bytes. It is a power of two.
    pub alignment: u64,
}

impl Layout {
    pub(super) const POINTER: Self = Self::natural(8);

    /// That of a type which is aligned to its own size.
    pub(super) const fn natural(size: u64) -> Self {
        Self { size, alignment: size }
    }

    /// That of `count` of these in a row.
    pub(super) fn times(self, count: u64) -> Option<Self> {
        Some(Self { size: self.size.checked_mul(count).filter(|&size| size <= MAX_SIZE)?, ..self })
    }

    /// That of the `_Atomic` version, which one instruction must be able to load.
    pub(super) fn atomic(self) -> Self {
        let fits = self.size.is_power_of_two() && self.size <= 16;
        if fits { Self { alignment: self.alignment.max(self.size), ..self } } else { self }
    }
}

impl Basic {
    pub(super) fn layout(self) -> Option<Layout> {
        let one = (self.class != Class::Void).then(|| Layout::natural(u64::from(self.bits) / 8))?;
        one.times(1 + u64::from(self.is_complex))
    }
}

/// The integer type that stores an enum with these `values`.
pub(super) fn enum_storage(values: &[i128], is_packed: bool) -> Option<Basic> {
    const INTEGERS: [(u8, &str, &str); 4] = [
        (8, "signed char", "unsigned char"),
        (16, "short", "unsigned short"),
        (32, "int", "unsigned int"),
        (64, "long", "unsigned long"),
    ];
    let is_signed = values.iter().any(|&value| value < 0);
    let holds =
        |bits: u8| values.iter().all(|it| matches!(it >> (bits - u8::from(is_signed)), 0 | -1));
    let (bits, signed, unsigned) =
        INTEGERS.into_iter().find(|&(bits, ..)| (is_packed || bits >= 32) && holds(bits))?;
    let (name, class) =
        if is_signed { (signed, Class::Signed) } else { (unsigned, Class::Unsigned) };
    Some(Basic { name, class, bits, is_complex: false })
}

/// What `packed`, `aligned` and `_Alignas` ask of a struct or of one member.
#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    pub is_packed: bool,
    pub alignment: Option<u64>,
}

/// All that decides where a member goes.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// That of its type.
    pub layout: Layout,
    /// The width of a bit-field.
    pub width: Option<u64>,
    /// Whether the struct is at least as aligned as this member. Padding may not count.
    pub aligns_whole: bool,
    pub request: Request,
}

/// A struct or union whose members are being placed. It counts in bits.
pub(super) struct Record {
    is_union: bool,
    is_packed: bool,
    /// The greatest alignment that `#pragma pack` allows.
    limit: Option<u64>,
    end: u64,
    alignment: u64,
}

impl Record {
    pub fn new(is_union: bool, request: Request, pack: Option<u64>) -> Self {
        let (limit, alignment) = (pack.map(|it| 8 * it), 8 * request.alignment.unwrap_or(1));
        Self { is_union, is_packed: request.is_packed, limit, end: 0, alignment }
    }

    /// Adds `member`, and gives its offset in bits, unless the struct grows too large.
    pub fn place(&mut self, member: Member) -> Option<u64> {
        let (size, natural) = (8 * member.layout.size, 8 * member.layout.alignment);
        let asked = member.request.alignment.map_or(1, |it| 8 * it);
        let is_packed = self.is_packed || member.request.is_packed;
        let limited = |alignment: u64| alignment.min(self.limit.unwrap_or(u64::MAX));
        let next = if self.is_union { 0 } else { self.end };
        let (offset, alignment) = match member.width {
            None => {
                let alignment = limited(asked.max(if is_packed { 8 } else { natural }));
                (next.next_multiple_of(alignment), alignment)
            }
            // This only ends a run of bit-fields, and no packing affects it.
            Some(0) => (next.next_multiple_of(asked.max(natural)), asked.max(natural)),
            Some(width) => {
                // One that is as wide as an integer, and lies where one could, becomes that integer.
                let is_whole = !is_packed
                    && width >= 8
                    && width.is_power_of_two()
                    && next.is_multiple_of(width);
                let own = limited(if is_whole { asked.max(width) } else { asked });
                let offset = next.next_multiple_of(own);
                let straddles = (offset % natural + width).div_ceil(natural) > size / natural;
                let moves = straddles && !is_whole && !is_packed && self.limit.is_none();
                let of_type = if is_packed && self.limit.is_none() { 8 } else { limited(natural) };
                (offset.next_multiple_of(if moves { natural } else { 1 }), own.max(of_type))
            }
        };
        if member.aligns_whole {
            self.alignment = self.alignment.max(alignment);
        }
        self.end = self.end.max(offset + member.width.unwrap_or(size));
        (self.end <= 8 * MAX_SIZE).then_some(offset)
    }

    pub fn layout(&self) -> Layout {
        Layout {
            size: self.end.next_multiple_of(self.alignment) / 8,
            alignment: self.alignment / 8,
        }
    }
}
