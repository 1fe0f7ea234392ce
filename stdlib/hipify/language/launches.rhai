//! Kernel launches. HIP accepts CUDA's form, so they are turned into its macro only on request.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

fn rules(set) {
    let as_macro = set.options.launch_macro;
    let forms = ["$kernel<<<$config...>>>($args...)", "$kernel<< <$config...>>>($args...)"];
    set.marking("uses-device").rewrite(forms, |launch| convert(launch, as_macro));
}

/// Mends the chevrons of a launch or, with `as_macro`, returns a call of HIP's macro.
private fn convert(launch, as_macro) {
    if launch.head().previous != "operator" && is_on_device(launch.head()) {
        launch.head().warn("device-launch", "an AMD GPU cannot launch a kernel from a kernel", "launch it from the host, or call a `__device__` function in a loop");
    }
    if !as_macro && launch.head() == "<<<" && launch.config.text_after(3) == ">>>" { return; }
    // `operator<< <std::vector<std::vector<T>>>(out, x)` has the same tokens.
    if launch.head().previous == "operator" || launch.config.is_empty { return; }
    let rewritten = if as_macro { macro_call(launch) };
    if rewritten == () { join_chevrons(launch); }
    rewritten
}

/// Whether `token` is in the body of a function that only the GPU runs.
private fn is_on_device(token) {
    let brackets = token.enclosing;
    while !brackets.is_empty {
        let before = brackets.previous;
        let is_function = before.text in [")", "const"] && before.previous.enclosing.previous.text !in ["if", "for", "while", "switch"];
        let words = if is_function { device_code::words_before(brackets.first) } else { [] };
        if "__global__" in words || "__device__" in words { return "__host__" !in words; }
        brackets = before.enclosing;
    }
    false
}

/// Some editors split the chevrons. nvcc allows that, and clang does not.
private fn join_chevrons(launch) {
    let open = launch.head();
    if open == "<<" { open.to(open.next).replace("<<<"); }
    let close = launch.config.next;
    close = close.to(close.next.next);
    if close != ">>>" { close.replace(">>>"); }
}

/// The launch as `hipLaunchKernelGGL`, or `()` where that macro would not compile.
private fn macro_call(launch) {
    let config = launch.config.arguments;
    // A macro may hide how many values there are.
    if config.len() < 2 || config.len() > 4 || config.some(|value| may_be_several(value)) { return; }
    if !is_statement(launch.span()) || "#" in launch.span() && launch.span().keyword == "" { return; }

    let kernel = if launch.kernel.has_bare_comma { `HIP_KERNEL_NAME(${launch.kernel})` } else { `${launch.kernel}` };
    let parts = [kernel, `dim3(${config[0]})`, `dim3(${config[1]})`];
    for value in config.extract(2) { parts.push(if value.has_bare_comma { `(${value})` } else { `${value}` }); }
    parts.pad(5, "0");
    if !launch.args.is_empty { parts.push(`${launch.args}`); }
    `hipLaunchKernelGGL(${parts.join(", ")})`
}

private fn may_be_several(value) {
    let text = value.text;
    if text == "__VA_ARGS__" { return true; }
    if value.len > 1 || value.kind != "identifier" || text != text.to_upper() { return false; }
    let is_list = |name| name.previous == "define" && name.directive.has_bare_comma;
    syntax::once(value, "is a list " + text, || value.source.uses_of(text).some(is_list))
}

/// The macro expands to a statement, so it cannot be part of an expression.
private fn is_statement(launch) {
    let before = launch.previous.text;
    let starts = before in ["", ";", "{", "}", ")", "else", "do"] || before == ":" && "?" !in launch.statement
        || launch.keyword == "define" && launch.statement.offset == launch.offset;
    starts && launch.previous.previous != "void" && launch.next.text in [";", ""]
}
