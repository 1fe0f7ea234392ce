//! Errors about the contents of a binary, which say where in it they are.
//! Public.

/// Calls `work`, and puts `place` before the message of a fault that it finds in the file.
/// > faults::within("the first bundle", || bundle::is_container(bytes::of("text"))) // => false
fn within(place, work) {
    try {
        return work.call();
    } catch (fault) {
        if type_of(fault) != "Diagnostic" { throw; }
        throw placed(fault, place);
    }
}

/// Whether what was thrown is about the input. A query that names no column is the script's own fault,
/// and a missing decoder the machine's.
/// > faults::is_in_input(error("malformed", "it is cut short")) // => true
fn is_in_input(fault) {
    type_of(fault) == "Diagnostic" && fault.code !in ["bad-query", "no-decoder"]
}

/// A diagnostic with `place` before its message, if it is about the file's contents.
/// > faults::placed(error("malformed", "it is cut short"), "bundle 2").message // => "in bundle 2: it is cut short"
fn placed(fault, place) {
    if place == "" || fault.code !in ["malformed", "bad-yaml"] { return fault; }
    error("malformed", `in ${place}: ${fault.message}`)
}

/// `value`, which a file supplied, if it has the type that the format requires.
/// > faults::checked([1], "array", "the kernels") // => [1]
fn checked(value, type, what) {
    if type_of(value) != type {
        throw error("malformed", `${what} should be of type ${type}, not ${type_of(value)}`);
    }
    value
}
