//! What a function needs in order to be wrapped in C++, which is stricter than C.

const KEYWORDS = `and and_eq bitand bitor bool catch char8_t char16_t char32_t class co_await co_return co_yield compl
    concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export false friend mutable
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public reinterpret_cast requires
    static_cast template this throw true try typeid typename using virtual wchar_t xor xor_eq`;

// What the templates use inside a wrapper, where a parameter would hide it.
const USED_IN_WRAPPERS = "kfd_real kfd_call kfd_result kfd_arg_t real_function ApiCall HSAKMTAPI_table_t abort errno";

// Functions whose ID, callback or symbol would have a name that the templates use already.
const RESERVED_FUNCTIONS = ["NUMBER", "ANY", "set", "RegisterApiCallback", "RemoveApiCallback"];

// What the templates declare themselves, in the places where they name the header's types.
const DECLARED = `roctracer std kfd_api_id_t kfd_api_data_t GetApiName GetApiCode HSAKMTAPI_table cb_table cb_table_t
    callbacks find correlation_id phase args`;

/// `function`, of the header `declared`, made fit for C++, or else the reason why it cannot be. It gets a
/// `member`, the name of its struct in `args`, and other names for parameters that C++ would misread.
fn fitted(function, declared) {
    let types = typedef_names(function.type);
    let reason = function.obstacle(types);
    if reason != () { return reason; }
    let is_taken = is_among(function.name, global::KEYWORDS) || declared.has_macro(function.name);
    function.member = if is_taken { `kfd_${function.name}` } else { function.name };
    function.rename_parameters(`${global::KEYWORDS} ${global::USED_IN_WRAPPERS} KFD_API_ID_${function.name} ${types.join(" ")}`, declared);
    function
}

/// Why the function `this`, which names the typedefs `types`, cannot be wrapped in C++, if it cannot.
private fn obstacle(types) {
    if this.symbol != this.name { return "has another name for the linker"; }
    if this.has_body { return "is defined in the header"; }
    if this.name in global::RESERVED_FUNCTIONS { return "has a name that the generated C++ needs"; }
    let taken = `${global::USED_IN_WRAPPERS} ${global::DECLARED}`;
    for name in types {
        if is_among(name, taken) { return `uses the type ${name}, which means something else in the generated C++`; }
    }
    if `${this.type}`.contains("_Atomic") { return "uses _Atomic, which C++ lacks"; }
    for value in this.type.parameters + [#{ type: this.result }] {
        if !value.type.fields.is_empty && !can_be_recorded(value.type) {
            return `passes ${value.type}, which is volatile or has a const or flexible member`;
        }
    }
}

/// Renames each parameter of the function `this` that is a macro, or one of the words `taken`.
private fn rename_parameters(taken, declared) {
    for index in 0..this.parameters.len {
        let name = this.parameters[index].name;
        if !is_among(name, taken) && !declared.has_macro(name) { continue; }
        while is_among(name, `${taken} ${this.arguments.replaced(",", "")}`) || declared.has_macro(name) { name += "_"; }
        this.parameters[index].name = name;
        this.parameters[index].declaration = this.parameters[index].type.declare(name);
        this.declarations = this.parameters.fill("@declaration@", ", ");
        this.arguments = this.parameters.fill("@name@", ", ");
    }
}

private fn is_among(name, words) {
    words.contains(name) && name in words.words
}

/// The keywords of C++ that `declared` gives to functions, parameters or fields as names.
fn keywords_in(declared) {
    let names = #{};
    for function in declared.functions {
        names[function.name] = true;
        for parameter in function.type.parameters { names[parameter.name ?? ""] = true; }
    }
    for tag in declared.tags {
        for field in tag.fields { names[field.name ?? ""] = true; }
    }
    global::KEYWORDS.words.filter(|word| names.contains(word))
}

/// The typedefs that are named when `type` is written out.
private fn typedef_names(type) {
    let names = [];
    let pending = [type];
    while !pending.is_empty {
        let part = pending.pop();
        if part.kind == "typedef" { names.push(part.name); continue; }
        if part.target != () { pending.push(part.target); }
        for parameter in part.parameters { pending.push(parameter.type); }
    }
    names
}

/// Whether C++ can keep a struct or union of `type` in a union, and assign to it there.
private fn can_be_recorded(type) {
    let fields = type.fields;
    if "volatile" in type.resolved.qualifiers { return false; }
    let seen = #{};
    while !fields.is_empty {
        let member = fields.pop().type.resolved;
        while member.kind == "array" && member.length != "" && !member.is_const { member = member.target.resolved; }
        if member.is_const || member.kind == "array" { return false; }
        if member.tag_id == () { continue; }
        if "volatile" in member.qualifiers && member.kind != "enum" { return false; }
        if !seen.contains(`${member.tag_id}`) { fields += member.fields; }
        seen[`${member.tag_id}`] = true;
    }
    true
}
