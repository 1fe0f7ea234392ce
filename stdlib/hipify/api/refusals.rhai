//! Calls that compile with HIP and then return "not supported", so that a program that checks them exits.
//! `refused.tsv` is derived from HIP's headers, and `hints.tsv` says which calls can simply go.
import "hipify/syntax" as syntax;
import "hipify/tsv" as tsv;

fn rules(set) {
    let runtime = set.marking("uses-runtime");
    // A math mode does no harm outside the one call that takes it.
    let refused = tsv::rows("hipify/api/refused.tsv").map(|row| row.cells[0]).filter(|name| !name.contains("_MATH"));
    set.rewrite(refused, |m| flag_refused(m.span()));
    for row in tsv::rows("hipify/api/hints.tsv") {
        let success = row.cells[1];
        runtime.written_at("hipify/api/hints.tsv", row.line).rewrite(row.cells[0], |m| drop_hint(m, success));
    }
    set.rewrite("cublasSetMathMode($handle, $mode)", |m| default_math(m.head(), m.mode));
}

private fn flag_refused(name) {
    if syntax::is_declaration(name) || name.previous == "*" { return; }
    name.caution("refused-call", "HIP declares `" + name.text + "`, and refuses it at run time", "do without it on AMD GPUs");
}

/// The call cannot stay even where its result is ignored, since `hipGetLastError` would report it.
private fn drop_hint(m, success) {
    let name = m.head();
    if syntax::is_declaration(name) || name.previous.text in [".", "->"] || syntax::is_qualified(name) { return; }
    let is_statement = m.span().next == ";" && name.previous.text in [";", "{", "}", ")", "else", ""];
    let subject = if name.text.ends_with("SetLimit") { name.next.next } else { name };
    subject.silence();
    let cast = if is_statement { "(void)" } else { "" };
    `${cast}${without_call(name, name.source.rules.renamed(success))} /* HIP takes no such hint: ${subject.text} */`
}

/// What stands for the dropped call of `name`: the effects of its arguments, and then `result`.
fn without_call(name, result) {
    let steps = name.next.inside.arguments.filter(|argument| may_have_effect(argument)).map(|argument| `(void)(${argument}), `).join("");
    if steps == "" { result } else { `(${steps}${result})` }
}

/// Whether anything may happen when the argument is worked out.
private fn may_have_effect(argument) {
    let is_size = argument.first == "sizeof" && (argument.len == 2 || argument.len == argument.first.next.inside.len + 3);
    !is_size && argument.value == () && (argument.len > 1 || argument.definitions.some(|found| found.kind == "macro"))
}

/// hipBLAS refuses each of cuBLAS's modes but the default, which keeps full precision.
private fn default_math(name, mode) {
    if syntax::is_declaration(name) || mode == "CUBLAS_DEFAULT_MATH" { return; }
    let default_mode = name.source.rules.renamed("CUBLAS_DEFAULT_MATH");
    if mode.len == 1 && mode.text.starts_with("CUBLAS_") {
        mode.replace(default_mode);
    } else {
        mode.insert_before("((void)(");
        mode.insert_after(`), ${default_mode})`);
    }
}
