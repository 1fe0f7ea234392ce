//! Arithmetic on `CUdeviceptr`, which is an integer in CUDA and `void *` in HIP.
import "hipify/api/usages" as usages;

// Operators that no pointer has.
export const INTEGER_ONLY = ["%", "&", "|", "^", "/", ">>"];

fn rules(set) {
    set.rewrite("CUdeviceptr", |m| count_bytes(m.head()));
}

private fn count_bytes(type) {
    let open = type.previous;
    if open != "(" || type.next != ")" { return follow_variables(type); }
    if open.previous == "sizeof" { return; }
    let cast = open.find("(CUdeviceptr) $address").get(0)?.span();
    if cast != () && (cast.next.text in ["+", "-"] || cast.previous.text in ["+", "-"]) { open.insert_before("(char *)"); }
}

private fn follow_variables(type) {
    if type.previous == "typedef" { return; }
    for name in usages::declared(type) {
        if name.next == "(" { continue; }
        for place in if is_member(name) { name.source.uses_of(name.text) } else { usages::uses(name) } {
            let label = `address at ${place.offset}`;
            if place.offset == name.offset && place.next != "=" || place.source.has_mark(label) { continue; }
            if name.next == "[" && place.next != "[" || place.previous.text in [".", "->"] && !is_of_class(place, name) { continue; }
            place.mark(label);
            mend(place);
        }
    }
}

/// Whether a member is being declared whose name no other declaration in the file has.
private fn is_member(name) {
    let owner = name.enclosing.first.previous;
    let is_in_class = name.enclosing.first == "{" && (owner == "struct" || owner.previous.text in ["struct", "class"]);
    is_in_class && name.source.uses_of(name.text).all(|other| {
        other.previous.text in ["CUdeviceptr", "return"] || other.previous.kind != "identifier" && other.previous.text !in ["*", ">"]
    })
}

/// Whether the object before `place` is declared with the class of `member`. Another class may have a member of that name.
private fn is_of_class(place, member) {
    let object = place.previous.previous;
    let owner = member.enclosing.first.previous;
    let class_name = if owner == "struct" { member.enclosing.next } else { owner };
    let types = member.source.uses_of(class_name.text);
    object == "this" || types.some(|type| (if type.next.text in ["*", "&"] { type.next.next } else { type.next }) == object.text)
}

private fn mend(name) {
    let first = name;
    while first.previous.text in [".", "->"] && first.previous.previous.kind == "identifier" { first = first.previous.previous; }
    let last = if name.next == "[" { usages::closing(name.next) } else { name };
    let before = first.previous;
    let after = last.next;
    let is_cast = before == ")" && (before.previous == "*" || before.previous.previous == "(" && before.previous.previous.previous.kind != "identifier");
    if is_cast || before.text in [".", "->", "&", "*"] { return; }
    if after == "=" {
        restore_pointer(after);
    } else if after.text in ["+=", "-="] && name.enclosing.first != "(" {
        let amount = after.next.to(end_of_value(after).previous);
        after.replace(`= (char *)${first.to(last).text} ${after.text[0]}`);
        if amount.len > 1 { amount.insert_before("("); amount.insert_after(")"); }
    } else if after.text in ["+=", "-=", "++", "--", "&=", "|="] {
        after.warn("address-arithmetic", "this address is a `void *` in HIP, which has no arithmetic", "compute with a `char *`");
    } else if after.text in global::INTEGER_ONLY {
        first.insert_before("(size_t)");
    } else if after.text in ["+", "-"] || before.text in ["+", "-"] {
        let is_masked = name.enclosing.first == "(" && name.enclosing.first.previous.kind != "identifier" && name.enclosing.next.text in global::INTEGER_ONLY;
        first.insert_before(if is_masked { "(size_t)" } else { "(char *)" });
    }
}

/// A value that is computed with an integer's operators is an integer in HIP too.
private fn restore_pointer(equals) {
    let value = equals.next.to(end_of_value(equals).previous);
    if value.len < 3 || "CUdeviceptr" in value || "&" !in value && "|" !in value && "/" !in value { return; }
    value.insert_before("(hipDeviceptr_t)(");
    value.insert_after(")");
}

/// The token after the value that follows an assignment's operator.
private fn end_of_value(operator) {
    let token = operator.next;
    while token.text !in [";", ",", ")", "}", ""] && token.keyword == operator.keyword {
        token = if token.text in ["(", "[", "{"] { usages::closing(token).next } else { token.next };
    }
    token
}
