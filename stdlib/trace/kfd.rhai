//! roctracer's wrappers for the KFD library.
//!
//! The two files are templates in `trace/kfd/`. This module writes the parts that repeat.
//! > import "trace/header" as header;
//! > let options = #{ include_dir: [], define: ["HSAKMTAPI="], include: [], part: [] };
//! Public.

import "trace/emit" as emit;
import "trace/header" as header;
import "trace/kfd/cxx" as cxx;
import "trace/model" as model;

// Every ID takes a slot in roctracer's table of callbacks.
const MAX_ID = 65535;

// What a function that the library lacks returns: the first of these that the header has.
const MISSING_STATUSES = ["HSAKMT_STATUS_NOT_IMPLEMENTED", "HSAKMT_STATUS_NOT_SUPPORTED", "HSAKMT_STATUS_ERROR"];

/// The files for roctracer's folder `root`, as maps of `path`, `text`, and the `inputs` that were read.
/// > kfd::files(header::locate("tests/fixtures/kfd/hsakmt.h", options), "target/demo").len // => 2
fn files(source, root) {
    let header_path = `${root}/inc/kfd_prof_str.h`;
    let declared = header::read(source);
    let functions = fit_for_cxx(model::functions(declared, source.path, false), declared, source.path);
    let ids = numbered(functions, header_path);
    let sections = [function_sections(functions) + id_sections(ids) + #{ include_library: include_library(declared) }];
    [
        #{ path: header_path, text: sections.fill(template("kfd_prof_str.h")), inputs: declared.files },
        #{ path: `${root}/src/kfd/kfd_wrapper.cpp`, text: sections.fill(template("kfd_wrapper.cpp")), inputs: declared.files },
    ]
}

/// Those of `functions` that can be wrapped in C++, with names for their parameters that it accepts.
private fn fit_for_cxx(functions, declared, path) {
    let fit = [];
    for function in functions {
        let fitted = cxx::fitted(function, declared);
        if type_of(fitted) == "string" { model::leave_alone(function, fitted); } else { fit.push(fitted); }
    }
    if fit.is_empty { throw error("no-functions", "this header declares no function that can be wrapped").at(path); }
    fit
}

/// The lines that include roctracer's header and the library's. If the latter uses keywords of C++
/// as names, it comes first and gets other names for them.
private fn include_library(declared) {
    let keywords = cxx::keywords_in(declared);
    let lines = keywords.map(|word| `#define ${word} kfd_${word}`);
    if !keywords.is_empty { lines.push(`#include "hsakmt.h"`); }
    lines += keywords.map(|word| `#undef ${word}`);
    lines.push(`#include "roctracer_kfd.h"`);
    if keywords.is_empty { lines.push(`#include "hsakmt.h"`); }
    lines.join("\n")
}

private fn template(name) {
    emit::banner("kfd-wrap") + library::read(`trace/kfd/${name}`).text
}

/// The IDs in the earlier header at `path`, and after them new ones for the rest of the
/// `functions`. The ID of a function that is gone stays reserved.
private fn numbered(functions, path) {
    let decimal = text::regex("^(0|[1-9][0-9]{0,8})$");
    let ids = [];
    let taken = #{};
    let next = 0;
    for earlier in assignments(path) {
        let name = earlier.name;
        let id = earlier.id;
        if name == "NUMBER" || name == "ANY" { continue; }
        let is_decimal = decimal.matches(id);
        if is_decimal { next = max(next, parse_int(id) + 1); }
        if name in taken || id in taken || !is_decimal || next > global::MAX_ID {
            throw error("bad-id", `the ID of ${name} is given twice, or is not a decimal number below ${global::MAX_ID}`).at(path)
                .help("correct it, or delete the file to number the functions afresh");
        }
        taken[name] = true;
        taken[id] = true;
        ids.push(earlier);
    }
    for function in functions {
        if function.name in taken { continue; }
        ids.push(#{ name: function.name, id: `${next}` });
        next += 1;
    }
    if next > global::MAX_ID { throw error("bad-id", `the IDs must stay below ${global::MAX_ID}, and ${next} are needed`).at(path); }
    #{ ids: ids, count: next }
}

/// The IDs that the header at `path` assigns, as maps of `name` and `id`.
private fn assignments(path) {
    if !fs::exists(path) { return []; }
    let earlier = fs::read_text(path);
    let found = text::regex("KFD_API_ID_[A-Za-z_][A-Za-z0-9_]*[ \t]*=[ \t]*[-0-9][^,}/\n]*").find_all(earlier);
    let ids = [];
    let assigned = #{};
    for assignment in found {
        let sides = assignment.split("=", 2);
        ids.push(#{ name: sides[0].trimmed().sub_string("KFD_API_ID_".len), id: sides[1].trimmed() });
        assigned[sides[0].trimmed()] = true;
    }
    // To number such a function afresh would change the meaning of every stored trace.
    for name in text::regex("KFD_API_ID_[A-Za-z_][A-Za-z0-9_]*").find_all(earlier) {
        if assigned.contains(name) || name in ["KFD_API_ID_NUMBER", "KFD_API_ID_ANY"] { continue; }
        throw error("bad-id", `${name} is given no number that can be read`).at(path)
            .help("correct it, or delete the file to number the functions afresh");
    }
    ids
}

private fn id_sections(numbering) {
    let markers = [#{ name: "NUMBER", id: numbering.count }, #{ name: "ANY", id: numbering.count + 1 }];
    #{
        name_cases: numbering.ids.fill(`case KFD_API_ID_@name@: return "@name@";`, "\n"),
        id_enum: emit::id_enum("kfd_api_id_t", "KFD_API_ID_", numbering.ids + markers),
    }
}

/// The pieces of C++ that the templates need of a function, apart from its result.
private fn parts_of(function) {
    let puts = function.parameters.fill(`put_value(out, data.args.${function.member}.@name@)`, ` << ", ";` + "\n");
    #{
        head: emit::prototype(function.result, `kfd_export_${function.name}`, function.declarations),
        pointer: emit::prototype(function.result, `(*${function.name}_fn)`, function.declarations),
        callback_head: emit::prototype(function.result, `${function.name}_callback`, function.declarations),
        fields: function.parameters.fill("kfd_arg_t<@type_text@> @name@;", "\n"),
        puts: if puts == "" { "" } else { `${puts};` },
    }
}

/// How a result of `type` is declared, kept, returned and printed, and what stands in for it if
/// the library lacks the function. Its field gets a name that none of the `others` has.
private fn result_parts(type, others) {
    if type.resolved.kind == "void" {
        return #{ field: "", keep: "", give: "", put_result: `out << ") = void"`, missing: "void()" };
    }
    let field = `${type} retval`.replaced("*", " ptr ").words.join("_");
    if type.kind != "typedef" { field = field.replaced(text::regex("[^A-Za-z0-9_]"), ""); }
    while others.some(|other| other.field.ends_with(` ${field};`)) { field += "_"; }
    // Only a status can say that the function is missing. Any other result would be a lie.
    let missing = `(abort(), kfd_call.data.${field})`;
    if type.name == "HSAKMT_STATUS" {
        let known = type.constants.map(|constant| constant.name);
        missing = global::MISSING_STATUSES.find(|name| name in known) ?? "static_cast<HSAKMT_STATUS>(1)";
    }
    #{
        field: `kfd_arg_t<${type}> ${field};`,
        keep: `const auto kfd_result = kfd_call.data.${field} = `,
        give: "return kfd_result;",
        put_result: `put_value(out << ") = ", data.${field})`,
        missing: missing,
    }
}

/// The parts of the templates that have an entry for each function.
private fn function_sections(functions) {
    let results = #{};
    let entries = [];
    for function in functions {
        let type = function.result.unqualified;
        if !results.contains(`${type}`) { results[`${type}`] = result_parts(type, results.values()); }
        entries.push(function + results[`${type}`] + parts_of(function));
    }
    #{
        lookup: emit::lookup(),
        result_fields: results.values().fill("@field@\n"),
        table_fields: entries.fill("@pointer@;\n"),
        table_lookups: entries.fill(`find(table.@name@_fn, "@name@");`, "\n"),
        argument_structs: entries.fill(`
            struct {
              @fields@
            } @member@;
        `),
        callbacks: entries.fill(`
            @callback_head@ {
              const auto kfd_real = real_function(&HSAKMTAPI_table_t::@name@_fn, KFD_API_ID_@name@);
              ApiCall kfd_call(KFD_API_ID_@name@);
              kfd_call.data.args.@member@ = {@arguments@};
              kfd_call.notify(0);
              @keep@kfd_real ? kfd_real(@arguments@) : @missing@;
              kfd_call.notify(1);
              @give@
            }
        `, "\n"),
        stream_cases: entries.fill(`
            case KFD_API_ID_@name@:
              out << "@name@(";
              @puts@
              return @put_result@;
        `),
        exports: entries.fill(`
            PUBLIC_API @head@ __asm__("@name@");
            @head@ {
              return roctracer::kfd_support::@name@_callback(@arguments@);
            }
        `, "\n"),
    }
}
