//! Dynamic shared memory. HIP accepts CUDA's form, so it is turned into HIP's macro only on request.

fn rules(set) {
    if set.options.shared_macro { set.rewrite("extern __shared__ $type... []", |m| as_macro(m)); }
}

/// The macro has a place for a plain type and one name, and none for an attribute or a size.
private fn as_macro(declaration) {
    let name = declaration.type.last;
    let type = declaration.type.first.to(name.previous);
    let is_plain = declaration.type.len > 1 && declaration.span().next == ";"
        && ["(", "[", ","].all(|token| token !in type);
    if is_plain { `HIP_DYNAMIC_SHARED(${type}, ${name})` }
}
