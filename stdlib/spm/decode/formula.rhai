//! A derived metric's expression, as the steps that a decoder takes for each sample.
//!
//! While it is read, an expression is an array of terms, each an array of steps. A counter has a
//! term for each instance and engine. Operators work term by term, and `reduce` makes one of all.

const TOKEN = text::regex("[0-9][0-9.]*([eE][-+]?[0-9]+)?|[A-Za-z_][A-Za-z0-9_]*|[^ \t\r\n]");
const NUMBER = text::regex("^[0-9]+[.]?[0-9]*([eE][-+]?[0-9]+)?$");
// From the loosest to the tightest.
const OPERATORS = [["+", "-"], ["*", "/"]];
const REDUCTIONS = #{ sum: "+", avr: "+", min: "min", max: "max" };
const MAX_DEPTH = 20;
const MAX_TOKENS = 1000;
const MAX_STEPS = 50000;

/// The steps of a `metric`, or `()` after a warning. `values` has the decoder's columns for each
/// counter that it uses, and `properties` are those of the GPU, such as `wave_front_size`.
fn steps(metric, values, properties) {
    let reader = #{
        expressions: metric.expressions, values: values, properties: properties,
        tokens: [metric.name], count: 0, depth: 0, can_be_summed: true,
    };
    try {
        let terms = reader.operand();
        if terms.len > 1 && !reader.can_be_summed { throw cannot("it has a value for each instance, and these do not add up"); }
        return folded(terms, "+");
    } catch (problem) {
        if type_of(problem) != "Diagnostic" { throw; }
        report(warning(problem.code, `${metric.label} is not computed: ${problem.message}`));
    }
}

/// Operands that the operators of this level of `OPERATORS` join.
private fn chain(level) {
    if level == global::OPERATORS.len { return this.operand(); }
    let left = this.chain(level + 1);
    while this.tokens.get(-1) in global::OPERATORS[level] {
        let operator = this.next();
        let right = this.chain(level + 1);
        if right.len > 1 && (operator == "/" || (operator == "*" && left.len > 1)) { this.can_be_summed = false; }
        left = combined(left, right, operator);
    }
    left
}

private fn operand() {
    this.depth += 1;
    if this.depth > global::MAX_DEPTH { throw cannot(`it nests more than ${global::MAX_DEPTH} deep, or needs itself`); }
    let token = this.next();
    let terms = if token == "(" {
        let inner = this.chain(0);
        this.expect(")");
        inner
    } else if token == "-" {
        combined([[0.0]], this.operand(), "-")
    } else if global::NUMBER.matches(token) {
        [[parse_float(token)]]
    } else if token == "reduce" {
        this.reduction()
    } else if this.tokens.get(-1) == "(" {
        throw cannot("a stream has no `" + token + "`");
    } else {
        this.named(token)
    };
    this.depth -= 1;
    terms
}

private fn reduction() {
    this.expect("(");
    let could_be_summed = this.can_be_summed;
    let terms = this.chain(0);
    this.can_be_summed = could_be_summed;
    this.expect(",");
    let kind = this.next();
    let steps = folded(terms, global::REDUCTIONS.get(kind) ?? throw unexpected(kind));
    this.expect(")");
    [if kind == "avr" { steps + [terms.len.to_float(), "/"] } else { steps }]
}

private fn named(name) {
    if this.values.contains(name) { return this.values[name].map(|column| [column]); }
    if this.expressions.contains(name) {
        let tokens = global::TOKEN.find_all(`(${this.expressions[name]})`);
        tokens.reverse();
        let outer = this.tokens;
        this.tokens = tokens;
        this.next();
        let terms = this.chain(0);
        this.expect(")");
        if !this.tokens.is_empty { throw unexpected(")"); }
        this.tokens = outer;
        return terms;
    }
    if !name.is_identifier { throw unexpected(name); }
    let value = this.properties.get(name);
    if type_of(value) != "i64" { throw cannot(`the capture does not give ${name}`); }
    [[value.to_float()]]
}

private fn next() {
    this.count += 1;
    if this.count > global::MAX_TOKENS { throw cannot(`it has more than ${global::MAX_TOKENS} words and signs`); }
    this.tokens.pop() ?? throw cannot("its expression ends too soon")
}

private fn expect(wanted) {
    let token = this.next();
    if token != wanted { throw unexpected(token); }
}

private fn combined(left, right, operator) {
    let count = max(left.len, right.len);
    if min(left.len, right.len) !in [1, count] { throw cannot("it combines counters that differ in their instances"); }
    if count * (left[0].len + right[0].len) > global::MAX_STEPS { throw cannot(`it has more than ${global::MAX_STEPS} steps`); }
    let terms = [];
    for index in 0..count { terms.push(left[index % left.len] + right[index % right.len] + [operator]); }
    terms
}

private fn folded(terms, operator) {
    let steps = [];
    for (term, index) in terms {
        steps += term;
        if index > 0 { steps.push(operator); }
    }
    steps
}

private fn unexpected(token) {
    cannot("its expression has an unexpected `" + token.printable() + "`")
}

private fn cannot(cause) {
    error("partial-metric", cause)
}
