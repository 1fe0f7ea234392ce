//! Arithmetic on a cast to `CUdeviceptr`, which is an integer in CUDA and `void *` in HIP.

fn rules(set) {
    set.rewrite("CUdeviceptr", |m| count_bytes(m.head()));
}

private fn count_bytes(type) {
    let open = type.previous;
    if open != "(" || type.next != ")" || open.previous == "sizeof" { return; }
    let cast = open.find("(CUdeviceptr) $address").get(0)?.span();
    if cast != () && (cast.next.text in ["+", "-"] || cast.previous.text in ["+", "-"]) { open.insert_before("(char *)"); }
}
