//! The things that a header declares, and how to write its types around a name.

use foldhash::HashSet;

use super::{Basic, Layout, Parameter, Problem, Qualifiers, Shape, Signature, Sources, Span, Type};

/// What a layer of a type, or a parameter, counts for besides its name.
const LAYER_SIZE: usize = 64;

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
    /// Their names.
    pub macro_names: HashSet<String>,
    /// What could not be followed.
    pub problems: Vec<Problem>,
    /// What each [`Type`] refers to.
    layers: Vec<Layer>,
}

#[derive(Debug)]
struct Layer {
    shape: Shape,
    /// See [`Header::size`].
    size: usize,
    /// A typedef and a tag have none here, since a struct can get its body later.
    layout: Option<Layout>,
}

impl Header {
    pub(super) fn new(sources: Sources, macros: Vec<Macro>, problems: Vec<Problem>) -> Self {
        let (functions, typedefs, tags, layers) = Default::default();
        let macro_names = macros.iter().map(|it| it.name.clone()).collect();
        Self { sources, functions, typedefs, tags, macros, macro_names, problems, layers }
    }

    /// Whether `span` lies in the header itself, and not in a file that it merely includes.
    pub fn owns(&self, span: Span) -> bool {
        self.sources.file(span).is_own
    }

    pub(super) fn add_type(&mut self, shape: Shape) -> Type {
        let layout = match &shape {
            Shape::Basic(basic) => basic.layout(),
            Shape::Pointer(_) => Some(Layout::POINTER),
            Shape::Array(element, length, count) => {
                let count = count.or(length.is_empty().then_some(0));
                self.element_layout(*element).zip(count).and_then(|(one, count)| one.times(count))
            }
            _ => None,
        };
        self.add_type_with(shape, layout)
    }

    /// Adds a type whose layout does not follow from its shape.
    pub(super) fn add_type_with(&mut self, shape: Shape, layout: Option<Layout>) -> Type {
        let parameter = |it: &Parameter| LAYER_SIZE + it.name.as_ref().map_or(0, String::len);
        let inner = match &shape {
            Shape::Basic(_) => 0,
            Shape::Typedef(index) => self.typedefs[*index].name.len(),
            Shape::Tag(index) => self.tags[*index].name.as_ref().map_or(0, String::len),
            Shape::Pointer(target) => self.size(*target),
            Shape::Array(element, length, _) => self.size(*element) + length.len(),
            Shape::Function(signature) => {
                let types = signature.types().map(|ty| self.size(ty));
                types.chain(signature.parameters.iter().map(parameter)).sum()
            }
            Shape::Opaque(text) | Shape::Undeclared(text) => text.len(),
        };
        let ty = self.next_type();
        self.layers.push(Layer { shape, size: LAYER_SIZE + inner, layout });
        ty
    }

    /// Adds a typedef, and gives the type that its name is.
    pub(super) fn add_typedef(
        &mut self,
        name: String,
        ty: Type,
        resolved: Type,
        alignment: Option<u64>,
        span: Span,
    ) -> Type {
        let named = self.next_type();
        self.typedefs.push(Typedef { name, ty, named, resolved, alignment, span });
        self.add_type(Shape::Typedef(self.typedefs.len() - 1))
    }

    /// The type that the next layer to be added will be.
    fn next_type(&self) -> Type {
        Type { shape: self.layers.len() as u32, qualifiers: Qualifiers::NONE }
    }

    /// Adds a struct, union or enum whose body has not been seen.
    pub(super) fn add_tag(&mut self, kind: TagKind, name: Option<String>, span: Span) {
        let ty = self.next_type();
        let (fields, constants, layout, storage) = Default::default();
        self.tags.push(Tag {
            kind,
            name,
            ty,
            is_complete: false,
            fields,
            constants,
            layout,
            storage,
            span,
        });
        self.add_type(Shape::Tag(self.tags.len() - 1));
    }

    /// About how many bytes it takes to write `ty` out, and to hand its parts to a script.
    pub(super) fn size(&self, ty: Type) -> usize {
        self.layers[ty.shape as usize].size
    }

    /// The outermost layer of `ty`.
    pub fn shape(&self, ty: Type) -> &Shape {
        &self.layers[ty.shape as usize].shape
    }

    /// The size and alignment of `ty` on 64-bit Linux. `None` if it has none, as an incomplete type
    /// and a function do not, or if only a compiler can tell.
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        let layout = match *self.shape(ty) {
            Shape::Typedef(index) => {
                let Typedef { resolved, alignment, .. } = self.typedefs[index];
                let layout = self.layout(resolved)?;
                Layout { alignment: alignment.unwrap_or(layout.alignment), ..layout }
            }
            Shape::Tag(index) => self.tags[index].layout?,
            _ => self.layers[ty.shape as usize].layout?,
        };
        Some(if ty.qualifiers.contains(Qualifiers::ATOMIC) { layout.atomic() } else { layout })
    }

    /// The layout of `ty` in an array. Compilers disagree if `_Atomic` has raised its alignment.
    fn element_layout(&self, ty: Type) -> Option<Layout> {
        let (resolved, layout) = (self.resolve(ty), self.layout(ty));
        let is_plain = !resolved.qualifiers.contains(Qualifiers::ATOMIC);
        let unqualified = [ty, resolved].map(Type::unqualified);
        layout.filter(|_| is_plain || unqualified.iter().all(|&it| self.layout(it) == layout))
    }

    /// The alignment of `ty`, if it is a typedef whose alignment an attribute has set.
    pub(super) fn typedef_alignment(&self, ty: Type) -> Option<u64> {
        let &Shape::Typedef(index) = self.shape(ty) else { return None };
        let asked = self.typedefs[index].alignment?;
        Some(self.layout(ty).map_or(asked, |layout| layout.alignment))
    }

    /// The type and offset of a member that is no bit-field. It may lie in an anonymous member.
    pub(super) fn member(&self, owner: Type, name: &str) -> Option<(Type, u64)> {
        let &Shape::Tag(index) = self.shape(self.resolve(owner)) else { return None };
        self.tags[index].fields.iter().filter(|field| field.bits.is_none()).find_map(|field| {
            let (ty, inner) = match &field.name {
                Some(own) => (own == name).then_some((field.ty, 0))?,
                None => self.member(field.ty, name)?,
            };
            Some((ty, field.bit_offset? / 8 + inner))
        })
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
                Shape::Pointer(inner) | Shape::Array(inner, ..) => *inner,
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
                Shape::Array(element, length, _) => {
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
    /// The type that the new name is. An attribute can give it another layout than `ty` has.
    pub named: Type,
    /// The type behind any further typedefs.
    pub(super) resolved: Type,
    /// What `aligned` asks for, here or in a typedef on the way to that.
    pub(super) alignment: Option<u64>,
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
    /// The integer type that stores an enum.
    pub storage: Option<Basic>,
    pub(super) layout: Option<Layout>,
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
    /// The value of that.
    pub width: Option<u64>,
    /// How many bits lie before it in its struct, unless only a compiler can tell.
    pub bit_offset: Option<u64>,
    /// The declaration.
    pub span: Span,
}

/// A member of an enum.
#[derive(Debug)]
pub struct Constant {
    /// Its name.
    pub name: String,
    /// `None` where only a compiler can tell.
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
    /// The integer that it stands for at the end, if it does and is one of the header's own.
    pub value: Option<i128>,
    /// The directive.
    pub span: Span,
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
