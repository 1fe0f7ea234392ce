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
    let reason = obstacle(function, types);
    if reason != () { return reason; }
    let keywords = global::KEYWORDS.words;
    let is_taken = function.name in keywords || declared.has_macro(function.name);
    function.member = if is_taken { `kfd_${function.name}` } else { function.name };
    with_free_names(function, keywords + global::USED_IN_WRAPPERS.words + types + [`KFD_API_ID_${function.name}`], declared)
}

/// Why `function`, which names the typedefs `types`, cannot be wrapped in C++, if it cannot.
private fn obstacle(function, types) {
    if function.symbol != function.name { return "has another name for the linker"; }
    if function.has_body { return "is defined in the header"; }
    if function.name in global::RESERVED_FUNCTIONS { return "has a name that the generated C++ needs"; }
    let taken = global::USED_IN_WRAPPERS.words + global::DECLARED.words;
    for name in types {
        if name in taken { return `uses the type ${name}, which means something else in the generated C++`; }
    }
    if `${function.type}`.contains("_Atomic") { return "uses _Atomic, which C++ lacks"; }
    for value in function.type.parameters + [#{ type: function.result }] {
        if !value.type.fields.is_empty && !can_be_recorded(value.type) {
            return `passes ${value.type}, which is volatile or has a const or flexible member`;
        }
    }
}

/// `function` with a new name for each parameter that is a macro, or is among those `taken`.
private fn with_free_names(function, taken, declared) {
    for (parameter, index) in function.parameters {
        let name = parameter.name;
        if !taken.contains(name) && !declared.has_macro(name) { continue; }
        let others = function.parameters.map(|other| other.name);
        while name in taken || name in others || declared.has_macro(name) { name += "_"; }
        function.parameters[index] += #{ name: name, declaration: parameter.type.declare(name) };
    }
    function.declarations = function.parameters.fill("@declaration@", ", ");
    function.arguments = function.parameters.fill("@name@", ", ");
    function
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
        while member.kind == "array" && member.length != "" && !member.qualifiers.contains("const") { member = member.target.resolved; }
        if member.qualifiers.contains("const") || member.kind == "array" { return false; }
        if member.tag_id == () { continue; }
        if "volatile" in member.qualifiers && member.kind != "enum" { return false; }
        if !seen.contains(`${member.tag_id}`) { fields += member.fields; }
        seen[`${member.tag_id}`] = true;
    }
    true
}
