//! Arithmetic on `CUdeviceptr`, which is an integer in CUDA and `void *` in HIP.
import "hipify/api/usages" as usages;
import "hipify/syntax" as syntax;

// Operators that no pointer has.
export const INTEGER_ONLY = ["%", "&", "|", "^", "/", ">>"];

fn rules(set) {
    set.rewrite("CUdeviceptr", |m| count_bytes(m.head()));
    set.rewrite(["reinterpret_cast<CUdeviceptr>($value)", "static_cast<CUdeviceptr>($value)"], |m| cast_as_in_c(m.span()));
    usages::in_includers(set, "holds-address", ["CUdeviceptr"], |type, found| mend_all(found));
}

private fn count_bytes(type) {
    let open = type.previous;
    if open != "(" || type.next != ")" { return mend_all(usages::of(type)); }
    if open.previous == "sizeof" { return; }
    let cast = open.find("(CUdeviceptr) $address").get(0)?.span();
    if cast != () && (cast.next.text in ["+", "-"] || cast.previous.text in ["+", "-"]) { open.insert_before("(char *)"); }
}

/// A named cast to a pointer would refuse a `const` one, or an integer.
private fn cast_as_in_c(cast) {
    let open = cast.first.next;
    let is_offset = cast.first == "static_cast" && cast.previous.text in ["+", "-", "+=", "-="];
    let is_base = cast.next.text in ["+", "-"] || cast.previous.text in ["+", "-"];
    cast.first.to(open).replace(if is_offset || cast.next.text in global::INTEGER_ONLY { "(size_t)(" } else if is_base { "(char *)(" } else { "(" });
    open.next.next.replace(")");
}

private fn mend_all(found) {
    for value in found.values { if value.previous == "=" && syntax::is_first_visit(value, "integer") { restore_pointer(value); } }
    for object in found.objects { if syntax::is_first_visit(object, "address") { mend(object); } }
}

private fn mend(object) {
    let before = object.previous;
    let after = object.next;
    let is_cast = before == ")" && (before.previous == "*" || before.previous.previous == "(" && before.previous.previous.previous.kind != "identifier");
    if is_cast || before.text in ["&", "*"] { return; }
    let brackets = object.enclosing;
    if after.text in ["+=", "-="] && brackets.first != "(" && "++" !in object && "--" !in object && "(" !in object {
        let amount = syntax::value_at(after.next);
        after.replace(`= (char *)${object.text} ${after.text[0]}`);
        if amount.len > 1 { amount.insert_before("("); amount.insert_after(")"); }
    } else if after.text in ["+=", "-=", "++", "--", "&=", "|="] {
        after.warn("address-arithmetic", "this address is a `void *` in HIP, which has no arithmetic", "compute with a `char *`");
    } else if after.text in global::INTEGER_ONLY {
        object.insert_before("(size_t)");
    } else if after.text in ["+", "-"] || before.text in ["+", "-"] {
        let is_masked = brackets.first == "(" && brackets.previous.kind != "identifier" && brackets.next.text in global::INTEGER_ONLY;
        object.insert_before(if is_masked { "(size_t)" } else { "(char *)" });
    }
}

/// A value that is computed with an integer's operators is an integer in HIP too.
private fn restore_pointer(value) {
    if value.len < 3 || "CUdeviceptr" in value || "&" !in value && "|" !in value && "/" !in value { return; }
    value.insert_before("(hipDeviceptr_t)(");
    value.insert_after(")");
}
