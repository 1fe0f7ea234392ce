//! Functions of the C library that nvcc offers under more names than clang does.
import "hipify/includes/runtime_header" as runtime_header;
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

// HIP has the GPU's versions of these only in the global namespace.
export const GLOBAL_ONLY = "printf memcpy memset malloc free";

// The host's versions of these are in the global namespace only after <math.h>, which nvcc includes unasked.
export const CLASSIFIERS = "isfinite isinf isnan isnormal signbit fpclassify";

fn rules(set) {
    set.rewrite(global::GLOBAL_ONLY.words.map(|name| "std::" + name), |m| make_global(m.span().first));
    set.mark(global::CLASSIFIERS.words, "classifier");
    set.finish("classifier", |source| include_math(source));
}

private fn make_global(scope) {
    let is_in_macro = scope.keyword == "define" && syntax::is_cuda(scope.source);
    if scope.previous != "::" && (is_in_macro || device_code::is_inside(scope)) { scope.replace(""); }
}

private fn include_math(source) {
    if source.includes.some(|path| path == "math.h") || !device_code::is_for_gpu_compiler(source) { return; }
    for name in source.marked("classifier") {
        if !syntax::is_call(name) { continue; }
        if !device_code::is_inside(name) || "__host__" in source.span { return runtime_header::add_after(name, "#include <math.h>"); }
    }
}
