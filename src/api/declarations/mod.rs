//! C headers as scripts see them. Declarations are maps; headers, types and spans are handles.

mod handles;

use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, Map};

use self::handles::{SpanHandle, TypeHandle, from_span, from_type, named};
use super::ScriptResult;
use super::convert::{cast, from_path, from_text, or_unit, to_array, to_bytes, to_map, to_path};
use crate::io::diagnostic::{Diagnostic, Place};
use crate::primitives::declarations::{self, Class, Error, Options, Search, Shape, Signature};

fn to_text(value: Dynamic) -> ScriptResult<String> {
    Ok(String::from_utf8_lossy(&to_bytes(value)?).into_owned())
}

fn to_list<T>(value: Dynamic, convert: fn(Dynamic) -> ScriptResult<T>) -> ScriptResult<Vec<T>> {
    cast::<Array>(value, "an array")?.into_iter().map(convert).collect()
}

fn to_search(place: Dynamic) -> ScriptResult<Search> {
    let supplied = |(name, text)| Ok((String::from(name), to_text(text)?));
    Ok(match place.try_cast_result::<Map>() {
        Ok(map) => Search::Supplied(map.into_iter().map(supplied).collect::<ScriptResult<_>>()?),
        Err(folder) => Search::Folder(to_path(&folder)?.to_path_buf()),
    })
}

fn to_options(settings: Map) -> ScriptResult<Options> {
    let mut options = Options::default();
    for (key, value) in settings {
        match key.as_str() {
            "prelude" => options.prelude = to_text(value)?,
            "search" => options.search = to_list(value, to_search)?,
            "parts" => options.parts = to_list(value, |path| Ok(to_path(&path)?.to_path_buf()))?,
            _ => return Err(format!("expected `prelude`, `search` or `parts`, not `{key}`").into()),
        }
    }
    Ok(options)
}

fn from_count(count: Option<u64>) -> Dynamic {
    or_unit(count.and_then(|count| i64::try_from(count).ok()))
}

fn to_diagnostic(error: Error) -> Diagnostic {
    match error {
        Error::Read { path, source } => Diagnostic::unreadable(&path, &source),
        Error::Limit { problem, file } => {
            let place = Place::text(&file.path, &file.text, file.lines(), problem.span.range());
            Diagnostic::error(problem.kind.name(), problem.message).at(place)
        }
    }
}

/// What a C header declares, read without a compiler.
/// > let header = declarations::open("tests/fixtures/wrap/shapes.h", #{ search: [#{ "stdarg.h": "typedef __builtin_va_list va_list;", "stdbool.h": "#define bool _Bool", "stddef.h": "typedef unsigned long size_t;" }] });
/// > let span = header.functions[0].name_span;
/// > let greet = header.functions.find(|function| function.name == "greet").type;
/// > let letter = greet.target.target;
/// > let box = header.tags.find(|tag| tag.name == "box");
#[export_module(manifest)]
pub mod module {
    pub type Header = Arc<declarations::Header>;
    pub type CType = TypeHandle;
    pub type HeaderSpan = SpanHandle;

    /// Reads a header and what it includes. Nothing is predefined, and no folder is searched, but
    /// for these `settings`:
    ///
    /// - `prelude`: source text that is read first.
    /// - `search`: where `#include` looks. Each item is a folder, or a map from names to texts.
    /// - `parts`: included files, or folders of them, that count as the header's own.
    #[rhai_fn(return_raw, volatile)]
    pub fn open(path: Dynamic, settings: Map) -> ScriptResult<Header> {
        let header = declarations::read(&to_path(&path)?, &to_options(settings)?);
        Ok(Arc::new(header.map_err(to_diagnostic)?))
    }

    /// The processor that rhoc runs on, such as "x86_64".
    /// > declarations::processor().is_identifier // => true
    pub fn processor() -> ImmutableString {
        std::env::consts::ARCH.into()
    }

    /// The header's own functions, as maps of `name`, `symbol` (the name for the linker), `type`,
    /// `attributes` (such as "static" and "noreturn"), `has_body`, `span` and `name_span`. The
    /// attribute "retyped_parameter" means that a parameter has one that changes its type.
    /// > [header.functions[0].name, header.typedefs[0].name, header.macros[0].name] // => ["paint", "colour", "API"]
    #[rhai_fn(get = "functions", pure)]
    pub fn functions(header: &mut Header) -> Array {
        let own = header.functions.iter().filter(|function| header.owns(function.name_span));
        to_array(own.map(|it| {
            let mut entries = named(header, Some(&it.name), it.ty, it.span);
            entries.extend(to_map([
                ("symbol", it.label.as_ref().unwrap_or(&it.name).into()),
                ("attributes", to_array(it.attributes.clone()).into()),
                ("has_body", it.has_body.into()),
                ("name_span", from_span(header, it.name_span)),
            ]));
            entries
        }))
    }

    /// The header, and every file on disk that it includes.
    /// > header.files[0].extension // => "h"
    #[rhai_fn(get = "files", pure, volatile)]
    pub fn files(header: &mut Header) -> Array {
        let paths = header.sources.files().iter().map(|file| &file.path);
        paths.filter(|path| path.is_file()).map(from_path).collect()
    }

    /// The files that the header includes and that declare functions.
    #[rhai_fn(get = "files_with_functions", pure)]
    pub fn files_with_functions(header: &mut Header) -> Array {
        let files = header.functions.iter().map(|it| header.sources.file(it.name_span));
        let paths = files.filter(|file| !file.is_own).map(|file| &file.path);
        paths.collect::<std::collections::BTreeSet<_>>().into_iter().map(from_path).collect()
    }

    /// The header's own typedefs, as maps of `name`, `type` (as written), `span` and `named`: the
    /// type that the new name is, whose layout an attribute such as `aligned` may have changed.
    #[rhai_fn(get = "typedefs", pure)]
    pub fn typedefs(header: &mut Header) -> Array {
        let own = header.typedefs.iter().filter(|typedef| header.owns(typedef.span));
        to_array(own.map(|it| {
            let mut entries = named(header, Some(&it.name), it.ty, it.span);
            entries.insert("named".into(), from_type(header, it.named));
            entries
        }))
    }

    /// The header's own structs, unions and enums, as types.
    /// > header.tags.map(|tag| tag.kind) // => ["enum", "struct", "struct", "union"]
    #[rhai_fn(get = "tags", pure)]
    pub fn tags(header: &mut Header) -> Array {
        let own = header.tags.iter().filter(|tag| header.owns(tag.span));
        own.map(|tag| from_type(header, tag.ty)).collect()
    }

    /// The header's own macros, as maps of `name`, `parameters` (`()` if it takes none),
    /// `is_variadic`, `body`, `span`, and the `value` and `decimal` of one that stands for an
    /// integer, as in an enum's `constants`. For any other macro, those two are `()`.
    #[rhai_fn(get = "macros", pure)]
    pub fn macros(header: &mut Header) -> Array {
        let own = header.macros.iter().filter(|it| header.owns(it.span));
        to_array(own.map(|it| {
            to_map([
                ("name", it.name.as_str().into()),
                ("parameters", or_unit(it.parameters.clone().map(to_array))),
                ("is_variadic", it.variadic.into()),
                ("body", from_text(header.sources.text(it.body)).into()),
                ("value", or_unit(it.value.map(|value| value as i64))),
                ("decimal", or_unit(it.value.map(|value| value.to_string()))),
                ("span", from_span(header, it.span)),
            ])
        }))
    }

    /// Whether a macro of this name, from any file, is defined at the end of the header.
    /// > header.has_macro("bool") // => true
    #[rhai_fn(global, pure)]
    pub fn has_macro(header: &mut Header, name: &str) -> bool {
        header.macro_names.contains(name)
    }

    /// What could not be followed, as maps of `code`, `message` and `span`.
    /// > [header.problems, header.files_with_functions] // => [[], []]
    #[rhai_fn(get = "problems", pure)]
    pub fn problems(header: &mut Header) -> Array {
        to_array(header.problems.iter().map(|problem| {
            to_map([
                ("code", problem.kind.name().into()),
                ("message", problem.message.as_str().into()),
                ("span", from_span(header, problem.span)),
            ])
        }))
    }

    /// The outermost layer of the type: "void", "bool", "char", "signed", "unsigned", "float",
    /// "complex", "typedef", "struct", "union", "enum", "pointer", "array", "function", "opaque"
    /// (only a compiler can see into it) or "undeclared".
    /// > [greet.kind, greet.has_prototype, greet.is_variadic, greet.unusable_types] // => ["function", true, false, []]
    #[rhai_fn(get = "kind", pure)]
    pub fn kind(ty: &mut CType) -> ImmutableString {
        let kind = match ty.shape() {
            Shape::Basic(basic) if basic.is_complex => "complex",
            Shape::Basic(basic) => match basic.class {
                Class::Void => "void",
                Class::Bool => "bool",
                Class::Char => "char",
                Class::Signed => "signed",
                Class::Unsigned => "unsigned",
                Class::Float => "float",
            },
            Shape::Typedef(_) => "typedef",
            Shape::Tag(index) => ty.header.tags[*index].kind.name(),
            Shape::Pointer(_) => "pointer",
            Shape::Array(..) => "array",
            Shape::Function(_) => "function",
            Shape::Opaque(_) => "opaque",
            Shape::Undeclared(_) => "undeclared",
        };
        kind.into()
    }

    /// The name of the type, or `()` for a pointer, an array, a function or an anonymous tag.
    #[rhai_fn(get = "name", pure)]
    pub fn name(ty: &mut CType) -> Dynamic {
        let name = match ty.shape() {
            Shape::Basic(basic) => Some(basic.name),
            Shape::Typedef(index) => Some(&*ty.header.typedefs[*index].name),
            Shape::Tag(index) => ty.header.tags[*index].name.as_deref(),
            Shape::Opaque(name) | Shape::Undeclared(name) => Some(&**name),
            Shape::Pointer(_) | Shape::Array(..) | Shape::Function(_) => None,
        };
        or_unit(name.map(ImmutableString::from))
    }

    /// The size in bits of a type that keywords name, on 64-bit Linux. `()` for other types.
    /// > [letter.name, letter.bits, letter.length] // => ["char", 8, ()]
    #[rhai_fn(get = "bits", pure)]
    pub fn bits(ty: &mut CType) -> Dynamic {
        let Shape::Basic(basic) = ty.shape() else { return Dynamic::UNIT };
        (i64::from(basic.bits) << u8::from(basic.is_complex)).into()
    }

    /// The keywords that qualify the outermost layer.
    /// > [letter.qualifiers, letter.unqualified.qualifiers] // => [["const"], []]
    #[rhai_fn(get = "qualifiers", pure)]
    pub fn qualifiers(ty: &mut CType) -> Array {
        ty.ty.qualifiers.keywords().map(Dynamic::from).collect()
    }

    /// The type without the qualifiers of its outermost layer.
    #[rhai_fn(get = "unqualified", pure)]
    pub fn unqualified(ty: &mut CType) -> CType {
        CType { ty: ty.ty.unqualified(), ..ty.clone() }
    }

    /// The type or, if it is a typedef, the type that it stands for in the end.
    #[rhai_fn(get = "resolved", pure)]
    pub fn resolved(ty: &mut CType) -> CType {
        CType { ty: ty.header.resolve(ty.ty), ..ty.clone() }
    }

    /// The next layer: what a pointer points to, an array holds, a function returns or a typedef
    /// names. `()` for other types.
    /// > header.functions[0].type.target.resolved.constants.map(|constant| constant.value) // => [0, 4, 4]
    #[rhai_fn(get = "target", pure)]
    pub fn target(ty: &mut CType) -> Dynamic {
        let target = match ty.shape() {
            Shape::Pointer(target) | Shape::Array(target, ..) => Some(*target),
            Shape::Function(signature) => Some(signature.result),
            Shape::Typedef(index) => Some(ty.header.typedefs[*index].ty),
            _ => None,
        };
        or_unit(target.map(|target| from_type(&ty.header, target)))
    }

    /// The length of an array as an expression, which may be empty. `()` for other types.
    #[rhai_fn(get = "length", pure)]
    pub fn length(ty: &mut CType) -> Dynamic {
        if let Shape::Array(_, length, _) = ty.shape() { length.into() } else { Dynamic::UNIT }
    }

    /// The length of an array as a number. `()` if it is left out or only a compiler can tell, and
    /// for other types.
    #[rhai_fn(get = "count", pure)]
    pub fn count(ty: &mut CType) -> Dynamic {
        if let Shape::Array(.., count) = *ty.shape() { from_count(count) } else { Dynamic::UNIT }
    }

    /// The size in bytes on 64-bit Linux, which is 0 for an array with no length. `()` for `void`,
    /// a function, an incomplete type, and where only a compiler can tell.
    /// > [box.size, box.alignment, box.count, greet.size] // => [24, 8, (), ()]
    #[rhai_fn(get = "size", pure)]
    pub fn size(ty: &mut CType) -> Dynamic {
        from_count(ty.header.layout(ty.ty).map(|layout| layout.size))
    }

    /// The alignment in bytes, or `()` where `size` is.
    #[rhai_fn(get = "alignment", pure)]
    pub fn alignment(ty: &mut CType) -> Dynamic {
        from_count(ty.header.layout(ty.ty).map(|layout| layout.alignment))
    }

    /// The name of the integer type that stores an enum. `()` where `size` is, and for other types.
    /// > header.tags[0].storage // => "unsigned int"
    #[rhai_fn(get = "storage", pure)]
    pub fn storage(ty: &mut CType) -> Dynamic {
        or_unit(ty.tag().and_then(|tag| Some(ImmutableString::from(tag.storage?.name))))
    }

    /// A function's parameters, as maps of `name` (`()` if it has none), `type` and `span`.
    /// > greet.parameters[0].name // => "name"
    #[rhai_fn(get = "parameters", pure)]
    pub fn parameters(ty: &mut CType) -> Array {
        let parameters = ty.header.signature(ty.ty).into_iter().flat_map(|it| &it.parameters);
        to_array(parameters.map(|it| named(&ty.header, it.name.as_deref(), it.ty, it.span)))
    }

    /// The types in a function's result and parameters that other code could not write or pass:
    /// those that are undeclared or anonymous, and incomplete ones that are not behind a pointer.
    #[rhai_fn(get = "unusable_types", pure)]
    pub fn unusable_types(ty: &mut CType) -> Array {
        let passed = ty.header.signature(ty.ty).into_iter().flat_map(Signature::types);
        passed.filter_map(|it| Some(from_type(&ty.header, ty.header.unusable_base(it)?))).collect()
    }

    /// Whether this is a function whose parameters end in `...`.
    #[rhai_fn(get = "is_variadic", pure)]
    pub fn is_variadic(ty: &mut CType) -> bool {
        ty.header.signature(ty.ty).is_some_and(|signature| signature.variadic)
    }

    /// Whether this is a function that lists its parameters. `int f()` does not.
    #[rhai_fn(get = "has_prototype", pure)]
    pub fn has_prototype(ty: &mut CType) -> bool {
        ty.header.signature(ty.ty).is_some_and(|signature| signature.has_prototype)
    }

    /// Whether this is a struct, union or enum whose body was never seen.
    #[rhai_fn(get = "is_incomplete", pure)]
    pub fn is_incomplete(ty: &mut CType) -> bool {
        ty.tag().is_some_and(|tag| !tag.is_complete)
    }

    /// The members of a struct or union, as maps of `name` (`()` if it has none), `type`, `span`,
    /// `offset` (in whole bytes from the start of this type) and `bit_offset` (the same in bits).
    /// A bit-field has its width as an expression in `bits`, and as a number in `width`. What does
    /// not apply, or only a compiler can tell, is `()`.
    /// > box.fields.map(|field| [field.offset, field.width]) // => [[0, ()], [8, 1], [16, ()]]
    /// > [box.fields[1].name, box.span.line, box.is_incomplete] // => ["filled", 11, false]
    #[rhai_fn(get = "fields", pure)]
    pub fn fields(ty: &mut CType) -> Array {
        to_array(ty.tag().into_iter().flat_map(|tag| &tag.fields).map(|field| {
            let mut entries = named(&ty.header, field.name.as_deref(), field.ty, field.span);
            entries.extend(to_map([
                ("bits", or_unit(field.bits.clone())),
                ("width", from_count(field.width)),
                ("offset", from_count(field.bit_offset.map(|bits| bits / 8))),
                ("bit_offset", from_count(field.bit_offset)),
            ]));
            entries
        }))
    }

    /// The members of an enum, as maps of `name`, `span`, `value` and `decimal`. From 2 to the 63rd
    /// up, `value` wraps around, but the text in `decimal` does not. Both are `()` where only a
    /// compiler can tell.
    #[rhai_fn(get = "constants", pure)]
    pub fn constants(ty: &mut CType) -> Array {
        to_array(ty.tag().into_iter().flat_map(|tag| &tag.constants).map(|constant| {
            to_map([
                ("name", constant.name.as_str().into()),
                ("value", or_unit(constant.value.map(|value| value as i64))),
                ("decimal", or_unit(constant.value.map(|value| value.to_string()))),
                ("span", from_span(&ty.header, constant.span)),
            ])
        }))
    }

    /// A number that tells a struct, union or enum from all others of its header, or `()`.
    /// > box.tag_id == header.tags[0].tag_id // => false
    #[rhai_fn(get = "tag_id", pure)]
    pub fn tag_id(ty: &mut CType) -> Dynamic {
        or_unit(ty.tag_index().map(|index| index as i64))
    }

    /// Where a struct, union or enum is defined. `()` for other types.
    #[rhai_fn(get = "span", pure)]
    pub fn span(ty: &mut CType) -> Dynamic {
        or_unit(ty.tag().map(|tag| from_span(&ty.header, tag.span)))
    }

    /// The C that declares `name` to have this type, such as `void (*name)(int)`.
    /// > greet.declare("f") // => "const char *f(const char *name)"
    #[rhai_fn(global, pure)]
    pub fn declare(ty: &mut CType, name: &str) -> String {
        ty.header.declare(ty.ty, name)
    }

    /// The type as C writes it in a cast.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(ty: &mut CType) -> String {
        declare(ty, "")
    }

    /// The file that the span lies in.
    /// > [span.path.name, span.line, span.text, span.doc] // => ["shapes.h", 14, "paint", ()]
    #[rhai_fn(get = "path", pure)]
    pub fn path(span: &mut HeaderSpan) -> Dynamic {
        from_path(&span.file().path)
    }

    /// The number, from 1, of the line on which the span starts.
    #[rhai_fn(get = "line", pure)]
    pub fn line(span: &mut HeaderSpan) -> i64 {
        span.file().lines().line(span.span.range().start) as i64
    }

    /// The text of the span, as written.
    #[rhai_fn(get = "text", pure)]
    pub fn text(span: &mut HeaderSpan) -> String {
        String::from_utf8_lossy(span.header.sources.text(span.span)).into_owned()
    }

    /// The comment after the span on its line, or else the one above it, without markers. `()` if
    /// there is neither.
    #[rhai_fn(get = "doc", pure)]
    pub fn doc(span: &mut HeaderSpan) -> Dynamic {
        or_unit(span.header.sources.doc(span.span))
    }

    /// The diagnostic placed at a span of a header.
    /// > error("bad-name", "this name is taken").at(span).line // => 14
    #[rhai_fn(global)]
    pub fn at(diagnostic: Diagnostic, span: HeaderSpan) -> Diagnostic {
        let file = span.file();
        diagnostic.at(Place::text(&file.path, &file.text, file.lines(), span.span.range()))
    }
}
