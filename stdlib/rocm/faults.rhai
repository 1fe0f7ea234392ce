//! Errors about the contents of a binary, which say where in it they are.

/// Calls `work`, and puts `place` before the message of a fault that it finds in the file.
fn within(place, work) {
    try {
        return work.call();
    } catch (fault) {
        if place == "" || type_of(fault) != "Diagnostic" || fault.code !in ["malformed", "bad-yaml"] { throw; }
        throw error("malformed", `in ${place}: ${fault.message}`);
    }
}

/// `value`, which a file supplied, if it has the type that the format requires.
fn checked(value, type, what) {
    if type_of(value) != type {
        throw error("malformed", `${what} should be of type ${type}, not ${type_of(value)}`);
    }
    value
}
